"""Ctrl-C, a closed terminal and `kill`: noted at once, and acted on where that is safe."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class Interrupts:
    def __init__(self) -> None:
        self.seen = False
        self.is_by_keyboard = False
        self._immediate = False
        signal.signal(signal.SIGINT, self._note)
        for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            if signal.getsignal(number) == signal.SIG_DFL:  # `nohup` has its way
                signal.signal(number, self._note)

    def _note(self, number: int, *_: object) -> None:
        self.seen, self.is_by_keyboard = True, number == signal.SIGINT
        if self._immediate:
            self._immediate = False
            raise KeyboardInterrupt

    @contextmanager
    def immediate(self) -> Iterator[None]:
        """Around what may take long, such as a check."""
        self._immediate = True
        try:
            if self.seen:
                raise KeyboardInterrupt
            yield
        finally:
            self._immediate = False
