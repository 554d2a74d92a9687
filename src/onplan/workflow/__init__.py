"""The operations. Every way in (CLI, hooks, MCP, runner, board, library) calls these."""
