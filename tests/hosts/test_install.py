import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onplan.hosts import HOSTS, jsontext
from onplan.hosts.host import load_host
from onplan.hosts.settings import with_ours, without_ours
from tests.hosts.speakers import Claude
from tests.support import Scratch

EVERY_HOST = [f"--host={name}" for name in HOSTS]
THEIRS = {
    ".claude/settings.json": '\ufeff{\r\n\t"hooks":{"Stop":[{"hooks":[{"command":"onplan hook é"}]}]}\r\n}'.encode(),
    ".codex/hooks.json": '{"hooks": {}}'.encode("utf-16"),
    ".gemini/settings.json": b'// mine\n{\n  "mcpServers": {"onplan": {"command": "x"}}, /* too */\n}\n',
    ".cursor/hooks.json": b'{"version":1,"hooks":{"stop":[]}}',
    ".github/hooks/mine.json": b"{}",
    "../home/.openclaw/openclaw.json": b"{\n  plugins: { entries: { other: { note: 'it\\'s' }, }, }, // end\n}",
    "../home/.claude/settings.json": b"{}\n",
}


def snapshot(scratch):
    paths = [path for path in scratch.root.parent.rglob("*") if not {".git", ".local"} & set(path.parts)]
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


@pytest.mark.parametrize("theirs", [{}, THEIRS], ids=["nothing", "their own settings"])
def test_uninstall_gives_back_every_byte(theirs, tmp_path):
    scratch = Scratch(tmp_path / "José's folder").write(theirs)
    before = snapshot(scratch)
    scratch.run("install", *EVERY_HOST)
    scratch.run("install", "--user", *EVERY_HOST)
    assert "nothing changed" in scratch.run("install", *EVERY_HOST)
    report = json.loads(scratch.sh("onplan doctor --json || true"))
    assert all(host["installed"] for host in report["hosts"])
    scratch.run("uninstall")
    assert snapshot(scratch) == before


def test_what_the_user_adds_after_an_install_stays_in_place(scratch):
    scratch.run("install", "--host", "codex")
    content = json.loads(scratch.read(".codex/hooks.json"))
    mine = {"hooks": [{"type": "command", "command": "make lint"}]}
    content["hooks"]["Stop"].append(mine)
    scratch.write({".codex/hooks.json": json.dumps(content, indent=4)})
    assert "nothing changed" in scratch.run("install", "--host", "codex")
    scratch.run("uninstall")
    assert json.loads(scratch.read(".codex/hooks.json")) == {"hooks": {"Stop": [mine]}}


def test_install_finds_the_hosts_in_use(scratch):
    scratch.write({"GEMINI.md": "", "../home/.codex/config.toml": "", "bin/opencode": "#!/bin/sh\n"})
    scratch.sh("chmod +x bin/opencode")
    printed = scratch.run("install", PATH=f"{scratch.root}/bin")
    assert [name for name in HOSTS if f"{load_host(name).title}:" in printed] == ["codex", "gemini", "opencode"]
    assert "created .gemini/settings.json" in printed and not (scratch.root / ".claude").exists()


def test_with_no_host_in_sight_it_is_claude_code(scratch):
    assert "No host was found" in scratch.run("install", PATH="")
    assert (scratch.root / ".claude/settings.json").exists()


def test_a_skill_stays_while_another_host_needs_it(scratch):
    scratch.run("install", "--host", "codex", "--host", "pi")
    scratch.run("uninstall", "--host", "codex")
    assert (scratch.root / ".agents").exists() and not (scratch.root / ".codex").exists()
    scratch.run("uninstall", "--host", "pi")
    assert not (scratch.root / ".agents").exists()


def test_a_host_that_was_moved_is_followed(scratch):
    scratch.run("install", "--user", "--host", "codex", CODEX_HOME=str(scratch.home / "elsewhere"))
    assert (scratch.home / "elsewhere/hooks.json").exists() and not (scratch.home / ".codex").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude/settings.json", "{broken"),
        (".claude/settings.json", "// Claude Code reads no comments\n{}"),
        (".gemini/settings.json", '{"hooks": []}'),
        (".gemini/settings.json", "[" * 5000),
        (".github/hooks/onplan.json", "{}"),
    ],
)
def test_a_file_in_the_way_is_named_and_nothing_changes(name, content, scratch):
    before = snapshot(scratch.write({name: content}))
    printed = scratch.run("install", *EVERY_HOST, status=2)
    assert name in printed and printed.count("\n") == 1
    scratch.run("uninstall")
    assert snapshot(scratch) == before


def test_an_agent_cannot_uninstall(scratch):
    scratch.run("install", "--host", "gemini")
    assert "only a person" in scratch.run("uninstall", status=1, GEMINI_CLI="1")


def test_a_clone_works_before_anyone_runs_install(app):
    app.run("install", "--host", "claude")
    app.run("start", "1", session="s1")
    app.sh("rm ~/.local/state/onplan/guard.sh")
    assert Claude(app).stop() and (app.home / ".local/state/onplan/guard.sh").exists()


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)
their_hooks = st.dictionaries(st.sampled_from(["Stop", "PreToolUse", "Other"]), st.lists(values, max_size=2))
their_settings = st.fixed_dictionaries({}, optional={"a": values, "hooks": their_hooks, "z": values})


@settings(max_examples=25)
@given(their_settings, st.sampled_from([None, 0, 2, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_adding_and_removing_our_entries_changes_nothing_else(theirs, indent, newline):
    ours = load_host("codex").setup(False).merged[".codex/hooks.json"]
    text = json.dumps(theirs, indent=indent).replace("\n", newline)
    merged = with_ours(text, ours)
    assert jsontext.read(merged) == json.loads(merged)
    assert json.loads(merged)["hooks"]["Stop"] == [*theirs.get("hooks", {}).get("Stop", []), *ours["hooks"]["Stop"]]
    assert without_ours(merged, ours) == text
