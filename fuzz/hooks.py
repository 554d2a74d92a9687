"""Fuzzes the hook decoders and encoders of every host, and the handlers behind them, in a scratch project.

    pip install atheris && python fuzz/hooks.py -max_total_time=600

A hook may let go of a payload that it cannot use. It must not raise, print what its host cannot read,
answer "allow", or hold a session that has done no plan work.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["onplan.hosts", "onplan.workflow.hooks", "onplan.core.guard"]):
    from onplan.core import guard  # noqa: F401
    from onplan.hosts import HOOKED_HOSTS
    from onplan.hosts.adapters import claude, codex, copilot, cursor, gemini, kiro, openclaw, opencode, pi  # noqa: F401
    from onplan.hosts.hook import respond

from onplan.workflow import approval
from onplan.workflow.project import Project

PAYLOADS = Path(__file__).resolve().parents[1] / "tests/hosts/payloads"
MOMENTS = ("start", "prompt", "stop", "shell", "edit", "after", "event", "always")
PLAN = "# Plan\n\n**Protect:** `*.sh`\n\n### Phase 1: One\n- **Status:** pending\n"
WRITTEN = [
    {
        "hook_event_name": "preToolUse",
        "conversation_id": "s",
        "tool_name": "Shell",
        "tool_input": {"command": "ls"},
    },
    {"hook_event_name": "stop", "conversation_id": "s", "status": "completed", "workspace_roots": ["."]},
    {"kind": "before_tool", "session": "s", "tool": "write", "input": {"path": "a.sh"}, "subagent": ""},
    {"kind": "prompt", "session": "s", "prompt": "go on", "from_person": True, "pid": 0, "plan_mode": False},
]
SEEDS = [*WRITTEN, *(json.loads(path.read_text()) for path in sorted(PAYLOADS.glob("*/*.json")))]
KEYS = sorted({key for seed in SEEDS for key in seed} - {"cwd", "workspace_roots", "transcript_path"})
WORDS = [
    *sorted(
        {value for seed in SEEDS for value in seed.values() if isinstance(value, str) and "/" not in value}
    ),
    *(
        "command",
        "file_path",
        "path",
        "onplan done 1",
        "rm -rf .onplan",
        "*** Add File: a.sh",
        "mcp__onplan__done",
    ),
    *("stop", "start", "brief", "continuity", "after_tool", "SubagentStart", "PostToolUse", "\ud800", "\0"),
]


def value(source, depth=0):
    match source.ConsumeIntInRange(0, 6 if depth < 3 else 4):
        case 0:
            return source.PickValueInList([None, True, False, 0, -1, 2**70, 1.5])
        case 1 | 2:
            return source.PickValueInList(WORDS)
        case 3:
            return source.ConsumeUnicode(24)
        case 4:
            return source.PickValueInList(WORDS) + source.ConsumeUnicode(24)
        case 5:
            return [value(source, depth + 1) for _ in range(source.ConsumeIntInRange(0, 2))]
    return {
        source.PickValueInList(WORDS): value(source, depth + 1) for _ in range(source.ConsumeIntInRange(0, 2))
    }


def fuzz(data):
    source = atheris.FuzzedDataProvider(data)
    host, moment = source.PickValueInList(list(HOOKED_HOSTS)), source.PickValueInList(list(MOMENTS))
    if source.ConsumeIntInRange(0, 15):
        changes = {source.PickValueInList(KEYS): value(source) for _ in range(source.ConsumeIntInRange(0, 4))}
        # Paths stay inside the scratch project.
        payload = source.PickValueInList(SEEDS) | changes | {"cwd": ".", "transcript_path": None}
        raw = json.dumps(payload).replace("/home/dev/app", ".").encode()
    else:
        raw = source.ConsumeBytes(len(data))
    printed = respond(host, moment, raw, ENV)
    if host != "kiro":  # its context is plain text
        for answer in map(json.loads, printed.splitlines()):
            specific = answer.get("hookSpecificOutput", answer)
            assert "allow" not in (
                specific.get("permissionDecision"),
                answer.get("decision"),
                answer.get("permission"),
            )
            assert isinstance(specific.get("hookEventName", ""), str)
    assert "is unfinished (" not in printed


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch, "app")
    (folder / ".onplan").mkdir(parents=True)
    (folder / "plan.md").write_text(PLAN)
    ENV = {"HOME": scratch, "PATH": os.defpath}
    with Project(folder, env=ENV) as project:
        approval.approve(project, approval.propose(project, str(folder / "plan.md")))
    arguments = [*sys.argv, f"-artifact_prefix={Path.cwd()}/"]
    os.chdir(folder)
    atheris.Setup(arguments, fuzz)
    atheris.Fuzz()
