"""Agent hosts. Each has an adapter, which hooks import, and an installer, which they never do."""

# A new host is one adapter module, one installer module, and an entry here.
HOSTS = ("claude",)
