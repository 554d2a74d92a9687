"""The host Continue fires no hook and sets no variable, so only a command's parents show that its agent ran it."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

_MOST_ANCESTORS = 32
_RUNTIMES = ("node", "nodejs", "bun")


def is_under_continue() -> bool:
    """Always false on Windows, where listing processes would mean starting PowerShell."""
    if sys.platform == "win32":
        return False
    return any(map(_is_continue, _from_proc() if os.path.isdir("/proc/self") else _from_ps()))


def _is_continue(words: Sequence[str]) -> bool:
    """Its script is the link `cn`, or the file `cn.js` that the link leads to."""
    program, *names = [os.path.basename(each) for each in words if not each.startswith("-")] or [""]
    return program in _RUNTIMES and names[:1] in (["cn"], ["cn.js"])


def _from_proc() -> Iterator[list[str]]:
    pid = os.getppid()
    for _ in range(_MOST_ANCESTORS):
        try:
            with open(f"/proc/{pid}/cmdline", "rb") as words, open(f"/proc/{pid}/stat", "rb") as facts:
                yield os.fsdecode(words.read()).split("\0")
                pid = int(facts.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):  # the first process has no parent, and any may have just ended
            return


def _from_ps() -> Iterator[list[str]]:
    from onplan.system.process import ask

    listed = ask(["/bin/ps", "-Awwo", "pid=,ppid=,args="], env={}, timeout=5)
    rows = {row[0]: row[1:] for row in map(str.split, listed.output.splitlines() if listed else ()) if row[1:]}
    pid = str(os.getppid())
    while pid in rows:
        pid, *words = rows.pop(pid)
        yield words
