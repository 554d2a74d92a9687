"""Each hook event on each adapter, through the installed shell command."""

import json

import onplan
from onplan.hosts import HOOKED_HOSTS
from onplan.hosts.guard import write_guard
from onplan.hosts.lines import hook_command

SESSION = "11111111-2222-4333-8444-555555555555"
# What is timed, its moment, and the tool's input. An `onplan` command is the one tool call that needs Python.
EVENTS = {
    "session start": ("start", None),
    "prompt": ("prompt", None),
    "stop": ("stop", None),
    "ordinary command": ("shell", {"command": "make test"}),
    "ordinary edit": ("edit", {"file_path": "src/app.py", "old_string": "a", "new_string": "b"}),
    "onplan command": ("shell", {"command": "onplan next"}),
}
_CLAUDE_NAMES = ("SessionStart", "UserPromptSubmit", "Stop", "PreToolUse", "PreToolUse")
_SHIM_NAMES = ("start", "prompt", "stop", "before_tool", "before_tool")
# The host's names for the five moments, then for its shell and edit tools.
_NAMES = {
    "claude": (_CLAUDE_NAMES, "Bash", "Edit"),
    "codex": (_CLAUDE_NAMES, "Bash", "apply_patch"),
    "gemini": (
        ("SessionStart", "BeforeAgent", "AfterAgent", "BeforeTool", "BeforeTool"),
        "run_shell_command",
        "replace",
    ),
    "copilot": (_CLAUDE_NAMES, "bash", "edit"),
    "cursor": (("sessionStart", "beforeSubmitPrompt", "stop", "preToolUse", "preToolUse"), "Shell", "Write"),
    "kiro": (_CLAUDE_NAMES, "execute_bash", "fs_write"),
    "opencode": (_SHIM_NAMES, "bash", "edit"),
    "pi": (_SHIM_NAMES, "bash", "edit"),
    "openclaw": (_SHIM_NAMES, "exec", "edit"),
}


def payload(host, moment, given, folder):
    events, shell, edit = _NAMES[host]
    event = events[("start", "prompt", "stop", "shell", "edit").index(moment)]
    keys = ("session_id", "cwd", "hook_event_name", "tool_name", "tool_input")
    if events is _SHIM_NAMES:
        keys = ("session", "folder", "kind", "tool", "input")
    elif host == "copilot":
        keys = ("sessionId", "cwd", "event", "toolName", "toolArgs")
    elif host == "cursor":
        keys = ("conversation_id", *keys[1:])
    values = (SESSION, str(folder), event, *((shell if moment == "shell" else edit, given) if given else ()))
    more = {"prompt": {"prompt": "Carry on, and keep the changes small."}, "stop": {"status": "completed"}}
    return json.dumps({**dict(zip(keys, values, strict=False)), **more.get(moment, {})})


def at_work(sample):
    """The session is bound, and a stop would be its first."""
    with onplan.Project(sample.root, env={**sample.env, "ONPLAN_SESSION": SESSION}) as project:
        project.ledger.save_session(project.ledger.session("").replace(id=SESSION, plan="task_plan"))


def measure(watch, sample, hosts=HOOKED_HOSTS, *, has_plan=True):
    write_guard(sample.env)
    for host in hosts:
        for name, (moment, given) in EVENTS.items():

            def fire(host=host, moment=moment, given=given):
                command = ["/bin/sh", "-c", hook_command(host, moment)]
                run = watch.run(sample, command, payload(host, moment, given, sample.root))
                assert "failed" not in run.output, run.output
                assert moment != "stop" or ("[onplan]" in run.output) == has_plan, run.output
                return run

            yield host, name, watch.measure(sample, fire, prepare=lambda: has_plan and at_work(sample))
