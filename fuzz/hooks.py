"""Fuzzes every host's hook decoder and encoder, and the handlers behind them. Needs `pip install atheris`.

From the root of the checkout: python -m fuzz.hooks -max_total_time=600

Whatever it is given, a hook must not raise, print what its host cannot read, or allow anything but an agent's
own onplan command. Given a payload of the right shape, whatever the texts in it, it must not fail either.
"""

import json
import os
import re
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["onplan"]):
    from onplan.hooks import prompts, reminders, sessions, slash, stops, subagents, tools  # noqa: F401
    from onplan.hosts import HOOKED_HOSTS
    from onplan.hosts.hook import respond

    for name in HOOKED_HOSTS:
        import_module(f"onplan.hosts.adapters.{name}")

import onplan
from onplan import Actor, Project

PAYLOADS = Path(__file__).resolve().parents[1] / "tests/hosts/payloads"
MOMENTS = ["start", "prompt", "stop", "shell", "edit", "after", "event", "always"]
PLAN = "# Plan\n\n**Protect:** `*.sh`\n\n### Phase 1: One\n- **Status:** pending\n"
AGENTS_VERBS = "next|start|note|done|pause|resume|status|log|verify|init"
OWN_COMMAND = rf"""onplan (?:{AGENTS_VERBS})\b(?:[^;&|`$<>\n'"]|'[^']*'|"[^"`$]*")*"""
TOOL = {"tool_name": "shell", "tool_input": {"command": "ls", "path": "a.sh"}}
UNRECORDED = {
    ("cursor", "kiro"): {"hook_event_name": "preToolUse", "status": "completed", "prompt": "Go", **TOOL},
    ("pi", "opencode", "openclaw"): {"kind": "prompt", "prompt": "Go", "tool": "edit", "input": TOOL["tool_input"]},
}
SEEDS = [(host, payload) for hosts, payload in UNRECORDED.items() for host in hosts] + [
    (host, json.loads(path.read_text()))
    for host in ("claude", "codex", "gemini", "copilot")
    for path in sorted((PAYLOADS / host).glob("*.json"))
]
WORDS = [
    *("", "go on", "$onplan:approve ", "onplan done ", "rm -rf .onplan", "*** Add File: a.sh", "mcp__onplan__done"),
    *("stop", "start", "brief", "continuity", "before_tool", "after_tool", "bash", "Shell", "Write", "write"),
    *("SubagentStart", "postToolUse", "beforeSubmitPrompt", "\nExit Code: 1", "<shellId: exit code 1>", "\ud83d"),
]
# These keep every run inside the scratch project, in the session that is bound there.
FIXED = {"cwd": ".", "transcript_path": None}
FIXED |= dict.fromkeys(("session", "session_id", "sessionId", "conversation_id"), "s")


def mutated(source, value, keep_shape):
    if not keep_shape and not source.ConsumeIntInRange(0, 5):
        return source.PickValueInList([None, True, -1, 2**70, 1.5, "x", [], {}, [value], {"command": value}])
    if isinstance(value, dict):
        return {key: mutated(source, each, keep_shape) for key, each in value.items()}
    if isinstance(value, str) and source.ConsumeIntInRange(0, 3) == 3:
        return source.PickValueInList(WORDS) + source.ConsumeUnicode(source.ConsumeIntInRange(0, 40))
    return value


def fire(data):
    source = atheris.FuzzedDataProvider(data)
    (host, seed), moment = source.PickValueInList(SEEDS), source.PickValueInList(MOMENTS)
    form = source.PickValueInList(["same shape", "any shape", "any bytes"])
    if form == "any bytes":
        raw = source.ConsumeBytes(len(data))
    else:
        payload = {key: mutated(source, each, form == "same shape") for key, each in seed.items()} | FIXED
        raw = json.dumps(payload).replace("/home/dev/app", ".").encode()
    printed = respond(host, moment, raw, ENV)
    assert form != "same shape" or "onplan failed" not in printed, (host, moment, raw, printed)
    if host != "kiro":  # its context is plain text
        for answer in map(json.loads, printed.splitlines()):
            if "allow" in [*answer.values(), *answer.get("hookSpecificOutput", {}).values()]:
                assert re.fullmatch(OWN_COMMAND, command_in(json.loads(raw))), raw


def command_in(payload):
    given = payload.get("tool_input") or payload["toolArgs"]
    return (json.loads(given) if isinstance(given, str) else given)["command"]


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch, "app")
    (folder / ".onplan").mkdir(parents=True)
    (folder / "plan.md").write_text(PLAN)
    ENV = {"HOME": scratch, "PATH": os.defpath}
    with Project(folder, env=ENV) as project:
        onplan.approve(project, onplan.propose(project, str(folder / "plan.md")))
        project.actor = Actor(is_agent=True, session="s")
        onplan.start(project)
    atheris.Setup([sys.argv[0], f"-artifact_prefix={Path.cwd()}/", "-len_control=0", *sys.argv[1:]], fire)
    os.chdir(folder)
    atheris.Fuzz()
