"""A loopback-only network and a process table of their own, for the commands of one test.

This file is also the first process of those namespaces. It opens listening sockets there and hands
them out, so that servers can stay in the test's own process. When it ends, so does everything inside.
"""

import functools
import os
import shutil
import signal
import socket
import subprocess
import sys

SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def _unshare():
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["unshare", *user, "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]


@functools.cache
def available():
    if not all(shutil.which(tool, path=SYSTEM_PATH) for tool in ("unshare", "nsenter", "ip")):
        return False
    trial = [*_unshare(), "ip", "link", "set", "lo", "up"]
    return subprocess.run(trial, env={"PATH": SYSTEM_PATH}, capture_output=True).returncode == 0


class Namespaces:
    def __init__(self):
        self._line, theirs = socket.socketpair()
        with theirs:
            argv = [*_unshare(), sys.executable, "-I", "-S", __file__]
            self._keeper = subprocess.Popen(argv, stdin=theirs, env={"PATH": SYSTEM_PATH})

    def listen(self):
        self._line.send(b"?")
        _, (descriptor,), *_ = socket.recv_fds(self._line, 1, 1)
        os.set_inheritable(descriptor, False)
        return socket.socket(fileno=descriptor)

    def wrap(self, argv, cwd):
        spaces = f"/proc/{self._keeper.pid}/ns"
        user = [] if os.geteuid() == 0 else [f"--user={spaces}/user", "--preserve-credentials"]
        entered = [f"--net={spaces}/net", f"--pid={spaces}/pid_for_children", f"--mount={spaces}/mnt"]
        # The folder is entered afterwards, so that it is found among the new mounts.
        return [shutil.which("nsenter", path=SYSTEM_PATH), *user, *entered, "env", "-C", cwd, *argv]

    def close(self):
        self._line.close()
        self._keeper.wait()


class SharedLoopback:
    """The stand-in where the system makes no namespaces."""

    def listen(self):
        return socket.create_server(("127.0.0.1", 0))

    def wrap(self, argv, cwd):
        return argv

    def close(self):
        pass


def _keep():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Reaps orphans.
    line = socket.socket(fileno=sys.stdin.fileno())
    while line.recv(1):
        with SharedLoopback().listen() as listener:
            socket.send_fds(line, [b"!"], [listener.fileno()])


if __name__ == "__main__":
    _keep()
