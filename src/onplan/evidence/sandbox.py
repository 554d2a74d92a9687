"""Telling a check that a host's sandbox stopped from one that the code fails."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

_NO_NETWORK = (
    r"operation not permitted|\bEPERM\b|network is unreachable|\bENETUNREACH\b|\bEAI_AGAIN\b|\bENOTFOUND\b"
    r"|failure in name resolution|could not resolve (?:host|proxy)|nodename nor servname|no such host"
    r"|name or service not known|failed to lookup address|blocked.by.(?:network.)?allowlist"
    r"|(?:couldn't|could not|failed to) connect to \S+ port \d"
)
_NO_WRITING = r"read-only file system|\bEROFS\b"
_WRONG_RESULT = r"Assertion(?:Error|Failed)|(?i:assertion .*failed|\bexpected\b)|(?m:^\W*(?:FAIL|not ok)\b.* != )"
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
    texts = [each or output for each in failures] or [output]
    is_explained = (re.search(signs, each, re.IGNORECASE) and not re.search(_WRONG_RESULT, each) for each in texts)
    return host if host and all(is_explained) else ""
