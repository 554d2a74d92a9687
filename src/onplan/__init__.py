"""Approve a plan once; the coding agent carries it through."""

__version__ = "0.1.0"
