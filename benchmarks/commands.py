"""The command line, the library and the MCP server."""

import gc
import json
import sys
import time
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import onplan

ONPLAN = Path(sys.executable).with_name("onplan")
_FACTS = {"planId": "p", "currentTask": "1", "nextDerivedAction": "2", "dispatchRunId": "r", "childSessionKey": "c"}


class Worker:
    """Keeps one task of the sample in the state that a measurement starts from."""

    def __init__(self, sample):
        self.sample = sample
        self.task = self.call(onplan.status).next

    def call(self, operation, *arguments):
        with onplan.Project(self.sample.root, env=self.sample.env) as project:
            return operation(project, *arguments)

    def pending(self):
        self.call(onplan.resume)
        self.call(onplan.reopen, self.task)

    def started(self):
        self.pending()
        self.call(onplan.start, self.task)

    def asked(self):
        """With exactly one open question."""
        for need in self.call(onplan.status).needs:
            if need.question:
                self.call(onplan.answer, need.question, "Yes.")
        with onplan.Project(self.sample.root, env=self.sample.env, actor=onplan.Actor(is_agent=True)) as project:
            onplan.pause(project, "waiting_user", "Which key is meant?")

    def rewritten(self):
        plan = self.sample.root / "task_plan.md"
        plan.write_text(plan.read_text().replace("Phase 1: ", "Phase 1: Do not ", 1))

    def worked(self):
        """With a change, so that `done` reads it and can reuse no pass."""
        self.started()
        (self.sample.root / "part.py").write_text(f"def part():\n    return {time.time_ns()}\n")


def command_line(watch, sample, only=None):
    worker = Worker(sample)
    task, facts = worker.task, sample.root.parent / "facts.json"
    facts.write_text(json.dumps({**_FACTS, "replyClosureState": "open"}))
    commands = {
        "next": (["next"], None),
        "status --json": (["status", "--json"], None),
        "start": (["start", task], worker.pending),
        "done": (["done", task, "-m", "Did it."], worker.worked),
        "note": (["note", "-m", "A thought."], None),
        "pause": (["pause", "blocked", "-m", "No key."], None),
        "answer": (["answer", "-m", "Use the test key."], worker.asked),
        "resume": (["resume"], None),
        "restore": (["restore"], worker.rewritten),
        "approve": (["approve", "--yes"], None),
        "skip": (["skip", task], worker.pending),
        "accept": (["accept", task], worker.started),
        "reopen": (["reopen", task], worker.started),
        "park": (["park"], worker.pending),
        "log -n 20": (["log", "-n", "20"], None),
        "gate": (["gate", "--input", facts], None),
        "dispatch": (["dispatch", "--input", facts], None),
        "link": (["link", "--pr", "1", "--repo", "a/b"], worker.pending),
        "init": (["init", "another"], None),
        "install": (["install", "--host", "claude"], None),
        "doctor": (["doctor"], None),
        "uninstall": (["uninstall"], lambda: watch.run(sample, [ONPLAN, "install", "--host", "claude"])),
    }
    for name, (arguments, prepare) in commands.items():
        if only is None or name in only:
            options = {"prepare": prepare} if prepare else {}
            yield (name, watch.measure(sample, lambda given=arguments: watch.run(sample, [ONPLAN, *given]), **options))
    if only is None:  # these read the whole ledger, so once will do; `verify` exits 1, as work is left
        for name, script in {"report": "@ report", "verify": "@ verify; test $? = 1"}.items():
            slow = ["/bin/sh", "-c", script.replace("@", f"'{ONPLAN}'")]
            yield name, watch.measure(sample, lambda slow=slow: watch.run(sample, slow), repeats=1)
    worker.pending()


def library(watch, sample):
    gc.freeze()  # or the figures would be of collecting the benchmark's own objects
    worker = Worker(sample)
    yield "status", watch.measure(sample, lambda: worker.call(onplan.status))
    yield ("done", watch.measure(sample, lambda: worker.call(onplan.done, worker.task, "x"), prepare=worker.worked))
    worker.pending()


def mcp(watch, sample):
    worker = Worker(sample)
    server = StdioServerParameters(command=str(ONPLAN), args=["mcp"], cwd=sample.root, env=sample.env)
    session = Client(server, validate_tool_results=False)  # or most of the time would be the client's own
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(session) as client:

        def call(tool, **arguments):
            assert not portal.call(client.call_tool, tool, arguments).is_error

        yield "next", watch.measure(sample, lambda: call("next"))
        yield "status", watch.measure(sample, lambda: call("status"))
        yield "done", watch.measure(sample, lambda: call("done", message="x"), prepare=worker.worked)
    worker.pending()
