"""A program in a private tmux server, driven as a person would drive it."""

import re
import shlex
import tempfile
import time

# An interface drops keys that come while it is drawing, and takes quick ones for a paste.
SETTLE_SECONDS = 0.6


class Terminal:
    def __init__(self, rig, argv):
        self._rig = rig
        self._folder = tempfile.TemporaryDirectory()  # A socket's path must be short.
        command = f"{shlex.join(map(str, argv))}; echo EXITED $?; sleep 600"
        self._tmux("new-session", "-d", "-x", "160", "-y", "60", command)

    def _tmux(self, *args):
        server = ["-u", "-f", "/dev/null", "-S", f"{self._folder.name}/tmux"]
        return self._rig.run("tmux", *server, *args).stdout

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p", "-J")

    def wait(self, pattern, timeout=90):
        deadline = time.monotonic() + timeout
        while not re.search(pattern, screen := self.screen):
            assert time.monotonic() < deadline, f"The screen never showed {pattern!r}:\n{screen}"
            time.sleep(0.2)
        return screen

    def type(self, text):
        """Type a line and send it."""
        time.sleep(SETTLE_SECONDS)
        self._tmux("send-keys", "-l", text)
        self.wait(re.escape(text[:10]))  # On a busy machine, an Enter read with the text is part of it.
        self.keys("Enter")

    def keys(self, *names):
        """Press keys by their tmux names, such as Down, Enter and Escape."""
        for name in names:
            time.sleep(SETTLE_SECONDS)
            self._tmux("send-keys", name)

    def close(self):
        self._tmux("kill-server")
        self._folder.cleanup()
