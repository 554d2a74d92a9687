import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onplan.evidence import strictness
from onplan.evidence.script import as_script, in_tree

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the scripts need a POSIX bash")

LATE_FAILURE = "sh -c 'echo ok; seq 100000; exit 3'"  # more than a pipe holds
LATE_SUCCESS = "sh -c 'echo ok; seq 100000'"


def bash(script, folder=None, **variables):
    env = {**os.environ, **variables}
    return subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=20,
    )


def run(command, folder=None):
    return bash(as_script(command), folder)


@pytest.mark.parametrize(
    "command",
    [
        "false | tail -3",
        "true | false | cat",
        "true && false 2>&1 | head -1 > out",
        f"{LATE_FAILURE} | grep -q ok",
        f"{LATE_FAILURE} 2>&1 | tee log | LC_ALL=C grep -m1 ok",
        f"{LATE_FAILURE} | head -1 | grep ok",
        f"({LATE_FAILURE}) | {{ head -1; }}",
        f"time {LATE_FAILURE} | sed 1q",
        f"{LATE_FAILURE} | grep -q ok || exit 1",
        f"if {LATE_FAILURE} | grep -q ok; then echo fine; else exit 1; fi",
        f"{LATE_SUCCESS} | grep -q absent",
        "sh -c 'exit 141' | cat",
        f"! {LATE_FAILURE} | grep -q ok",
        f"if {LATE_FAILURE} | grep -q ok; then echo found; exit 1; fi",
        f"{LATE_FAILURE} | grep -q ok && exit 1 || exit 0",
        "false\ntrue",
        "set -e\nfalse && echo built  # the suite\ntrue",
        "set -e\necho 'é€😀' && false && true\ntrue",
        "set -e\n! true\ntrue",
        "set -e\n! { true; }\ntrue",
        'set -e\n[ a = b ] && true ${1+"$@"} <> out\ntrue',  # the grammar lacks `<>`
        "set -e\necho $((1 << n))\ncat <<END > out; true\nx\nEND\nfalse && true\ntrue",
        "set -e\ncat <<A <<-'B 2'\nit's\nA\nb\n\tB 2\nfalse && true\ntrue",
        "set -e\ncat <<END 2>&1 | grep -q absent && true\ny\nEND\ntrue",
        "set -e\n{\n  false && true\n  true\n}\ntrue",
        "set -e\nfalse &&\n  true > out\ntrue",
        "set -e\nfalse && cat <<END\ntext\nEND\ntrue",
        "set -e\ncat <<END | grep -q absent && true\ntext\nEND\ntrue",
        "set -e\ncat > out <<'END'\na,b\nEND\nfalse && true\ntrue",
        "set -e\ntrue | cat | cat\nfalse && true > out\ntrue",
        "set -e\nf() { false; true; }\ntrue && f\ntrue",
        "set -e\nf() { false; echo ok; }\nf | grep -q ok\ntrue",
        "set -e\n{ false; echo ok; } | head -1\ntrue",
    ],
)
def test_a_failure_anywhere_fails_the_check(command, tmp_path):
    ended = run(command, tmp_path)
    assert ended.returncode in (1, 3, 141)
    assert "syntax error" not in ended.stderr


@pytest.mark.parametrize(
    "command",
    [
        "yes | head -1",
        "yes | sh -c 'read answer; echo $answer'",
        "yes | tr y n | head -2 | tail -1",
        "for n in 1 2; do seq 100000; done | head -1",
        f"{LATE_SUCCESS} | grep -q ok",
        f"{LATE_SUCCESS} | awk '{{ print; exit }}'",
        'echo "$(yes | head -1)" `yes | head -1`',
        "echo 'a | head' \"b | grep -q\"",
        "! grep absent /dev/null | grep -v allowed",
        "false; echo a | cat",
        "case a in a|b) echo one | head -1;; esac",
        "set -e\nif false && true; then echo no; else echo yes; fi\necho end",
        "set -e\nfalse && true || echo mended\necho end",
        "set -e\nfor n in 1 2; do\n  [ $n = 1 ] && echo $n\ndone\necho end",
        "set -e\nf() {\n  false && echo no\n  echo yes\n}\nf",
        "set -e\ngrep -q bad /dev/null && { echo found; exit 1; }\necho end",
        "set -e\nset +e\nfalse && true\necho $?",
        "set -e\nfalse && true &\nwait\necho end",
        "set -e\nmkdir -p a && cd a\nX=1\necho $X ${PWD##*/}",
        "set -e\ntrue && cat <<'END'\na && b | head\n! c\nEND\necho end",
        "set -e\ncat <<END | head -1\none\ntwo\nEND\necho end",
        "set -e\ncat <<END; echo next\na && b | head\nEND\necho end",
        "set -e\n! { false && true; false; }\n[ ! \\( -z a \\) ] && cat <<< a | head -1",
        "set -e\n! false &&\n  X='a'\necho $X",
        "set -eu\necho a b | { read -r x y; echo $y; }\n! false # a remark",
    ],
)
def test_what_passes_in_bash_passes_with_the_same_output(command, tmp_path):
    ended, plain = run(command, tmp_path), bash(command, tmp_path)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, plain.stdout, plain.stderr)


def test_a_writer_that_never_ends_is_cut_off(monkeypatch):
    monkeypatch.setattr(strictness, "DRAIN_SECONDS", 1)
    ended = run("while :; do echo ready; sleep 0.1; done | grep -q ready")
    assert (ended.returncode, ended.stderr) == (0, "")


LINES = {
    "true": True,
    "echo a | cat | cat": True,
    "echo a | cat | cat > out # remark": True,
    "echo a 2>&1 | cat | grep -q a": True,
    "true && echo a > out": True,
    "! false 2> out": True,
    "false || echo b": True,
    "if true; then\n echo a | cat | head -1\n echo c > out\nfi": True,
    "for n in 1; do\n echo $n | cat | cat\ndone > out": True,
    "cat <<END > out\na | head && b\nEND": True,
    "[ -n a ] && X=1": True,
    "export Y=1": True,
    "(echo a | cat | cat) > out": True,
    "# a && b": True,
    "false && true": False,
    "[ -z a ] && true 2> out": False,
    "! echo a | cat | grep -q a": False,
    "false | cat | cat && true": False,
}


@settings(max_examples=150)
@given(st.lists(st.sampled_from(list(LINES)), min_size=1, max_size=5))
def test_a_script_passes_exactly_when_each_of_its_lines_does(tmp_path, lines):
    command = "\n".join(["set -e", *lines, "echo end"])
    ended = run(command, tmp_path)
    if all(LINES[line] for line in lines):
        assert (ended.returncode, ended.stdout) == (0, bash(command, tmp_path).stdout)
    else:
        assert (ended.returncode, ended.stderr) == (1, "")


def test_a_plain_command_is_left_alone_and_loads_no_parser():
    program = (
        "import sys; from onplan.evidence.script import as_script, in_tree;"
        "print(as_script(in_tree('a && b || c', project_paths=['/p'], tree='/q')), 'ast_grep_py' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "a && b || c False\n"


def test_without_bash_nothing_is_added(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert as_script("a | b") == "a | b"


@pytest.mark.parametrize("tree", ["/work/tree", "/work/it's a $tree"])
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("/home/me/app", "TREE"),
        ("/home/me/app/src /home/me/app/", "TREE/src|TREE/"),
        ("\"/home/me/app/a b\" '/home/me/app'", "TREE/a b|TREE"),
        ('~/app/x $HOME/app "${HOME}/app" "$HOME"/app/x ~/"app/a b"', "TREE/x|TREE|TREE|TREE/x|TREE/a b"),
        ("--root=/home/me/app -I/home/me/app/x a:/home/me/app:b", "--root=TREE|-ITREE/x|a:TREE:b"),
        ('"/srv/my app" /srv/my\\ app/x /srv/"my app"/x', "TREE|TREE/x|TREE/x"),
        ('"$(echo "/home/me/app")"', "TREE"),
        ("a # it's\nprintf '%s|' /home/me/app", "a|TREE"),
        ('"$(cat <<END\n/home/me/app/x\nEND\n)" /home/me/app', "TREE/x|TREE"),
    ],
)
def test_a_path_to_the_project_leads_to_the_tree_being_judged(words, expected, tree, monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    script = as_script(in_tree(f"printf '%s|' {words}", project_paths=["/home/me/app", "/srv/my app"], tree=tree))
    assert bash(script).stdout == expected.replace("TREE", tree) + "|"


@pytest.mark.parametrize(
    "word",
    [
        *("/app2", "/app.old/x", '"/app"-old', '"/app copy/x"', "/mnt/app", "./app", '"$X"/app', "$(pwd)/app"),
        *("http://host/app", "/app/../other", "/app/trees/a/x", "/app/.venv/bin/pytest", "/app/web/node_modules/x"),
    ],
)
def test_other_paths_stay(word):
    assert in_tree(f"ls {word}", project_paths=["/app"], tree="/app/trees/a") == f"ls {word}"


def test_an_environment_that_the_tree_has_is_used(tmp_path):
    (tmp_path / ".venv").mkdir()
    script = as_script(in_tree("/app/.venv/bin/pytest", project_paths=["/app"], tree=str(tmp_path)))
    assert script == f"{tmp_path}/.venv/bin/pytest"
