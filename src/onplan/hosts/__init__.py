"""Agent hosts. Each has an adapter, which hooks import, and an installer, which they never do."""

# A new host is one adapter module, one installer module, and an entry here.
HOOKED_HOSTS = ("claude", "codex", "gemini", "copilot", "opencode", "pi", "cursor", "kiro", "openclaw")
HOSTS = (*HOOKED_HOSTS, "continue")
