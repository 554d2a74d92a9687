"""Sizes past which onplan refuses at once. Each is far above real use."""

PLAN_BYTES = 10_000_000
TASKS = 20_000
NESTING = 64
NOTE_CHARACTERS = 100_000
PAYLOAD_BYTES = 32_000_000
