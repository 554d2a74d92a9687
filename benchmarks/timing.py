"""Times whole processes, as multiples of `python -I -S -c pass` run beside them."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from statistics import median

BARE_PYTHON = [sys.executable, "-I", "-S", "-c", "pass"]

# A child's peak memory starts from its parent's, so the parent is this small program and not the benchmark.
_LAUNCHER = """
import json, os, sys, time
for request in sys.stdin:
    argv, cwd, env, feed = json.loads(request)
    os.chdir(cwd)
    given, printed = os.pipe(), os.pipe()
    began = time.perf_counter()
    pid = os.posix_spawn(argv[0], argv, env, file_actions=[
        (os.POSIX_SPAWN_DUP2, given[0], 0), (os.POSIX_SPAWN_DUP2, printed[1], 1), (os.POSIX_SPAWN_DUP2, printed[1], 2)])
    os.write(given[1], feed.encode())
    for end in (*given, printed[1]):
        os.close(end)
    with open(printed[0], errors="replace") as output:
        text = output.read()
    _, status, usage = os.wait4(pid, 0)
    print(json.dumps([time.perf_counter() - began, usage.ru_maxrss / 1024, status, text[:20000]]), flush=True)
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    status: int
    output: str


@dataclass
class Figure:
    times: float  # a multiple of bare Python
    megabytes: float = 0


class Stopwatch:
    def __init__(self, repeats):
        self.repeats = repeats
        self.bare_seconds = []
        self._launcher = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _LAUNCHER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def close(self):
        self._launcher.communicate()

    def run(self, sample, argv, feed="", **variables):
        request = [list(map(str, argv)), str(sample.root), {**sample.env, **variables}, feed]
        print(json.dumps(request), file=self._launcher.stdin, flush=True)
        run = Run(*json.loads(self._launcher.stdout.readline()))
        assert run.status == 0, f"{argv} failed: {run.output}"
        return run

    def bare(self, sample):
        self.bare_seconds.append(self.run(sample, BARE_PYTHON).seconds)
        return self.bare_seconds[-1]

    def measure(self, sample, action, *, prepare=lambda: None, repeats=None):
        """The median of `action`, after one run that warms the caches. It returns a Run, or is timed here."""
        runs, bare = [], []
        for _ in range((repeats or self.repeats) + 1):
            prepare()
            bare.append(self.bare(sample))
            began = time.perf_counter()
            result = action()
            runs.append(result if isinstance(result, Run) else Run(time.perf_counter() - began, 0, 0, ""))
        # Each run against the bare Python just before it, since a shared machine's speed drifts.
        times = median(run.seconds / beside for run, beside in zip(runs[1:], bare[1:], strict=True))
        return Figure(times, max(run.megabytes for run in runs[1:]))
