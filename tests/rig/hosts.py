"""How each real host is pointed at the scripted model, started, and told to use its tools."""

from tests.rig.packages import CACHE, NODE, PLATFORM, npm_modules, npm_package
from tests.rig.steps import Call

KEY = "dummy-key-for-the-scripted-model"


class Host:
    command = package = ""
    binary = None  # A glob under node_modules, for a host that is not a Node script.
    full_context = 99_000
    terminal_args = ()

    def __init__(self, rig):
        self.rig = rig

    def programs(self):
        """What to put on PATH, by name."""
        modules = npm_modules(self.package)
        if self.binary:
            return {self.command: next(modules.glob(self.binary))}
        return {self.command: modules / ".bin" / self.command, "node": npm_package(NODE) / "bin/node"}

    def raw(self, call):
        return call

    def absolute(self, path):
        return str(self.rig.project / path)


class Claude(Host):
    command, package = "claude", "@anthropic-ai/claude-code"
    binary = f"@anthropic-ai/claude-code-{PLATFORM}/claude"
    full_context = 990_000

    def configure(self, url):
        self.rig.env.update(ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY=KEY, DISABLE_AUTOUPDATER="1")
        self.rig.env.update(CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1")
        state = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.rig.project): {"hasTrustDialogAccepted": True}},
        }
        self.rig.write("~/.claude.json", state)

    def headless(self, prompt, resume):
        permissions = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
        return ["-p", prompt, *["--continue"] * resume, *permissions]

    def shell(self, command):
        return Call("Bash", {"command": command, "description": "Run a step"})

    def write(self, path, content):
        return Call("Write", {"file_path": self.absolute(path), "content": content})

    def subagent(self, prompt):
        return Call("Agent", {"description": "Help", "prompt": prompt, "subagent_type": "general-purpose"})


class Codex(Host):
    command, package = "codex", "@openai/codex"
    binary = f"@openai/codex-{PLATFORM}/vendor/*/bin/codex"
    full_context = 265_000
    terminal_args = ("--no-daemon",)
    # The rig's HOME is under /tmp, which the sandbox would otherwise let the agent write.
    CONFIG = """\
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects."{project}"]
trust_level = "trusted"
"""

    def configure(self, url):
        self.rig.env.update(SCRIPTED_KEY=KEY)
        self.rig.write("~/.codex/config.toml", self.CONFIG.format(url=url, project=self.rig.project))

    def headless(self, prompt, resume):
        return ["exec", *["resume", "--last"] * resume, "--dangerously-bypass-hook-trust", prompt]

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def write(self, path, content):
        lines = "".join(f"+{line}\n" for line in content.splitlines())
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch")

    def subagent(self, prompt):
        arguments = {"task_name": "helper", "message": prompt, "fork_turns": "none"}
        return Call("spawn_agent", arguments, "collaboration")


class Gemini(Host):
    command, package = "gemini", "@google/gemini-cli"
    full_context = 900_000
    terminal_args = ("--approval-mode", "yolo")

    def configure(self, url):
        self.rig.env.update(GEMINI_API_KEY=KEY, GOOGLE_GEMINI_BASE_URL=url, GEMINI_MODEL="gemini-2.5-flash")
        self.rig.env.update(GEMINI_CLI_TRUST_WORKSPACE="true")
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.rig.write("~/.gemini/settings.json", settings)

    def headless(self, prompt, resume):
        return [*self.terminal_args, *["--resume", "latest"] * resume, "-p", prompt]

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def write(self, path, content):
        return Call("write_file", {"file_path": path, "content": content})

    def subagent(self, prompt):
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})


class Copilot(Host):
    command, package = "copilot", "@github/copilot"
    binary = f"@github/copilot-{PLATFORM}/copilot"

    def configure(self, url):
        self.rig.env.update(
            COPILOT_ALLOW_ALL="true",  # It also trusts the folder.
            COPILOT_OFFLINE="true",
            COPILOT_AUTO_UPDATE="false",
            COPILOT_MODEL="mock",
            COPILOT_PROVIDER_BASE_URL=f"{url}/v1",
            COPILOT_PROVIDER_API_KEY=KEY,
            COPILOT_PROVIDER_MAX_PROMPT_TOKENS="100000",
            XDG_CACHE_HOME=str(CACHE / "unpacked"),  # It unpacks itself once for each cache.
        )

    def headless(self, prompt, resume):
        return [*["--continue"] * resume, "-p", prompt]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run a step"})

    def write(self, path, content):
        return Call("create", {"path": self.absolute(path), "file_text": content})

    def subagent(self, prompt):
        kind = {"agent_type": "general-purpose", "mode": "sync"}
        return Call("task", {"name": "helper", "description": "Help", "prompt": prompt, **kind})


class OldPi(Host):
    command, package = "pi", "@mariozechner/pi-coding-agent"

    def configure(self, url):
        self.rig.env.update(PI_OFFLINE="1", PI_SKIP_VERSION_CHECK="1", PI_TELEMETRY="0")
        self.rig.write("~/.pi/agent/models.json", {"providers": {"mock": _chat_provider(url)}})
        settings = {"defaultProvider": "mock", "defaultModel": "mock", "compaction": {"keepRecentTokens": 200}}
        self.rig.write("~/.pi/agent/settings.json", settings)

    def headless(self, prompt, resume):
        return [*self.terminal_args, *["--continue"] * resume, "-p", prompt]

    def shell(self, command):
        return Call("bash", {"command": command})

    def write(self, path, content):
        return Call("write", {"path": path, "content": content})


class Pi(OldPi):
    package = "@earendil-works/pi-coding-agent"
    terminal_args = ("--approve",)


class OpenCode(Host):
    command, package = "opencode", "opencode-ai"
    binary = f"opencode-{PLATFORM}/bin/opencode"

    def configure(self, url):
        for feature in ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH", "SHARE"):
            self.rig.env[f"OPENCODE_DISABLE_{feature}"] = "true"
        self.rig.env.update(npm_config_offline="true")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
            "models": {"mock": {"limit": {"context": 100_000, "output": 4000}}},
        }
        settings = {"model": "mock/mock", "enabled_providers": ["mock"], "provider": {"mock": provider}}
        self.rig.write("~/.config/opencode/opencode.json", settings)

    def headless(self, prompt, resume):
        return ["run", *["--continue"] * resume, prompt]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run a step"})

    def write(self, path, content):
        return Call("write", {"filePath": self.absolute(path), "content": content})

    def subagent(self, prompt):
        return Call("task", {"description": "Help", "prompt": prompt, "subagent_type": "general"})


class OpenClaw(Host):
    command = package = "openclaw"

    def configure(self, url):
        self.rig.env.update(OPENCLAW_NO_AUTO_UPDATE="1", OPENCLAW_DISABLE_BONJOUR="1")
        self.rig.env.update(NODE_COMPILE_CACHE=str(CACHE / "compiled"))
        agent = {"workspace": str(self.rig.project), "skipBootstrap": True, "model": {"primary": "mock/mock"}}
        settings = {
            "update": {"checkOnStart": False},
            "models": {"providers": {"mock": _chat_provider(url)}},
            "agents": {"defaults": agent},
        }
        self.rig.write("~/.openclaw/openclaw.json", settings)

    def headless(self, prompt, resume):
        """The agent has one session, which every run continues."""
        return ["agent", "--local", "--agent", "main", "--message", prompt]

    def shell(self, command):
        return Call("exec", {"command": command})

    write = OldPi.write


class Continue(Host):
    command, package = "cn", "@continuedev/cli"

    def configure(self, url):
        self.rig.env.update(CONTINUE_METRICS_ENABLED="0", CONTINUE_CLI_ENABLE_TELEMETRY="0")
        self.rig.env.update(CONTINUE_CLI_AUTO_UPDATED="1")
        model = {"name": "mock", "provider": "openai", "model": "mock", "capabilities": ["tool_use"]}
        model |= {"apiBase": f"{url}/v1", "apiKey": KEY}
        settings = {"name": "mock", "version": "1.0.0", "schema": "v1", "models": [model]}
        self.rig.write("~/.continue/config.yaml", settings)

    def headless(self, prompt, resume):
        return ["--auto", *["--resume"] * resume, "-p", prompt]

    def shell(self, command):
        return Call("Bash", {"command": command})


def _chat_provider(url):
    models = [{"id": "mock", "name": "mock", "contextWindow": 100_000}]
    return {"api": "openai-completions", "baseUrl": f"{url}/v1", "apiKey": KEY, "models": models}


HOSTS = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "copilot": Copilot,
    "pi": Pi,
    "pi-0.73": OldPi,
    "opencode": OpenCode,
    "openclaw": OpenClaw,
    "continue": Continue,
}
