"""Each host as its recordings show it: payloads go to what `install` wrote, and the answer is read as that
host reads it. Cursor's and Kiro's payloads are written from their documentation."""

import itertools
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import ClassVar

HERE = Path(__file__).parent
_SESSION_KEYS = re.compile(r'("(?:session_id|sessionId|sessionID)": *)"[^"]+"')
_clock = itertools.count(1)


def pick(value, *keys):
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value or ""


class Speaker:
    """`start` and `prompt` return what reaches the model, `shell` and `edit` a denial, and `stop` a hold."""

    name = hooks_file = ""
    session_variable = "UNUSED"  # what tells the agent's shell its session
    shell_variables: ClassVar = {}
    recordings = ()  # of start, prompt, shell, edit and stop
    arguments_key, path_key = "tool_input", "file_path"

    def __init__(self, scratch, session="s1"):
        self.scratch, self.session = scratch, session

    def recorded(self, name, **changes):
        text = (HERE / "payloads" / self.name / f"{name}.json").read_text()
        text = _SESSION_KEYS.sub(rf'\1"{self.session}"', text).replace("/home/dev/app", str(self.scratch.root))
        payload = json.loads(text) | changes
        return payload | {"timestamp": next(_clock)} if "timestamp" in payload else payload

    def run(self, command):
        """A command of the agent's: first the hook, then the shell."""
        assert not self.shell(command)
        return self.scratch.sh(command, **{self.session_variable: self.session}, **self.shell_variables)

    def start(self):
        return self.context(self.send(0))

    def prompt(self, text):
        return self.context(self.send(1, prompt=text))

    def shell(self, command):
        return self.denial(self.send(2, **{self.arguments_key: {"command": command}}))

    def edit(self, path):
        return self.denial(self.send(3, **{self.arguments_key: {self.path_key: path}}))

    def stop(self):
        answer = self.send(4)
        return answer["reason"] if answer.get("decision") in ("block", "deny") else ""

    def send(self, index, **changes):
        payload = self.recorded(self.recordings[index], **changes)
        return self.fire(self.recordings[index].partition("-")[0], payload)

    def commands(self, event, subject=None):
        groups = json.loads(self.scratch.read(self.hooks_file))["hooks"][event]
        fitting = [each for each in groups if subject is None or re.fullmatch(each.get("matcher", ".*"), subject)]
        return [hook.get("bash") or hook["command"] for each in fitting for hook in each.get("hooks", [each])]

    def spawn(self, command, text, **variables):
        env = self.scratch.env | variables
        return subprocess.run(
            command, shell=True, input=text, env=env, cwd=self.scratch.root, capture_output=True, text=True
        )

    def fire(self, event, payload, **variables):
        (command,) = self.commands(
            event, payload.get("tool_name") or payload.get("toolName") or payload.get("trigger", "")
        )
        fired = self.spawn(command, json.dumps(payload), **variables)
        assert (fired.returncode, fired.stderr) == (0, "")
        return json.loads((fired.stdout or "{}").splitlines()[-1])

    def context(self, answer):
        return pick(answer, "hookSpecificOutput", "additionalContext")

    def denial(self, answer):
        specific = answer.get("hookSpecificOutput", answer)
        assert specific.get("permissionDecision", "deny") == "deny"
        return pick(specific, "permissionDecisionReason")


class Claude(Speaker):
    name, hooks_file, session_variable = "claude", ".claude/settings.json", "CLAUDE_CODE_SESSION_ID"
    recordings = ("SessionStart-resume", "UserPromptSubmit-typed", "PreToolUse-bash", "PreToolUse-write", "Stop-first")


class Codex(Speaker):
    name, hooks_file, session_variable = "codex", ".codex/hooks.json", "CODEX_SESSION_ID"
    recordings = (*Claude.recordings[:3], "PreToolUse-apply_patch", "Stop-first")

    def edit(self, path):
        patch = f"*** Begin Patch\n*** Add File: a.txt\n+a\n*** Update File: {path}\n+b\n*** End Patch"
        return self.denial(self.send(3, tool_input={"command": patch}))


class Gemini(Speaker):
    name, hooks_file = "gemini", ".gemini/settings.json"
    shell_variables: ClassVar = {"GEMINI_CLI": "1"}
    recordings = (
        "SessionStart-startup",
        "BeforeAgent-headless",
        "BeforeTool-shell",
        "BeforeTool-write",
        "AfterAgent-first",
    )

    def prompt(self, text):
        return super().prompt(f"<hook_context>[onplan] An earlier line.</hook_context>\n\n{text}")

    def denial(self, answer):
        return answer["reason"] if answer.get("decision") == "deny" else ""


class Copilot(Speaker):
    name, hooks_file, session_variable = "copilot", ".github/hooks/onplan.json", "COPILOT_AGENT_SESSION_ID"
    recordings = (
        "sessionStart-new",
        "userPromptSubmitted-prompt",
        "preToolUse-bash",
        "preToolUse-create",
        "agentStop-first",
    )
    arguments_key, path_key = "toolArgs", "path"

    def context(self, answer):
        return pick(answer, "additionalContext")

    def denial(self, answer):
        return "" if answer == {"permissionDecision": "allow"} else super().denial(answer)


class Cursor(Speaker):
    name, hooks_file = "cursor", ".cursor/hooks.json"
    shell_variables: ClassVar = {"CURSOR_AGENT": "1"}
    recordings = ("sessionStart", "beforeSubmitPrompt", "preToolUse-Shell", "preToolUse-Write", "stop")

    def recorded(self, name, **changes):
        event, _, tool = name.partition("-")
        payload = {"conversation_id": self.session, "generation_id": f"g{next(_clock)}", "hook_event_name": event}
        payload |= {"workspace_roots": [str(self.scratch.root)], "cursor_version": "3", "status": "completed"}
        return payload | ({"tool_name": tool} if tool else {}) | changes

    def context(self, answer):
        return pick(answer, "additional_context")

    def denial(self, answer):
        assert answer.get("permission", "deny") == "deny"
        return pick(answer, "agent_message")

    def stop(self, **changes):
        return pick(self.send(4, **changes), "followup_message")


class Kiro(Speaker):
    name, hooks_file, path_key = "kiro", ".kiro/hooks/onplan.json", "path"
    recordings = ("SessionStart", "UserPromptSubmit", "PreToolUse-execute_bash", "PreToolUse-fs_write", "Stop")

    def commands(self, event, subject=None):
        hooks = [each for each in json.loads(self.scratch.read(self.hooks_file))["hooks"] if each["trigger"] == event]
        fitting = [each for each in hooks if subject is None or re.fullmatch(each.get("matcher", ".*"), subject)]
        return [each["action"]["command"] for each in fitting]

    def send(self, index, **changes):
        event, _, tool = self.recordings[index].partition("-")
        payload = {"hook_event_name": event, "cwd": str(self.scratch.root), "session_id": self.session}
        (command,) = self.commands(event, tool)
        return self.spawn(command, json.dumps(payload | ({"tool_name": tool} if tool else {}) | changes))

    def context(self, fired):
        assert fired.returncode == 0
        return fired.stdout

    def denial(self, fired):
        assert fired.returncode == (2 if fired.stderr else 0)
        return fired.stderr

    def stop(self):
        return pick(json.loads(self.context(self.send(4)) or "{}"), "reason")


class Shim(Speaker):
    """A host that loads JavaScript."""

    session_variable = "ONPLAN_SESSION"

    def play(self, keys, *calls):
        """The texts under `keys` in all that the shim gave the host."""
        request = json.dumps({"path": str(self.scratch.root / self.hooks_file), "calls": calls})
        played = self.spawn(f"'{shutil.which('node')}' '{HERE}/play_shim.mjs'", request)
        assert played.returncode == 0, played.stderr
        found = []
        json.loads(played.stdout, object_hook=lambda each: found.extend(each.get(key) for key in keys))
        return "\n".join(text for text in found if isinstance(text, str) and text.startswith("[onplan]"))

    def call(self, name, side="event", **changes):
        payload = self.recorded(name)
        return name.partition("-")[0], payload | {side: payload[side] | changes}


class Pi(Shim):
    name, hooks_file, session_variable = "pi", ".pi/extensions/onplan.js", "PI_SESSION_ID"

    def start(self):
        return self.play(["content"], self.call("session_start-startup"))

    def prompt(self, text):
        _, payload = self.call("session_start-startup", type="input", text=text, source="interactive")
        return self.play(["content"], ("input", payload))

    def shell(self, command):
        return self.play(["reason"], self.call("tool_call-bash", input={"command": command}))

    def edit(self, path):
        return self.play(["reason"], self.call("tool_call-write", input={"path": path}))

    def stop(self):
        return self.play(["content"], self.call("agent_before_settle-first"))


class OldPi(Pi):
    def stop(self):
        return self.play(["content"], self.call("turn_end-v0.73-final"))


class OpenCode(Shim):
    name, hooks_file = "opencode", ".opencode/plugins/onplan.js"

    def start(self):
        return self.play(["text"], self.call("chat.message-prompt", "output", parts=[]))

    def prompt(self, text):
        return self.play(["text"], self.call("chat.message-prompt", "output", parts=[{"text": f'"{text}"'}]))

    def shell(self, command):
        return self.play(["thrown"], self.call("tool.execute.before-bash", "output", args={"command": command}))

    def edit(self, path):
        return self.play(["thrown"], self.call("tool.execute.before-write", "output", args={"filePath": path}))

    def stop(self):
        name, ended = self.call("experimental.text.complete-final", "output")
        answer = {"info": {"id": ended["input"]["messageID"], "sessionID": self.session}, "parts": []}
        request = {"input": {}, "output": {"messages": [answer]}}
        return self.play(["text"], (name, ended), ("experimental.chat.messages.transform", request)) or self.idle()

    def idle(self):
        info = {"role": "assistant", "sessionID": self.session, "finish": "stop"}
        events = [{"type": "message.updated", "properties": {"info": info}}, self.recorded("session.idle-main")]
        calls = [("event", {"input": {"event": event}}) for event in events]
        return self.play(["text"], self.call("tool.execute.before-bash", "output"), *calls)


class OpenClaw(Shim):
    name, hooks_file = "openclaw", "../home/.openclaw/extensions/onplan/index.js"
    _CONTEXT = ("prependContext", "appendSystemContext")

    def start(self):
        return self.play(self._CONTEXT, self.call("before_prompt_build-prompt", "ctx", trigger="heartbeat"))

    def prompt(self, text):
        return self.play(self._CONTEXT, self.call("before_prompt_build-prompt", prompt=text))

    def shell(self, command):
        return self.play(["blockReason"], self.call("before_tool_call-exec", params={"command": command}))

    def edit(self, path):
        return self.play(["blockReason"], self.call("before_tool_call-write", params={"path": path}))

    def stop(self):
        return self.play(["reason"], self.call("before_agent_finalize-after-write"))


WITH_COMMANDS = (Claude, Codex, Gemini, Copilot, Cursor, Kiro)
SPEAKERS = (*WITH_COMMANDS, Pi, OldPi, OpenCode, OpenClaw)


def installed(speaker, scratch):
    scratch.run("install", "--host", speaker.name)
    return speaker(scratch)
