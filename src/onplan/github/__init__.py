"""GitHub: its address, its REST and GraphQL calls, and the text of the Plan issue."""
