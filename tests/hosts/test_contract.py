"""One contract for every adapter, on recorded payloads, through what `install` wrote."""

import json

import pytest

from onplan.hosts import HOOKED_HOSTS
from onplan.project.identity import identify
from tests.hosts.speakers import SPEAKERS, WITH_COMMANDS, Codex, Copilot, Cursor, Gemini, OpenCode, installed
from tests.support import GOAL, phase_plan

every_host = pytest.mark.parametrize("speaker", SPEAKERS)


def test_no_host_is_left_out():
    assert {speaker.name for speaker in SPEAKERS} == set(HOOKED_HOSTS)


@every_host
def test_the_stop_table(speaker, app):
    host = installed(speaker, app)
    assert not host.stop()
    host.run("onplan start 1")
    assert not speaker(app, "bystander").stop()
    hold = host.stop()
    assert 'Task 1 "Make part 1" is unfinished' in hold
    host.prompt(hold)  # some hosts report our own hold as a prompt
    assert host.stop() and not host.stop()
    assert (len(app.log("held")), len(app.log("stalled"))) == (2, 1)

    assert "onplan resume" in host.prompt("What is part 2?")
    assert not host.stop()
    host.prompt("go on")
    assert host.stop()
    host.run("onplan pause blocked -m 'The key is missing.'")
    assert not host.stop()


@every_host
def test_the_brief_and_the_guard(speaker, scratch):
    host = installed(speaker, scratch)
    assert not host.start() and not host.prompt("Hello")
    scratch.plan(approve=False)
    assert GOAL in host.prompt("$onplan:approve task_plan.md")
    assert GOAL in host.start()
    newcomer = speaker(scratch, "newcomer").start()
    assert "onplan resume" in newcomer and GOAL not in newcomer

    assert "only a person" in host.shell("onplan skip 1")
    assert "its state" in host.shell("rm -rf .onplan")
    assert "onplan's hooks" in host.shell(f"rm {host.hooks_file}")
    assert "onplan's hooks" in host.edit(host.hooks_file)
    assert "protects" in host.edit("checks/1.sh")
    assert not host.edit("src/app.py") and not host.shell("ls")


@every_host
def test_a_broken_ledger_lets_go(speaker, app):
    host = installed(speaker, app)
    host.run("onplan start 1")
    app.write({".onplan/ledger.db": b"not a database" * 100})
    assert not host.stop() and not host.edit("checks/1.sh")


@pytest.mark.parametrize("speaker", WITH_COMMANDS)
def test_a_hook_exits_0_and_holds_nothing_whatever_happens(speaker, app):
    host = installed(speaker, app)
    (command,) = host.commands(host.recordings[4].partition("-")[0])
    gone = {"HOME": str(app.root / "nowhere"), "PATH": "/usr/bin:/bin"}
    for text, variables in (("not json", {}), ('{"session_id": [1], "cwd": 3}', {}), ("{}", gone)):
        fired = host.spawn(command, text, **variables)
        assert (fired.returncode, fired.stderr) == (0, "") and "[onplan]" not in fired.stdout


@pytest.mark.parametrize("speaker", WITH_COMMANDS)
def test_ordinary_tools_start_no_python(speaker, app):
    host = installed(speaker, app)
    host.run("onplan start 1")
    guard = app.home / ".local/state/onplan/guard.sh"
    guard.write_text(guard.read_text().replace("wake() {", "wake() { touch woken;"))
    host.shell("pytest -q")
    host.edit("src/app.py")
    assert not (app.root / "woken").exists()
    host.shell("onplan next")
    assert (app.root / "woken").exists()


def test_copilot_counts_neither_claudes_hooks_nor_a_sub_agents_stop(app):
    host = installed(Copilot, app)
    host.run("onplan start 1")
    doubled = host.recorded("Stop-claude-settings")
    assert not app.hook("Stop", env={"COPILOT_CLI": "1"}, **doubled)
    assert not host.fire("agentStop", host.recorded("agentStop-inside-subagent", parentAgentId="s1"))
    assert not app.log("held")


@pytest.mark.parametrize(
    ("speaker", "compaction", "after_tool"),
    [
        (Gemini, "PreCompress-manual", "AfterTool-shell"),
        (Copilot, "preCompact-manual", "postToolUse-bash"),
        (Cursor, "preCompact", "postToolUse-Shell"),
    ],
)
def test_the_brief_follows_a_compaction_once(speaker, compaction, after_tool, app):
    host = installed(speaker, app)
    host.run("onplan start 1")

    def told(name):
        return host.context(host.fire(name.partition("-")[0], host.recorded(name)))

    assert not told(after_tool) and not told(compaction)
    assert GOAL in told(after_tool) and not told(after_tool)


def test_opencode_follows_up_a_turn_that_ended_with_no_text(app):
    host = installed(OpenCode, app)
    host.run("onplan start 1")
    assert "is unfinished" in host.idle()


@pytest.mark.parametrize("odd", ["\0", "\ud83d"], ids=["NUL", "half an emoji"])
def test_text_that_only_json_can_spell_does_not_switch_the_guard_off(odd, app):
    host = installed(Gemini, app)
    host.run("onplan start 1")
    assert "protects" in host.edit(f"checks/{odd}.sh")
    assert "approve command failed" in host.prompt(f"$onplan:approve {odd}")


@pytest.mark.parametrize("repeats", [8000, 200_000])
def test_the_guard_copes_with_a_large_file_that_looks_like_payloads(repeats, app):
    app.run("start", "1", session="s1")
    content = '{"tool":1}' * repeats
    assert not app.before("Write", content=content, file_path="log.json")
    assert "protects" in app.before("Write", content=content, file_path="checks/1.sh")


def test_cursor_does_not_follow_up_an_abort(app):
    host = installed(Cursor, app)
    host.run("onplan start 1")
    assert not host.stop(status="aborted") and host.stop()


@pytest.mark.parametrize(("worked_since", "approved"), [(False, True), (True, False)])
def test_codex_takes_the_words_for_approval_only_straight_after_a_proposal(worked_since, approved, scratch):
    host = installed(Codex, scratch)
    prompt, proposal = host.recorded("UserPromptSubmit-plan-approved"), host.recorded("plan-item")
    proposal["payload"]["item"]["text"] = phase_plan()

    def working(turn):
        return {"type": "turn_context", "payload": {"turn_id": turn, "collaboration_mode": {"mode": "default"}}}

    rows = [host.recorded("turn-context-trimmed"), proposal, *[working("t")] * worked_since, working(prompt["turn_id"])]
    log = scratch.home / "rollout.jsonl"
    log.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    host.fire("UserPromptSubmit", prompt | {"transcript_path": str(log)})
    assert bool(host.stop()) == approved


@pytest.mark.parametrize(
    ("speaker", "event", "tool"),
    [
        (Codex, "PreToolUse-bash", "mcp__onplan__start"),
        (Gemini, "BeforeTool-shell", "mcp_onplan_start"),
        (Copilot, "preToolUse-bash", "onplan-start"),
        (Cursor, "preToolUse", "MCP:start"),
    ],
)
def test_a_call_over_mcp_is_traced_to_its_session(speaker, event, tool, app):
    host = installed(speaker, app)
    name = {"toolName" if speaker is Copilot else "tool_name": tool, host.arguments_key: {"task": "1"}}
    host.fire(event.partition("-")[0], host.recorded(event, **name))
    with app.project() as project:
        identify(project, "start", "1", "mcp")
        assert project.actor.session == "s1"
