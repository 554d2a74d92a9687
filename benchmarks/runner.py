"""How long `onplan run` takes beyond its agents' own time. Run: python benchmarks/runner.py"""

from __future__ import annotations

import os
import statistics
import subprocess
import sysconfig
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from onplan import Project

WORK = 'echo ok > "part-$ONPLAN_TASK.txt"; echo "Wrote the part."'


class Timing(NamedTuple):
    seconds: float  # the whole command
    cpu_seconds: float  # of the command and all that it started
    finishes: list[float]  # when each task became done


class Overhead(NamedTuple):
    tasks: int
    seconds: float
    cpu_seconds: float  # which a busy machine disturbs less
    quarters: list[float]  # the median milliseconds from one landing to the next, in each quarter of the run

    @property
    def each(self) -> float:
        """Milliseconds for each task, start-up included."""
        return self.seconds / self.tasks * 1000


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def timed_run(dependencies: list[str], agent: str, jobs: int) -> Timing:
    """Runs a plan in a new repository. Each task has a check, and the DependsOn given for it."""
    plan = "# Plan\n\n" + "".join(
        f"### Phase {n}: Part {n}\n- **Status:** pending\n- **Check:** `test -s part-{n}.txt`\n"
        f"- **DependsOn:** {before}\n\n"
        for n, before in enumerate(dependencies, 1)
    )
    with tempfile.TemporaryDirectory() as home:
        root = Path(home, "app")
        root.mkdir()
        (root / "task_plan.md").write_text(plan)
        env = {
            "HOME": home,
            "ONPLAN_REVIEWER": "off",
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        }

        def call(*command: str) -> None:
            subprocess.run(command, cwd=root, env=env, check=True, stdout=subprocess.DEVNULL)

        call("git", "-c", "init.defaultBranch=main", "init")
        call("git", "add", ".")
        call("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-m", "Plan")
        call("onplan", "approve", "task_plan.md", "--yes")
        began, cpu_before = time.perf_counter(), _children_cpu()
        call("onplan", "run", "-j", str(jobs), "--agent-cmd", agent)
        seconds, cpu = time.perf_counter() - began, _children_cpu() - cpu_before
        with Project(root, env=env) as project:
            return Timing(seconds, cpu, [event.at / 1000 for event in project.ledger.events(kinds=["done"])])


def three_layers() -> float:
    """Seconds for 12 tasks of 3 s at `-j 4`, each needing the whole layer before it. The ideal is 9."""
    layers = ["none", "1, 2, 3, 4", "5, 6, 7, 8"]
    return timed_run([layer for layer in layers for _ in range(4)], f"sleep 3; {WORK}", 4).seconds


def instant_tasks(tasks: int = 200, jobs: int = 4) -> Overhead:
    timing = timed_run(["none"] * tasks, WORK, jobs)
    gaps = [(later - earlier) * 1000 for earlier, later in pairwise(timing.finishes)]
    quarters = [statistics.median(gaps[n * len(gaps) // 4 : (n + 1) * len(gaps) // 4]) for n in range(4)]
    return Overhead(tasks, timing.seconds, timing.cpu_seconds, quarters)


def main() -> None:
    seconds = three_layers()
    print(f"12 tasks of 3 s in three layers, -j 4: {seconds:.1f} s, {seconds / 9:.2f} times the critical path")
    for tasks in (50, 200):
        result = instant_tasks(tasks)
        quarters = ", ".join(f"{each:.0f}" for each in result.quarters)
        each = f"{result.each:.0f} ms each, {result.cpu_seconds / tasks * 1000:.0f} ms of CPU"
        print(f"{tasks} instant tasks, -j 4: {each}; medians by quarter: {quarters} ms")


if __name__ == "__main__":
    main()
