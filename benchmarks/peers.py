"""The same work with planning-with-files and Backlog.md, both from npm."""

import json
import re
import shutil
import sys
from statistics import median

import yaml

from benchmarks.commands import ONPLAN
from benchmarks.hooks import SESSION
from onplan.hosts.installers.claude import hooks
from tests.rig.packages import npm_modules, npm_package

_TURN = [("Read", {"file_path": "src/app.py"})] * 8 + [("Grep", {"pattern": "todo"})] * 3
_TURN += [("Bash", {"command": "make test"})] * 5 + [("Edit", {"file_path": "src/app.py"})] * 4
_QUIET = {"DO_NOT_TRACK": "1"}


def session(watch, sample, handlers, between=lambda verb, turn: None):
    """Hook wait and bytes printed in a Claude Code session: a start, then 5 turns of 20 tool calls each."""
    runs, bare = [], []

    def fire(event, **fields):
        payload = {"session_id": SESSION, "cwd": str(sample.root), "hook_event_name": event, **fields}
        for group in handlers.get(event, ()):
            if group.get("matcher") in (None, "*") or re.fullmatch(group["matcher"], fields.get("tool_name", "")):
                command = ["/bin/sh", "-c", group["hooks"][0]["command"]]
                runs.append(
                    watch.run(sample, command, json.dumps(payload), CLAUDE_PROJECT_DIR=str(sample.root), **_QUIET)
                )

    fire("SessionStart", source="startup")
    for turn in range(1, 6):
        fire("UserPromptSubmit", prompt="Carry on, and keep the changes small.")
        between("start", turn)
        for tool, given in _TURN:
            fire("PreToolUse", tool_name=tool, tool_input=given)
            fire("PostToolUse", tool_name=tool, tool_input=given, tool_response={"stdout": "x" * 2000})
            bare.append(watch.bare(sample))
        fire("Stop", stop_hook_active=False)
        between("done", turn)
    return sum(run.seconds for run in runs) / median(bare), sum(len(run.output.encode()) for run in runs)


def onplan_session(watch, sample):
    def work(verb, turn):
        if verb == "done":
            (sample.root / f"part_{turn}.py").write_text(f"part = {turn}\n")
        watch.run(sample, [ONPLAN, verb, turn, *["-m", "Did it."] * (verb == "done")], CLAUDE_CODE_SESSION_ID=SESSION)

    watch.run(sample, [ONPLAN, "install", "--host", "claude"])
    return session(watch, sample, hooks(), work)


def planning_with_files_session(watch, sample, *, direct):
    """Gated, through its skill's hooks; or with `inject-plan.py` called directly for all but the stop."""
    home = npm_package("planning-with-files")
    sample.env["CLAUDE_SKILL_DIR"] = str(home)
    handlers = yaml.safe_load((home / "SKILL.md").read_text().split("---\n")[1])["hooks"]
    if direct:
        for event in ("UserPromptSubmit", "PreToolUse", "PostToolUse"):
            name = re.sub(r"(?<=.)(?=[A-Z])", "-", event).lower()
            command = f"exec '{sys.executable}' -I '{home}/scripts/inject-plan.py' --claude-event={name}"
            handlers[event][0]["hooks"][0]["command"] = command

    def sh(script):
        watch.run(sample, ["/bin/sh", "-c", script.replace("@", f"sh '{home}'/scripts/")])

    def work(verb, turn):
        sh(f"@phase-status.sh {turn} {'complete' if verb == 'done' else 'in_progress'} && @attest-plan.sh")
        if verb == "done":
            sh("@ledger-append.sh phase_complete 'Did it.'")

    sh("echo autonomous gate > .mode && @attest-plan.sh")
    return session(watch, sample, handlers, work)


def backlog(watch, sample, tasks):
    """Its own binary, without the Node.js launcher in front, and with its git look-ups off."""
    program = next(npm_modules("backlog.md").glob("backlog.md-*/backlog"))

    def run(*arguments):
        return watch.run(sample, [program, *arguments], **_QUIET)

    run("init", "sample", "--defaults", "--integration-mode", "none")
    for setting in ("remoteOperations", "checkActiveBranches"):
        run("config", "set", setting, "false")
    run("task", "create", "Part")
    first = next((sample.root / "backlog/tasks").iterdir())
    for number in range(2, tasks + 1):
        text = first.read_text().replace("TASK-1", f"TASK-{number}")
        first.with_name(f"task-{number} - Part.md").write_text(text)
    listing = watch.measure(sample, lambda: run("task", "list", "--plain"), repeats=3)
    finishing = watch.measure(
        sample,
        lambda: run("task", "edit", "1", "--status", "Done"),
        prepare=lambda: run("task", "edit", "1", "--status", "To Do"),
        repeats=3,
    )
    shutil.rmtree(sample.root / "backlog")
    return listing, finishing
