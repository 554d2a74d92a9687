"""The operating system: one each of process, git and lock."""
