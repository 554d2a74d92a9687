"""Running an agent so that nothing it starts outlives it, or us."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from onplan.checks.process import kill_group

_OUTPUT_KEPT = 1 << 20
_LOG_BYTES = 200 << 20
_GRACE_SECONDS = 3
# Standard input is a pipe from us. When it closes, even because we were killed, the watcher asks the group to
# end, then ends it. Hosts start their shells in groups of their own; on Linux the inherited mark finds those.
_TETHER = """
exec 3<&0 <"$1"
mark=ONPLAN_LAUNCH=$2
(
  trap '' TERM PIPE
  read -r _ <&3
  kill -TERM 0
  for _ in 1 2 3 4 5 6 7 8 9 10; do kill -0 $$ || break; sleep 0.1; done
  for path in $(grep -lzxF "$mark" /proc/[0-9]*/environ); do path=${path#/proc/}; kill -KILL "${path%/*}"; done
  kill -KILL 0
) 2>/dev/null &
shift 2
export "$mark"
exec "$@" 3<&-
"""


@dataclass(frozen=True)
class Ended:
    how: Literal["exited", "timed_out", "interrupted"]
    status: int
    output: str  # the end of its standard output


def run_tethered(
    command: str | list[str],
    *,
    folder: Path,
    env: Mapping[str, str],
    feed: str,
    log: Path,
    deadline: float,
    stop: threading.Event,
) -> Ended:
    """`feed` is the file on its standard input. Both its outputs go to `log` as they come."""
    with log.open("ab", buffering=0) as errors:
        process = _start(command, folder, env, feed, errors)
    kept = bytearray()
    reader = threading.Thread(target=_copy, args=(process.stdout, log, kept), daemon=True)
    waiter = threading.Thread(target=process.wait, daemon=True)
    try:
        reader.start()
        waiter.start()
        while waiter.is_alive() and not stop.is_set() and time.monotonic() < deadline:
            waiter.join(0.05)
        exited = not waiter.is_alive()
    finally:
        if process.stdin:
            process.stdin.close()
            reader.join(_GRACE_SECONDS)  # the watcher holds the pipe until it has finished
        kill_group(process)
    status = process.wait()
    reader.join(0.5)
    return Ended(
        "exited" if exited else "interrupted" if stop.is_set() else "timed_out",
        status,
        bytes(kept).decode(errors="replace"),
    )


def _start(
    command: str | list[str], folder: Path, env: Mapping[str, str], feed: str, errors: IO[bytes]
) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        if isinstance(command, list):
            command = [shutil.which(command[0]) or command[0], *command[1:]]
        with open(feed, "rb") as source:
            return subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=folder,
                env=env,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=0,
            )
    words = [shutil.which("bash") or "sh", "-c", command] if isinstance(command, str) else command
    return subprocess.Popen(
        ["/bin/sh", "-c", _TETHER, "sh", feed, os.urandom(12).hex(), *words],
        cwd=folder,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        bufsize=0,
        start_new_session=True,
    )


def _copy(output: IO[bytes], log: Path, kept: bytearray) -> None:
    with output, log.open("ab", buffering=0) as file:
        while chunk := output.read(1 << 16):
            if file.tell() < _LOG_BYTES:
                file.write(chunk)
            kept += chunk
            del kept[:-_OUTPUT_KEPT]


def end_of(log: Path, size: int) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - size))
        return file.read().decode(errors="replace")
