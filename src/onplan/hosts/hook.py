"""The process that a host starts: decode, call `on_event`, encode. If anything fails, it lets go."""

from __future__ import annotations

import os
import sys

from onplan.core import quick_json
from onplan.core.errors import InputError, OnplanError
from onplan.core.limits import PAYLOAD_BYTES
from onplan.core.text import line
from onplan.hooks.events import is_disabled, load_module, on_event
from onplan.hooks.model import Reply
from onplan.hosts import HOOKED_HOSTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Protocol

    from onplan.hooks.model import HookEvent

    class Adapter(Protocol):
        def decode(self, moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
            """None for an event that is none of onplan's business."""

        def encode(self, payload: dict[str, Any], event: HookEvent | None, reply: Reply) -> dict[str, Any] | str:
            """The JSON or text to print, or nothing. `event` is None if onplan failed before it had one."""


PING = "onplan_ping"  # `doctor` sends this through each hook, and looks for it in the answer
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def respond(host: str, moment: str, data: bytes, env: Mapping[str, str]) -> str:
    """What the hook prints."""
    if host not in HOOKED_HOSTS:
        return ""
    adapter: Adapter = load_module(f"onplan.hosts.adapters.{host}")
    payload: dict[str, Any] = {}
    event = None
    try:
        payload = _parse(data)
        if PING in payload:
            return quick_json.dumps(payload)
        event = None if is_disabled(env) else adapter.decode(moment, payload, env)
        reply = on_event(event, env) if event else Reply()
    except Exception as error:  # whatever it was, the person must not be trapped by it
        cause = str(error) if isinstance(error, OnplanError) else f"{type(error).__name__}: {error}"
        reply = Reply(notice=f"onplan failed, so it enforced nothing: {line(cause, 600)}")
    output = adapter.encode(payload, event, reply)
    if isinstance(output, str):
        return output
    return quick_json.dumps(output) if output else ""


def _parse(data: bytes) -> Any:
    if len(data) > PAYLOAD_BYTES:
        raise InputError(f"the hook's payload is over {PAYLOAD_BYTES // 1_000_000} MB")
    if data.startswith(_BYTE_ORDER_MARK):
        data = _as_before_powershell(data)
    try:
        payload = quick_json.loads(data)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise InputError("the hook's payload is not a JSON object")
    return _storable(payload) if b"\\u" in data else payload


def _as_before_powershell(data: bytes) -> bytes:
    """Its pipes add marks, and version 5 has first read the payload in the system's code page."""
    text = data.decode(errors="replace").lstrip("\ufeff")
    try:
        return text.encode("mbcs").decode().encode()
    except (UnicodeError, LookupError):
        return text.encode()


def _storable(value: Any) -> Any:
    """JSON can spell a NUL and half an emoji, which no path and no ledger can hold."""
    if isinstance(value, dict):
        return {key: _storable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_storable(each) for each in value]
    return value.replace("\0", "?").encode(errors="replace").decode() if isinstance(value, str) else value


def main(host: str, moment: str) -> None:
    answer = respond(host, moment, sys.stdin.buffer.read(PAYLOAD_BYTES + 1), os.environ)
    sys.stdout.buffer.write(answer.encode(errors="replace"))
    sys.stdout.flush()
    os._exit(0)  # everything is committed, and tearing Python down would only keep the host waiting
