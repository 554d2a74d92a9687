"""Keeping a plan and its GitHub issue in step. Hooks import none of this: they go through `sync`."""
