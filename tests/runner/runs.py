"""Plans, shell-script agents and questions about the branch, for the runner's tests."""

import json
import time
from pathlib import Path

from tests.support import Scratch

BRANCH = "onplan/task_plan"
# It appends, so a task that landed twice shows.
WORK = 'echo ok >> "out/$ONPLAN_TASK.txt"; echo "Wrote part $ONPLAN_TASK."'
ANY_ORDER = ["**DependsOn:** none"]


class Runs(Scratch):
    """A repository with no git identity. Agents leave their traces in `$TRACE`, outside it."""

    def __init__(self, folder, **options):
        super().__init__(folder, **options)
        self.trace = Path(folder).resolve() / "trace"
        self.trace.mkdir(exist_ok=True)
        self.env["TRACE"] = str(self.trace)
        (self.home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")

    def commit(self):
        self.sh("git add -A && git -c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m work")
        return self

    def parallel(self, tasks, fields=None, **options):
        return self.plan(tasks, fields=dict.fromkeys(range(1, tasks + 1), ANY_ORDER) | (fields or {}), **options)

    def agent(self, script):
        """The arguments for an agent that first saves its brief."""
        return ["--agent-cmd", f'cat > "$TRACE/brief-$ONPLAN_TASK-$ONPLAN_ATTEMPT"; {script}']

    def go(self, script=WORK, *arguments, **options):
        return self.run("run", *self.agent(script), *arguments, **options)

    def launches(self):
        return sorted(path.name.removeprefix("brief-") for path in self.trace.glob("brief-*"))

    def brief(self, task, attempt=1):
        return (self.trace / f"brief-{task}-{attempt}").read_text()

    def on_branch(self, path):
        return self.sh(f"git show '{BRANCH}:{path}'")

    def landed(self):
        """The tasks of the branch's commits, oldest first."""
        return self.sh(f"git log --reverse '--format=%(trailers:key=Onplan-Task,valueonly)' {BRANCH}").split()

    def events(self, kind):
        with self.project() as project:
            return list(project.ledger.events(kinds=[kind]))

    def outcomes(self, task):
        return [event.data["outcome"] for event in self.events("attempted") if event.task == str(task)]

    def receipts(self):
        return [json.loads(path.read_text()) for path in (self.root / ".onplan/receipts").iterdir()]

    def survivors(self):
        return survivors(self.root)

    def wait_for(self, *names):
        until(lambda: all((self.trace / name).exists() for name in names))


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def awaiting(name):
    """A line of shell that waits for a file in `$TRACE`."""
    return f'until [ -e "$TRACE/{name}" ]; do sleep 0.05; done'


def survivors(root):
    """The processes whose working directory is in one of the project's worktrees."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link.parent.name] * str(link.readlink()).startswith(f"{root}/.onplan/")
        except OSError:
            continue
    return found
