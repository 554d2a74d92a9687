"""The evidence for a plan, gathered once for the board and the report."""
