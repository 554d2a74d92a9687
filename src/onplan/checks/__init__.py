"""Evidence from the outside world: commands, git and the protected files."""
