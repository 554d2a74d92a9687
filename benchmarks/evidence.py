"""What evidence costs ten tasks that each add a module and its test: runs of the suite, and time."""

import subprocess
import time

from benchmarks import projects
from benchmarks.commands import ONPLAN

TASKS = 10
# One test stands for the bulk of the suite: it notes each run that reaches it, and takes the suite's time.
_BULK = """import os, time

def test_bulk():
    with open(os.environ["HOME"] + "/runs", "a") as runs:
        assert runs.write("x")
    time.sleep({seconds})
"""


def measure(folder, suite_seconds, files=0):
    """Whole runs begun, verified tasks, and seconds: of one run of the suite, and of all `start` and `done`."""
    sample = projects.empty(folder)
    plan = "".join(f"- [ ] Add the fee for zone {n}\n" for n in range(TASKS))
    _write(sample, {"plan.md": plan, "pytest.ini": "[pytest]\npythonpath = .\ntestpaths = tests\n"})
    _write(sample, {"tests/test_bulk.py": _BULK.format(seconds=suite_seconds)})
    _write(sample, {f"data/d{n // 100}/f{n}.txt": f"{n}\n" for n in range(files)})
    _run(sample, "sh", "-c", "git add -A && git -c gc.auto=0 commit -qm start && sleep 2 && git status -s")
    suite = _run(sample, "python", "-m", "pytest", "-q")[0]
    (runs := sample.root.parent / "home/runs").unlink()
    _run(sample, ONPLAN, "approve", "plan.md", "--yes")
    waited = verified = 0
    for n in range(TASKS):
        waited += _run(sample, ONPLAN, "start")[0]
        test = f"from zone{n} import fee\n\ndef test_fee():\n    assert fee(3) == {3 * n}\n"
        _write(sample, {f"zone{n}.py": f"def fee(kilos):\n    return kilos * {n}\n", f"tests/test_zone{n}.py": test})
        seconds, said = _run(sample, ONPLAN, "done", "-m", "Added it.")
        waited, verified = waited + seconds, verified + ("done, verified" in said)
    return len(runs.read_text()), verified, suite, waited


def _write(sample, files):
    for name, text in files.items():
        (path := sample.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def _run(sample, *command):
    began = time.perf_counter()
    said = subprocess.check_output(command, cwd=sample.root, env=sample.env, text=True)
    return time.perf_counter() - began, said
