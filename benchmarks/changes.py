"""What reading a change costs, by its size: `audit`, `done`, the reviewer's brief, and the task's page."""

import subprocess
from statistics import median

import onplan
from benchmarks import board, projects
from benchmarks.commands import ONPLAN
from benchmarks.timing import Figure

_CODE = "def price_{n}(amount):\n    return amount * {rate}\n"
_TEST = "from shop.part_{n} import price_{n}\n\n\ndef test_{n}():\n    assert price_{n}(0) == 0\n"
_NEW_TEST = "\n\ndef test_{n}_doubles():\n    assert price_{n}(2) == 4\n"
_VERDICT = """cat >/dev/null; echo '{"tasks": [{"id": "1", "verdict": "met", "reason": "It doubles."}]}'"""


def _write(root, modules, *, doubled):
    for folder in ("shop", "tests"):
        (root / folder).mkdir(exist_ok=True)
    for n in range(modules):
        (root / f"shop/part_{n}.py").write_text(_CODE.format(n=n, rate=1 + doubled))
        (root / f"tests/test_{n}.py").write_text((_TEST + _NEW_TEST * doubled).format(n=n))


def _changed_project(folder, modules):
    """Task 1 is under way, and has changed each module and its test. No suite runs, so only onplan is timed."""
    sample = projects.empty(folder)
    (sample.root / "task_plan.md").write_text("- [ ] Double the prices\n  **Check:** `true`\n")
    _write(sample.root, modules, doubled=False)
    subprocess.run(
        "git add -A && git -c gc.auto=0 commit -qm shop", shell=True, cwd=sample.root, env=sample.env, check=True
    )
    with onplan.Project(sample.root, env=sample.env) as project:
        proposal = onplan.propose(project, "task_plan.md", reviewer=onplan.ReviewerChoice(command=_VERDICT))
        onplan.approve(project, proposal.dropping([each.text for each in proposal.commands() if "pytest" in each.text]))
        onplan.start(project, "1")
    _write(sample.root, modules, doubled=True)
    return sample


def measure(watch, folder, files):
    sample = _changed_project(folder, files // 2)
    yield "onplan audit", watch.measure(sample, lambda: watch.run(sample, [ONPLAN, "audit"]))
    bare = median(watch.bare(sample) for _ in range(9))
    closing = watch.run(sample, [ONPLAN, "done", "1", "-m", "Doubled them."])
    yield "onplan done, with closing and review", Figure(closing.seconds / bare)
    yield "onplan report", watch.measure(sample, lambda: watch.run(sample, [ONPLAN, "report"]))
    yield "board: the task's diff", Figure(board.measure(sample, repeats=3)["task"] / 1000 / bare)
