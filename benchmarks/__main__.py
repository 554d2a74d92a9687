"""Times every interface and the peers, and prints Markdown tables. Run it as `scripts/benchmark`."""

import argparse
import itertools
import platform
import shutil
import subprocess
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks import board, changes, commands, evidence, github, hooks, peers, projects, runner
from benchmarks.timing import Figure, Stopwatch
from onplan.evidence.snapshots import Snapshots
from tests.github.fake import FakeGitHub

SIZES = (10, 1_000, 10_000)
HISTORY = 100_000
FILES = 50_000
AGENT_COMMANDS = ("next", "status --json", "start", "done", "note", "pause", "resume")


class Bench:
    def __init__(self, folder, repeats):
        self.watch, self._folders = Stopwatch(repeats), (Path(folder, str(n)) for n in itertools.count())

    def sample(self, tasks, events=0):
        return projects.build(next(self._folders), tasks, events)

    def interfaces(self):
        rows, peak = defaultdict(list), defaultdict(float)
        cases = list(itertools.product(SIZES, (0, HISTORY)))
        for tasks, events in cases:
            sample = self.sample(tasks, events)
            figures = [(f"hook: {name}", figure) for _, name, figure in hooks.measure(self.watch, sample, ["claude"])]
            for interface in (commands.library, commands.mcp, commands.command_line):
                label = {"library": "library: ", "mcp": "MCP: "}.get(interface.__name__, "onplan ")
                figures += [(label + name, figure) for name, figure in interface(self.watch, sample)]
            bare = median(self.watch.bare_seconds[-50:]) * 1000
            figures += [(f"board: {page}", Figure(ms / bare)) for page, ms in board.measure(sample).items()]
            for name, figure in figures:
                rows[name].append(figure.times)
                peak[name] = max(peak[name], figure.megabytes)
        heads = [f"{tasks:,} tasks" if not events else f"+{events // 1000}k events" for tasks, events in cases]
        table(["", *heads, "Peak MB"], [[name, *times, round(peak[name]) or ""] for name, times in rows.items()])

    def history(self):
        """The same plan, half done, with the fewest events and with 100,000; measured in turns."""
        samples, times = [self.sample(1_000, 1), self.sample(1_000, HISTORY)], defaultdict(lambda: ([], []))
        for _, (side, sample) in itertools.product(range(5), enumerate(samples)):
            figures = [(f"hook: {name}", each) for _, name, each in hooks.measure(self.watch, sample, ["claude"])]
            figures += commands.command_line(self.watch, sample, AGENT_COMMANDS)
            for name, figure in figures:
                times[name][side].append(figure.times)
        medians = {name: list(map(median, sides)) for name, sides in times.items()}
        rows = [[name, short, long, f"{long / short - 1:+.0%}"] for name, (short, long) in medians.items()]
        table(["1,000 tasks, half done", "2,000 events", f"{HISTORY:,} events", "Change"], rows)

    def adapters(self):
        rows = defaultdict(list)
        for tasks in SIZES:
            for host, name, figure in hooks.measure(self.watch, self.sample(tasks)):
                rows[host, name].append(figure.times)
        idle = self.sample(10)
        shutil.rmtree(idle.root / ".onplan")
        shutil.rmtree(Path(idle.env["HOME"], ".local"))
        no_plan = defaultdict(float)
        for host, name, figure in hooks.measure(self.watch, idle, has_plan=False):
            no_plan[host] = max(no_plan[host], figure.times * (name != "onplan command"))
        cells = {key: " / ".join(map(number, times if max(times) > 1 else [max(times)])) for key, times in rows.items()}
        table(
            ["", *hooks.EVENTS, "worst with no plan"],
            [[host, *(cells[host, name] for name in hooks.EVENTS), no_plan[host]] for host in no_plan],
        )

    def peers(self):
        rows = defaultdict(list)
        for tasks in SIZES[:2]:
            sessions = {
                "onplan": peers.onplan_session(self.watch, self.sample(tasks)),
                "planning-with-files, skill hooks": self._their_session(tasks, direct=False),
                "planning-with-files, `inject-plan.py`": self._their_session(tasks, direct=True),
            }
            for name, (wait, printed) in sessions.items():
                rows[f"Hook wait in a session: {name}"].append(wait)
                rows[f"Bytes printed in it: {name}"].append(f"{printed:,}")
            ours = dict(commands.command_line(self.watch, self.sample(tasks), ("status --json", "done")))
            listing, finishing = peers.backlog(self.watch, self.sample(10), tasks)
            rows["List the tasks: onplan"].append(ours["status --json"].times)
            rows["List the tasks: Backlog.md"].append(listing.times)
            rows["Finish a task: onplan, with a check"].append(ours["done"].times)
            rows["Finish a task: Backlog.md, with none"].append(finishing.times)
        ordered = sorted(rows, key=lambda name: "HBLF".index(name[0]))
        table(["", *(f"{tasks:,} tasks" for tasks in SIZES[:2])], [[name, *rows[name]] for name in ordered])

    def _their_session(self, tasks, *, direct):
        return peers.planning_with_files_session(self.watch, self.sample(tasks), direct=direct)

    def repository(self):
        sample, git = projects.build(next(self._folders), 10, files=FILES), shutil.which("git")
        settle = "sleep 2 && git status -s && echo changed >> src/m1/f100.py"
        subprocess.run(settle, shell=True, cwd=sample.root, env=sample.env, check=True)
        figures = {
            "`git status`": self.watch.measure(sample, lambda: self.watch.run(sample, [git, "status"])),
            "snapshot": self.watch.measure(
                sample, Snapshots(str(sample.root), str(sample.root / ".onplan/snapshots"), []).take
            ),
            **{f"hook: {name}": figure for _, name, figure in hooks.measure(self.watch, sample, ["claude"])},
            **{
                f"onplan {name}": each
                for name, each in commands.command_line(self.watch, sample, ("next", "start", "done"))
            },
        }
        rows = [[name, each.times, round(each.megabytes) or ""] for name, each in figures.items()]
        table([f"{FILES:,} files", "Time", "Peak MB"], rows)

    def changes(self):
        rows, sizes = defaultdict(list), (2, 200, 2_000)
        for files in sizes:
            for name, figure in changes.measure(self.watch, next(self._folders), files):
                rows[name].append(figure.times)
        table(["Changed files", *(f"{files:,}" for files in sizes)], [[name, *times] for name, times in rows.items()])

    def evidence(self):
        rows = []
        for name, seconds, files in (("quick", 5, 0), ("slow", 75, 0), (f"quick, {FILES:,} files", 5, FILES)):
            runs, verified, suite, waited = evidence.measure(next(self._folders), seconds, files)
            rows.append([name, suite, runs, waited, waited / suite, f"{verified} of {evidence.TASKS}"])
        table(["Suite", "One run, s", "Whole runs begun", "All waits, s", "Waits, in runs", "Verified"], rows)

    def github(self):
        rows = defaultdict(list)
        for tasks in SIZES:
            with FakeGitHub() as fake:
                for name, figure in github.measure(self.watch, self.sample(tasks), fake):
                    rows[name].append(figure.times)
        table(["", *(f"{tasks:,} tasks" for tasks in SIZES)], [[name, *times] for name, times in rows.items()])

    def runner(self):
        runner.main()


def number(value):
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *([number(cell) for cell in row] for row in rows)]
    print("".join(f"| {' | '.join(line)} |\n" for line in lines), flush=True)


def main():
    parts = ("peers", "interfaces", "history", "adapters", "repository", "changes", "evidence", "github", "runner")
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, closing((bench := Bench(folder, args.repeats)).watch):
        bench.watch.bare(bench.sample(10))
        for part in args.parts or parts:
            print(f"## {part}\n")
            getattr(bench, part)()
    bare = median(bench.watch.bare_seconds) * 1000
    print(f"1 = {bare:.1f} ms, on Python {platform.python_version()}, {platform.system()} {platform.machine()}.")


if __name__ == "__main__":
    main()
