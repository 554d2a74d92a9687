"""Approve a plan once; the coding agent carries it through. The library is described in docs/library.md."""

from __future__ import annotations

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.library import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Hooks import this package too, and must not pay for the whole library.
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        from importlib import import_module

        return getattr(import_module("onplan.library"), name)
