"""Keeping a plan and its GitHub issue in step. Of this, hooks import only `sync`."""
