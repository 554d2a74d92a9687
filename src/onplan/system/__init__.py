"""The operating system: child processes, git, locks, and hosts that are started with nobody at them."""
