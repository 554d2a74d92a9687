"""How long the board takes to answer, over HTTP from a real `onplan board`: python -m benchmarks.board"""

import re
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from benchmarks.projects import build

SIZES = [(tasks, events) for tasks in (10, 1_000, 10_000) for events in (0, 100_000)]
PAGES = {"overview": "/", "plan": "/plans/task_plan", "task": "/plans/task_plan/task?id=1"}


@contextmanager
def serving(sample):
    """Yields the address of a board for the sample project."""
    command = ["onplan", "board", "--port", "0"]
    with subprocess.Popen(command, cwd=sample.root, env=sample.env, stdout=subprocess.PIPE, text=True) as board:
        try:
            yield urlsplit(re.search(r"http\S+", board.stdout.readline())[0])
        finally:
            board.terminate()


def fetch(address, path, version=""):
    """The milliseconds that the whole answer took, and its version."""
    connection, began = HTTPConnection(address.netloc), time.perf_counter()
    connection.request("GET", address.path.rstrip("/") + path, headers={"If-None-Match": version})
    response = connection.getresponse()
    response.read()
    elapsed = (time.perf_counter() - began) * 1000
    connection.close()
    if response.status not in (200, 304):
        raise RuntimeError(f"{path} answered {response.status}")
    return elapsed, response.headers["ETag"]


def measure(sample, repeats=9):
    """Milliseconds: the first page after start, each page's median, and a poll that finds nothing new."""
    with serving(sample) as address:
        times = {"first": fetch(address, "/")[0]}
        for name, path in PAGES.items():
            times[name] = statistics.median(fetch(address, path)[0] for _ in range(repeats))
        version = fetch(address, "/")[1]
        times["poll"] = statistics.median(fetch(address, "/", version)[0] for _ in range(repeats))
    return times


def main():
    columns = ["first", *PAGES, "poll"]
    print(f"| Tasks | Events | {' | '.join(f'{name} (ms)' for name in columns)} |")
    print("|---:" * (len(columns) + 2) + "|")
    for tasks, events in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            times = measure(build(folder, tasks, events))
        print(f"| {tasks:,} | {events:,} | {' | '.join(f'{times[name]:.0f}' for name in columns)} |", flush=True)


if __name__ == "__main__":
    main()
