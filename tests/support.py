"""A scratch git project with a HOME of its own, driven through the real command and the real hooks."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import onplan
from onplan.hosts.installers.claude import hooks

BIN = Path(sys.executable).parent
GOAL = "Ship the blue kettle release."


def phase_plan(tasks=3, fields=None, top="**Protect:** `checks/**`"):
    """Task N is to write `ok` to out/N.txt. `fields` maps a task's number to extra field lines."""
    text = f"# Task Plan: kettle\n\n{top}\n\n## Goal\n{GOAL}\n\n## Phases\n\n"
    for n in range(1, tasks + 1):
        extra = "".join(f"- {each}\n" for each in (fields or {}).get(n, ()))
        text += f"### Phase {n}: Make part {n}\n- [ ] write out/{n}.txt\n- **Status:** pending\n"
        text += f"- **Check:** `sh checks/{n}.sh`\n{extra}\n"
    return text


def plan_files(tasks=3, **options):
    checks = {f"checks/{n}.sh": f"grep -qx ok out/{n}.txt\n" for n in range(1, tasks + 1)}
    return {"task_plan.md": phase_plan(tasks, **options), "out/.keep": "", "src/app.py": "a = 1\n", **checks}


class Scratch:
    """With no `session`, a command runs as a person would run it. Keyword arguments are variables."""

    def __init__(self, folder, name="app", git=True):
        self.root, self.home = Path(folder).resolve() / name, Path(folder).resolve() / "home"
        self.root.mkdir(parents=True)
        self.home.mkdir(exist_ok=True)
        (self.home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
        path = os.pathsep.join([str(BIN), "/usr/local/bin", "/usr/bin", "/bin"])
        self.env = {"HOME": str(self.home), "PATH": path, "LANG": "C.UTF-8", "ONPLAN_DEBUG": "1"}
        self.env["ONPLAN_REVIEWER"] = "off"
        if git:
            self.sh("git init -q -b main")

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.root / name).read_text()

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new)})

    def commit(self):
        self.sh("git add -A && git commit -q --allow-empty -m work")
        return self

    def plan(self, tasks=3, *, approve=True, **options):
        """Commits a plan from `plan_files`, and approves it."""
        self.write(plan_files(tasks, **options)).commit()
        if approve:
            self.run("approve", "task_plan.md", "--yes")
        return self

    def spawn(self, *arguments, session=None, cwd=None, **variables):
        return subprocess.Popen(
            [BIN / "onplan", *map(str, arguments)],
            cwd=self.root / (cwd or ""),
            env=self.environment(session, **variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *arguments, status=0, **options):
        """Runs `onplan ARGUMENTS`, asserts its exit status, and returns all that it printed."""
        process = self.spawn(*arguments, **options)
        printed, _ = process.communicate(timeout=120)
        assert process.returncode == status, printed
        assert "Traceback" not in printed, printed
        return printed

    def sh(self, command, session=None, **variables):
        env = self.environment(session, **variables)
        result = subprocess.run(command, shell=True, cwd=self.root, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def environment(self, session=None, **variables):
        agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session} if session else {}
        return {**self.env, **agent, **variables}

    def status(self, *arguments, **options):
        return json.loads(self.run("status", *arguments, "--json", **options))

    def states(self, *arguments, **options):
        return [task["state"] for task in self.status(*arguments, **options)["tasks"]]

    def log(self, kind=None):
        return [each for each in json.loads(self.run("log", "--json")) if kind in (None, each["kind"])]

    def work(self, *tasks):
        self.write({f"out/{n}.txt": "ok\n" for n in tasks})

    def finish(self, *tasks, **options):
        for n in tasks:
            self.work(n)
            self.run("done", n, "-m", f"Wrote part {n}.", **options)

    def prove(self, *tasks, **options):
        """As `finish`, but each task is started first, so that its check is seen to fail without the work."""
        for n in tasks:
            self.run("start", n, **options)
            self.finish(n, **options)

    def change(self, name="work.txt"):
        """Some work, for a task whose check does not care what."""
        with (self.root / name).open("a") as file:
            file.write("more\n")
        return self

    def evidence(self, *arguments, **options):
        return [task["evidence"] for task in self.status(*arguments, **options)["tasks"]]

    def project(self, session=None, **variables):
        """The library's view, for a `with` block."""
        return onplan.Project(self.root, env=self.environment(session, **variables))

    def hook(self, event, session="s1", env=None, **fields):
        """Fires Claude Code's hooks for one event, as `install` registers them, and returns their JSON."""
        payload = {"session_id": session, "cwd": str(self.root), "hook_event_name": event, **fields}
        subject = fields.get("tool_name") or fields.get("reason") or ""
        variables = self.environment(session, CLAUDE_PROJECT_DIR=str(self.root), **(env or {}))
        printed = ""
        for group in hooks()[event]:
            if re.fullmatch(group.get("matcher", ".*"), subject):
                command = group["hooks"][0]["command"]
                fired = subprocess.run(
                    command, shell=True, input=json.dumps(payload), env=variables, cwd=self.root,
                    capture_output=True, text=True, timeout=60,
                )  # fmt: skip
                assert (fired.returncode, fired.stderr) == (0, "")
                printed += fired.stdout
        return json.loads(printed or "{}")

    def stop(self, session="s1", **fields):
        """The reason for a hold, or nothing."""
        return self.hook("Stop", session, **fields).get("reason", "")

    def prompt(self, text, session="s1", **fields):
        return context(self.hook("UserPromptSubmit", session, prompt=text, **fields))

    def before(self, tool, session="s1", agent=None, **given):
        """The reason for a denial, or nothing."""
        more = {"agent_id": agent} if agent else {}
        reply = self.hook("PreToolUse", session, tool_name=tool, tool_input=given, **more)
        specific = reply.get("hookSpecificOutput", {})
        assert specific.get("permissionDecision", "deny") == "deny"
        return specific.get("permissionDecisionReason", "")

    def agent_sh(self, command, session="s1", agent=None):
        """A shell command as the host runs it: the hook first."""
        assert not self.before("Bash", session, agent, command=command)
        return self.sh(command, session)


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")
