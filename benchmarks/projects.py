"""Scratch projects of any size, with a valid ledger and a realistic mix of events. Seeded, so repeatable."""

import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import onplan
from onplan.core.event import Event
from onplan.project import marking, selection

VERBS = "Add Migrate Validate Cache Document Index Retry Paginate Encrypt Export Throttle Audit".split()
THINGS = (
    "the order schema,refund webhooks,invoice totals,the tax rules,session tokens,the search API,"
    "stock levels,shipping quotes,customer e-mails,the admin dashboard,gift cards,the payout job,price history"
).split(",")
AGENTS = ("agent-1", "agent-2", "agent-3")
PASSED = "collected 24 items\n\ntests/test_orders.py ........................ [100%]\n\n24 passed in 1.84s\n"
FAILED = "tests/test_orders.py:88: in test_totals\n    assert total == 1999\nE   assert 1998 == 1999\n" * 6
_NIGHT = 8 * 3600 * 1000


@dataclass
class Sample:
    """Run `onplan` in `root` with `env`: it has a HOME of its own, and does not look like an agent's."""

    root: Path
    env: dict[str, str]


def plan_text(tasks):
    """Each task depends on one or two of the few before it. One in ten has no check; the rest run `true`."""
    chance = random.Random(tasks)
    parts = ["# Task Plan: Checkout service\n\n## Goal\nMove checkout to its own service.\n\n## Phases\n"]
    for n in range(1, tasks + 1):
        earlier = range(max(1, n - 4), n)
        needs = sorted(chance.sample(earlier, min(len(earlier), chance.choice((1, 1, 2)))))
        parts.append(
            f"### Phase {n}: {chance.choice(VERBS)} {chance.choice(THINGS)}\n- [ ] Change src/part_{n}.py\n"
            f"- **Status:** pending\n- **DependsOn:** {', '.join(map(str, needs)) or 'none'}\n"
            + ("- **Check:** `true`\n" if n % 10 != 2 else "")
        )
    return "\n".join(parts)


def empty(folder):
    root, home = Path(folder).resolve() / "checkout", Path(folder).resolve() / "home"
    root.mkdir(parents=True)
    home.mkdir()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    sample = Sample(root, {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "ONPLAN_REVIEWER": "off"})
    (home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=root, env=sample.env, check=True)
    return sample


def build(folder, tasks, events=0, files=0):
    """An approved plan in a new git repository. Given `events`, half the tasks are done in about that many."""
    sample = empty(folder)
    root = sample.root
    (root / "task_plan.md").write_text(plan_text(tasks))
    for n in range(files):
        (path := root / f"src/m{n // 100}/f{n}.py").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"value = {n}\n")
    script = "git add -A && git -c gc.auto=0 commit -q -m plan && git rev-parse HEAD"
    commit = subprocess.check_output(script, shell=True, cwd=root, env=sample.env, text=True).strip()
    with onplan.Project(root, env=sample.env) as project:
        onplan.approve(project, onplan.propose(project, "task_plan.md"))
        if events:
            _fill(project, events, commit)
    return sample


def _fill(project, events, commit):
    standing = selection.current(project)
    worked = range(max(1, len(standing.tasks) // 2))
    chance, began = random.Random(events), time.time_ns() // 1_000_000 - _NIGHT
    stories = [entry for index in worked for entry in _story(standing, index, events // len(worked), commit, chance)]
    with project.ledger as ledger:
        seq, prev = ledger.head()
        for number, (task, author, kind, data) in enumerate(stories, 1):
            at = began + _NIGHT * number // len(stories)
            event = Event(
                seq=seq + number, at=at, plan=standing.id, task=task, kind=kind, author=author, data=data, prev=prev
            )
            event.hash = prev = event.expected_hash()
            ledger.insert(event)
    marking.write_marks(project, standing.progress, {})


def _story(standing, index, length, commit, chance):
    """One task from start to done, in `length` events or the four that it needs."""
    task, key, agent = standing.tasks[index], standing.keys[index], AGENTS[index % len(AGENTS)]
    run = {"command": "true", "timed_out": False, "commit": commit, "uncommitted": True, "fingerprint": ""}
    passed = ("checked", {**run, "exit": 0, "seconds": 1.84, "output": PASSED, "passed": True})
    failed = ("checked", {**run, "exit": 1, "seconds": 2.07, "output": FAILED, "passed": False})
    noted = ("noted", {"type": "analysis", "text": "Totals round per line, so the sum is one cent short."})
    setbacks = [noted, noted, ("held", {}), *[failed, failed] * bool(task.checks)]
    middle = islice(iter(lambda: chance.choice(setbacks), None), max(0, length - 4))
    files = [f"src/part_{task.id}.py", f"tests/test_part_{task.id}.py"]
    for kind, data in (
        ("started", {"holder": agent, "part": "", "tree": "", "baseline": ""}),
        *middle,
        ("noted", {"type": "reflection", "text": "Rounded once, on the total, and added a test for it."}),
        passed if task.checks else noted,
        ("done", {"verified": bool(task.checks), "baseline": "", "tree": "", "commit": commit, "files": files}),
    ):
        yield key, f"agent:{agent}", kind, data
