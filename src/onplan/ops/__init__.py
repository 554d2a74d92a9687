"""The operations, one module to a command. Every way in (CLI, hooks, MCP, runner, board, library) calls these."""
