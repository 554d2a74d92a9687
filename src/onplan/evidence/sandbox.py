"""Telling a check that a host's sandbox stopped from one that the code fails."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

_NO_NETWORK = (
    r"operation not permitted|\bEPERM\b|network is unreachable|\bENETUNREACH\b|\bEAI_AGAIN\b|\bENOTFOUND\b"
    r"|failure in name resolution|could not resolve|nodename nor servname|name or service not known|no such host"
    r"|failed to lookup address|(?:couldn't|could not|failed to) connect to|blocked.by.(?:network.)?allowlist"
)
_NO_WRITING = r"read-only file system|\bEROFS\b"
_EITHER = f"{_NO_NETWORK}|{_NO_WRITING}"
# By the variable that shows it: whose sandbox it is, and what its refusals look like.
_SANDBOXES = {
    "CODEX_SANDBOX_NETWORK_DISABLED": ("Codex", _EITHER),
    "CODEX_SANDBOX": ("Codex", _EITHER),
    "SANDBOX_RUNTIME": ("Claude Code", _EITHER),
    "CURSOR_SANDBOX": ("Cursor", _EITHER),
    "CODEX_THREAD_ID": ("Codex", _NO_WRITING),  # on Linux, nothing marks a sandbox that has the network
}


def stopped_by(env: Mapping[str, str], output: str, failures: Sequence[str]) -> str:
    """The host whose sandbox accounts for every failure, or nothing. `failures` are the failed tests' messages."""
    host, signs = next((each for variable, each in _SANDBOXES.items() if env.get(variable)), ("", ""))
    if not host:
        return ""
    # A test's message may leave the cause out, as when a server that it needs has died of it.
    unexplained = [each for each in failures if not re.search(signs, each, re.IGNORECASE)]
    if any(re.search(r"(?i)assert|expect", each) for each in unexplained):
        return ""
    return host if len(unexplained) < len(failures) or re.search(signs, output, re.IGNORECASE) else ""
