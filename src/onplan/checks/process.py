"""Child processes that cannot outlive us."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# Standard input is a pipe from us. When it closes, even because we were killed, the group ends itself.
_TETHER = (
    'exec 3<&0 <"$2"; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec 3<&-; '
    # Plans are written for bash, and sh is dash on Debian.
    'command -v bash >/dev/null && exec bash -c "$1"; exec sh -c "$1"'
)


def start_shell(command: str, folder: str, env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Runs `command` in a process group of its own, with both outputs on one pipe."""
    windows = sys.platform == "win32"
    return subprocess.Popen(
        command if windows else ["/bin/sh", "-c", _TETHER, "sh", command, os.devnull],
        shell=windows,
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL if windows else subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )


def kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    try:
        os.killpg(process.pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return  # it has already gone
