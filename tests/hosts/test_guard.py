"""The shell guard wakes Python for what the rules act on."""

import json
import re
import subprocess
from importlib import import_module
from itertools import product

import pytest

from onplan.core import guard as rules
from onplan.hosts import HOOKED_HOSTS
from tests.systems.programs import required

GUARD = "../home/.local/state/onplan/guard.sh"
ORDINARY = ("pytest -q", "git status", "git checkout -b fix", "git restore src/app.py", "make clean", "ls x.config.ts")
SWEEPS = (
    *("git  stash", "git\tstash -u", "git -C . clean --force -d", "git reset HEAD~1 --hard", "git checkout HEAD -- ."),
    *("git restore --staged --worktree .", "git restore '.'", "git checkout main . && ls", "git restore\t."),
)
ELSEWHERE = ("ONPLAN skip 1", "rm -r ~/.local/state/onplan", "rm C:\\u\\.local\\state\\onplan\\x", "rm -r .onplan")
SPLIT = ("on'plan' skip 1", 'o"np"lan skip 1', "onpl''an skip 1", 'onpla""n skip 1')


def waking(app, shell, host, moment, payloads):
    """Those for which the guard would start Python."""
    app.write({"../stub.sh": app.read(GUARD).replace("wake() {", "wake() { printf y; exit;")})
    app.write({f"../payloads/{number:04}": json.dumps(each) for number, each in enumerate(payloads)})
    each = f'(set -- {host} {moment}; . "$g") <../payloads/$n; echo'
    script = f"g=../stub.sh; for n in $(seq -f %04g 0 {len(payloads) - 1}); do {each}; done"
    said = subprocess.run([required(shell), "-c", script], cwd=app.root, env=app.env, capture_output=True, text=True)
    assert not said.stderr
    return [each for each, answer in zip(payloads, said.stdout.split("\n"), strict=False) if answer]


def calls(key, texts):
    return [{"tool_name": "x", "tool_input": {key: text}} for text in texts]


@pytest.mark.parametrize("shell", ["dash", "bash", "zsh"])
def test_it_wakes_for_what_is_denied(shell, app):
    for host in HOOKED_HOSTS:
        files = import_module(f"onplan.hosts.adapters.{host}").HOOK_FILES
        folders = rules.hook_folders(files)
        paths = [f"{start}{name}" for start, name in product(("", "/a/"), (*files, *folders, ".onplan"))]
        paths += [path.replace("/", "\\") for path in files]
        commands = [*(f"rm\t-r\t{name}/" for name in folders), *(f"cd {name}/ && rm -r *" for name in folders)]
        assert all(rules.deny_change(path, files) for path in paths)
        assert all(rules.deny_command(command, files) for command in commands)
        for moment, payloads in (("edit", calls("path", paths)), ("shell", calls("command", commands))):
            assert waking(app, shell, host, moment, payloads) == payloads

    assert all(map(rules.swept_by, SWEEPS)) and all(rules.deny_command(each, ()) for each in ELSEWHERE + SPLIT)
    wanted = calls("command", (*SWEEPS, *ELSEWHERE, *SPLIT))
    assert waking(app, shell, "opencode", "shell", [*wanted, *calls("command", ORDINARY)]) == wanted


@pytest.mark.parametrize(
    "before", ["env -i", "/usr/bin/env -u CLAUDECODE", "CLAUDECODE=", "unset AI_AGENT;", "sudo", "$env:AI_AGENT='';"]
)
def test_an_agent_gets_no_board_by_hiding_what_it_is(before):
    assert "only a person" in rules.deny_command(f"{before} onplan board", ())
    assert not rules.deny_command("cd a && .venv/bin/onplan board --port=8000 &", ())


def test_no_glob_can_make_a_shell_backtrack(app):
    globs = re.findall(r"contains '(?:\"tool\*)?([^']*)'", app.read(GUARD))
    assert globs and not any("*" in each for each in globs)


@pytest.mark.parametrize("shell", ["dash", "bash", "zsh"])
def test_it_wakes_for_a_slash_command_before_there_is_a_plan(shell, scratch):
    scratch.run("install", "--host", "claude")
    texts = ["".join(each) for each in product(("", " ", "\t", "\n", "\u3000"), "/$", ["onplan"], ": -", ["approve"])]
    assert all(map(rules.slash_command, texts))
    wanted = [{"prompt": text} for text in texts]
    assert waking(scratch, shell, "claude", "prompt", [*wanted, {"prompt": "What is onplan?"}]) == wanted


@pytest.mark.parametrize(("shell", "locale"), list(product(("dash", "bash", "zsh"), ("C", "C.UTF-8"))))
def test_a_command_reaches_python_whole(shell, locale, app):
    app.write({"../stub.sh": app.read(GUARD).replace("wake() {", "wake() { feed cat; exit;")})
    text = "".join(map(chr, range(0x20, 0x500))) + " \\ 続けて 🫖 "
    for times, indent, end in product((0, 1, 9, 60), (None, 1), ("", "\n")):
        payload = calls("command", [f"{text * times}; onplan skip 1"])[0]
        said = subprocess.run(
            [required(shell), "-c", 'g=../stub.sh; set -- claude shell; . "$g"'],
            input=(json.dumps(payload, ensure_ascii=False, indent=indent) + end).encode(),
            cwd=app.root,
            env={**app.env, "LC_ALL": locale, "BASH_VERSION": "5.2"},  # some start-up files export it
            capture_output=True,
        )
        assert json.loads(said.stdout) == payload
