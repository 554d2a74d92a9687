"""Any service that apprise knows. What apprise logs may quote the address, so none of it is passed on."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler

import apprise
import truststore

from onplan.core.errors import InputError
from onplan.core.text import line
from onplan.notify.message import Message, UndeliveredError, for_a_chat

_UNREADABLE = (
    "apprise cannot use that address; write it as its manual does, such as ntfys://TOPIC or slack://TOKEN. "
    "For a plain webhook, put jsons:// in place of https://"
)
_NO_ANSWER = "it did not answer; the message may have arrived, and is not sent again"
_CAUSES = {
    "CERTIFICATE_VERIFY_FAILED": "its certificate is not trusted; add your company's CA to the system's store",
    "ProxyError|SOCKS.*NewConnectionError": "it cannot be reached through the proxy",
    "RemoteDisconnected": _NO_ANSWER,
    "(?i)connection ?error|Socket Exception": "it cannot be reached",
}


def name_of(address: str) -> str:
    """The service's name. Any part of an address can be the secret, so none is shown."""
    with _overheard():
        if not (service := apprise.Apprise.instantiate(address)):
            raise InputError(_UNREADABLE)
    return line(str(service.service_name), 60)


def send(address: str, message: Message) -> None:
    message = for_a_chat(message)
    sender = apprise.Apprise(asset=apprise.AppriseAsset(app_id="onplan", app_desc="onplan", async_mode=False))
    truststore.inject_into_ssl()  # apprise takes no context, and would not know a company's CA
    try:
        with _overheard() as records:
            if not (service := apprise.Apprise.instantiate(address, asset=sender.asset)) or not sender.add(service):
                raise UndeliveredError(_UNREADABLE)
            if service.overflow_mode == apprise.OverflowMode.UPSTREAM:  # many services refuse what is too long
                service.overflow_mode = apprise.OverflowMode.TRUNCATE
            # A stalled handshake is reported as a read that timed out too, and only the number tells them apart.
            if service.socket_connect_timeout == service.socket_read_timeout:
                service.socket_connect_timeout += 1
            if sender.notify(message.body, message.title, body_format=apprise.NotifyFormat.TEXT):
                return
    finally:
        truststore.extract_from_ssl()
    cause = _cause("\n".join(record.getMessage() for record in records), service.socket_read_timeout)
    raise UndeliveredError(cause, may_have_arrived=cause == _NO_ANSWER)


def _cause(log: str, read_seconds: float) -> str:
    if f"(read timeout={read_seconds})" in log:
        return _NO_ANSWER
    if status := re.search(r"error[=:] ?([45]\d\d)\b", log):
        return f"it answered HTTP {status[1]}"
    return next((cause for sign, cause in _CAUSES.items() if re.search(sign, log)), "it did not take the message")


@contextmanager
def _overheard() -> Iterator[list[logging.LogRecord]]:
    logger, handler = logging.getLogger("apprise"), BufferingHandler(10_000)
    level, propagates = logger.level, logger.propagate
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    logger.propagate = False
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagates
