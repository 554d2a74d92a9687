"""The one supervisor of child processes. Nothing that a child starts outlives it, or us."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import IO, Literal

LOG_BYTES = 100 << 20
_GRACE_SECONDS = 3
_POLL_SECONDS = 0.05

# Standard input is a pipe from us. When it closes, even because we were killed, the watcher asks the group to
# end, then ends it. Hosts start their shells in groups of their own; on Linux the inherited mark finds those.
_TETHER = """
exec 3<&0 <"$1"
mark=$2
(
  trap '' TERM PIPE
  read -r _ <&3
  kill -TERM 0
  for _ in 1 2 3 4 5 6 7 8 9 10; do kill -0 $$ || break; sleep 0.1; done
  [ "$mark" ] && for path in $(grep -lzxF "ONPLAN_LAUNCH=$mark" /proc/[0-9]*/environ); do
    path=${path#/proc/}; kill -KILL "${path%/*}"
  done
  kill -KILL 0
) 2>/dev/null &
shift 2
[ "$mark" ] && export ONPLAN_LAUNCH="$mark"
exec "$@" 3<&-
"""


class Ended(Record):
    how: Literal["exited", "timed_out", "interrupted"]
    status: int
    seconds: float
    output: str  # only the last part, if it is long


class Answer(Record):
    status: int
    output: str
    errors: str


def supervise(
    command: str | Sequence[str],
    *,
    folder: str | os.PathLike[str],
    env: Mapping[str, str],
    timeout: float,
    log: str | os.PathLike[str] = os.devnull,
    feed: str = os.devnull,
    keep: int = 1 << 20,
    is_agent: bool = False,
    stop: threading.Event | None = None,
    show: Callable[[bytes], None] | None = None,
) -> Ended:
    """Runs a shell script, or a program with its arguments, until it ends, time runs out or `stop` is set.

    `feed` is the file on its standard input. All that it prints is added to `log`, and the last `keep` bytes
    are returned. An agent's answer is its standard output alone, and what it starts is followed out of its group.
    """
    began, kept = time.monotonic(), bytearray()
    with open(log, "ab", buffering=0) as errors:
        process = _start(command, folder, env, feed, errors if is_agent else subprocess.STDOUT, follow=is_agent)
    reader = threading.Thread(target=_copy, args=(process.stdout, log, kept, keep, show), daemon=True)
    waiter = threading.Thread(target=process.wait, daemon=True)
    exited = False
    try:
        reader.start()
        waiter.start()
        while waiter.is_alive() and not (stop and stop.is_set()) and time.monotonic() - began < timeout:
            waiter.join(_POLL_SECONDS)
        exited = not waiter.is_alive()
        seconds = round(time.monotonic() - began, 3)
    finally:
        if process.stdin and (is_agent or not exited):
            process.stdin.close()
            reader.join(_GRACE_SECONDS)  # the watcher holds the pipe until it has finished
        kill_group(process)
        if process.stdin:
            process.stdin.close()
    status = process.wait()
    reader.join(1)  # a daemon that left the group may hold the pipe open
    return Ended(
        how="exited" if exited else "interrupted" if stop and stop.is_set() else "timed_out",
        status=status,
        seconds=seconds,
        output=bytes(kept).decode(errors="replace"),
    )


def ask(
    command: Sequence[str],
    *,
    env: Mapping[str, str],
    timeout: float,
    folder: str | os.PathLike[str] = ".",
    feed: str = "",
) -> Answer | None:
    """A short question to a program that starts nothing itself. None if it is missing or does not answer in time."""
    try:
        ended = subprocess.run(command, input=feed.encode(), cwd=folder, env=env, capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired):
        return None
    output, errors = (each.decode(errors="replace") for each in (ended.stdout, ended.stderr))
    return Answer(status=ended.returncode, output=output, errors=errors)


def converse(
    command: Sequence[str], feed: str, is_answer: Callable[[bytes], bool], *, env: Mapping[str, str], timeout: float
) -> bytes:
    """The line that answers `feed`, or nothing. For a server that would leave as soon as its input ended."""
    pipe, found = subprocess.PIPE, list[bytes]()
    try:
        with subprocess.Popen(
            command, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
        ) as process:
            assert process.stdin and process.stdout
            answers = filter(is_answer, process.stdout)
            reader = threading.Thread(target=lambda: found.append(next(answers, b"")), daemon=True)
            try:
                reader.start()
                process.stdin.write(feed.encode())
                process.stdin.flush()
                reader.join(timeout)
            finally:
                kill_group(process)
    except OSError:
        return b""
    return b"".join(found)


def find_program(name: str, env: Mapping[str, str]) -> str:
    """Its path, or nothing. (`shutil` takes longer to import than a check may add.)"""
    endings = env.get("PATHEXT", ".EXE").split(os.pathsep) if sys.platform == "win32" else [""]
    paths = (os.path.join(folder, name + ending) for folder in os.get_exec_path(env) for ending in endings)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), "")


def find_bash(env: Mapping[str, str]) -> str:
    """On Windows that is Git's, which is seldom on PATH. The one that comes with the system leads into WSL."""
    if sys.platform != "win32":
        return find_program("bash", env)
    git = os.path.dirname(os.path.dirname(find_program("git", env)))
    bases = [git, os.path.dirname(git)] if git else []
    bases += [os.path.join(env[name], "Git") for name in ("PROGRAMFILES", "PROGRAMW6432") if name in env]
    folders = [*(os.path.join(base, "bin") for base in bases), *os.get_exec_path(env)]
    usable = (each for each in folders if not each.lower().rstrip("\\").endswith(("system32", "windowsapps")))
    paths = (env.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *(os.path.join(each, "bash.exe") for each in usable))
    return next(filter(os.path.isfile, paths), "")


def _start(
    command: str | Sequence[str],
    folder: str | os.PathLike[str],
    env: Mapping[str, str],
    feed: str,
    errors: IO[bytes] | int,
    *,
    follow: bool,
) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        if isinstance(command, str) and (bash := find_bash(env)):
            command = [bash, "-c", command]
        elif not isinstance(command, str):
            command = [find_program(command[0], env) or command[0], *command[1:]]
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
    # Plans are written for bash, and sh is dash on Debian.
    words = [find_program("bash", env) or "/bin/sh", "-c", command] if isinstance(command, str) else command
    return subprocess.Popen(
        ["/bin/sh", "-c", _TETHER, "sh", feed, os.urandom(12).hex() if follow else "", *words],
        cwd=folder,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        bufsize=0,
        start_new_session=True,
    )


def _copy(output: IO[bytes], log: str, kept: bytearray, keep: int, show: Callable[[bytes], None] | None) -> None:
    is_cut = False
    with output, open(log, "ab", buffering=0) as file:
        while chunk := output.read(1 << 16):
            is_cut = is_cut or not _append(file, chunk)
            kept += chunk
            del kept[:-keep]
            if show:
                show(chunk)


def _append(log: IO[bytes], chunk: bytes) -> bool:
    """False once the log takes no more. The child must still be read, or it would wait for ever."""
    try:
        is_full = log.tell() >= LOG_BYTES
        log.write(b"\n[the rest is left out]\n" if is_full else chunk)
    except OSError:
        return False
    return not is_full


def kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    try:
        os.killpg(process.pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return  # it has already gone


def start_detached(command: Sequence[str], *, folder: str, env: Mapping[str, str]) -> None:
    """The only child that outlives us: a background process of onplan's own, started by a hook or a command."""
    subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # a hidden console, which its children share
    )


def end_of(log: str | os.PathLike[str], size: int) -> str:
    with open(log, "rb") as file:
        file.seek(max(0, os.path.getsize(log) - size))
        return file.read().decode(errors="replace")
