"""Sizes past which onplan refuses at once. Each is far above real use."""

PLAN_BYTES = 10_000_000
TASKS = 20_000
DEPENDENCIES = 200_000
LINES = 300_000
LINE_CHARACTERS = 1_000_000
# These bound what a parser builds, and can be counted before it starts.
MARKUP = 500_000  # Markdown's emphasis, code, cell, quote and nested list marks
PUNCTUATION = 1_000_000  # JSON's and YAML's commas and opening brackets
NESTING = 64
NOTE_CHARACTERS = 100_000
PAYLOAD_BYTES = 32_000_000
MOST_RECORDED = 200  # files, tests or notes in one event of a task
