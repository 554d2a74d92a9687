"""Plans, shell-script agents and questions about the branch, for the runner's tests."""

import json
import shlex
import time
from pathlib import Path

from tests.support import Scratch

BRANCH = "onplan/task_plan"
# It appends, so a task that landed twice shows.
WORK = 'echo ok >> "out/$ONPLAN_TASK.txt"; echo "Wrote part $ONPLAN_TASK."'
GIT = "git -c user.name=dev -c user.email=dev@example.com"
ANY_ORDER = ["**DependsOn:** none"]


class Runs(Scratch):
    """A repository with no git identity. Agents leave their traces in `$TRACE`, outside it."""

    def __init__(self, folder, **options):
        settings = Path(folder, "home/.gitconfig")
        earlier = settings.read_text() if settings.exists() else ""  # a clone shares them
        super().__init__(folder, **options)
        self.trace = Path(folder).resolve() / "trace"
        self.trace.mkdir(exist_ok=True)
        self.env["TRACE"] = str(self.trace)
        settings.write_text(earlier or '[user]\nuseConfigOnly = true\n[protocol "file"]\nallow = always\n')

    def commit(self):
        self.sh(f"git add -A && {GIT} commit -q --allow-empty -m work")
        return self

    def parallel(self, tasks, fields=None, **options):
        return self.plan(tasks, fields=dict.fromkeys(range(1, tasks + 1), ANY_ORDER) | (fields or {}), **options)

    def agent(self, script):
        """The arguments for an agent that first saves its brief."""
        return ["--agent-cmd", f'cat > "$TRACE/brief-$ONPLAN_TASK-$ONPLAN_ATTEMPT"; {script}']

    def go(self, script=WORK, *arguments, **options):
        return self.run("run", *self.agent(script), *arguments, **options)

    def stand_in(self, host, script):
        """Puts a shell script on PATH under a host's name."""
        (folder := self.home / "bin").mkdir(exist_ok=True)
        (folder / host).write_text(f'#!/bin/bash\ncat > "$TRACE/brief-$ONPLAN_TASK-$ONPLAN_ATTEMPT"\n{script}\n')
        (folder / host).chmod(0o755)
        self.env["PATH"] = f"{folder}:{self.env['PATH']}"
        return self

    def kept(self):
        """By its path in the worktree, the content of each file that no commit holds."""
        attempts = (self.root / ".onplan/kept").glob("*/*")
        files = ((each, file) for each in attempts for file in each.rglob("*") if file.is_file())
        return {str(file.relative_to(each)): file.read_text(errors="replace") for each, file in files}

    def files_landed(self):
        return self.sh(f"git diff --name-only HEAD {BRANCH}").split()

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


def claude_says(text="Done.", **more):
    """A line of shell that ends as Claude Code does."""
    return f"echo {shlex.quote(json.dumps({'type': 'result', 'result': text, **more}))}; exit {int('is_error' in more)}"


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
