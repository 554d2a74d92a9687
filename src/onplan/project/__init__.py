"""Finding a plan, its file, and who works on it."""
