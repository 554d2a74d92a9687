"""The way to a server: through which proxy, and trusting whose certificates."""

from __future__ import annotations

import os
import socket
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from urllib.request import getproxies, proxy_bypass

import certifi
import httpx
import truststore

from onplan.core.text import line
from onplan.github.address import Address
from onplan.github.errors import GitHubError

_BUNDLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO")


def proxy_for(address: Address) -> httpx.Proxy | None:
    """Only the proxy that applies is read, so a bad setting for another scheme does no harm."""
    proxies = getproxies()
    scheme = "https" if "https" in proxies else "all"
    # A proxy must never see the token, which goes to loopback as plain text.
    if address.is_loopback or scheme not in proxies or proxy_bypass(address.hostname):
        return None
    kind, _, place = proxies[scheme].rpartition("://")
    try:
        return httpx.Proxy(f"{'socks5' if kind == 'socks' else kind or 'http'}://{place}")
    except (ValueError, httpx.InvalidURL):
        raise GitHubError(
            f"the proxy in {scheme.upper()}_PROXY cannot be used; it must be an http, https or socks5 address"
        ) from None


def trust(env: Mapping[str, str]) -> ssl.SSLContext:
    """The system's store, where a company installs its CA, the usual public CAs, and any bundle that is named."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())
    for variable in filter(env.get, _BUNDLES):
        with suppress(OSError):  # it may be another tool's and stale; `distrust` names it if that matters
            _load(context, env[variable])
    return context


def distrust(error: BaseException, env: Mapping[str, str]) -> str:
    """If `error` comes from a certificate that was not trusted, why, and what to do."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if not cause:
        return ""
    step = "if your company has its own CA, add it to the system's store or name its file in SSL_CERT_FILE"
    for variable in filter(env.get, _BUNDLES):
        try:
            _load(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), env[variable])
        except OSError:
            step = f"{variable} names no readable file of certificates; correct it"
    return f"has a certificate that is not trusted ({line(getattr(cause, 'verify_message', '') or str(cause))}); {step}"


def _load(context: ssl.SSLContext, path: str) -> None:
    context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path, None)))


@contextmanager
def socks_deadline(seconds: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """A trace for httpx, which would otherwise wait for ever on a SOCKS proxy that says nothing."""
    timers: list[threading.Timer] = []

    def hang_up(connection: socket.socket) -> None:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    def trace(step: str, facts: dict[str, Any]) -> None:
        if step == "socks.setup_socks5_connection.started":
            timers.append(threading.Timer(seconds, hang_up, [facts["stream"].get_extra_info("socket")]))
            timers[-1].start()
        elif timers:
            timers.pop().cancel()

    try:
        yield trace
    finally:
        for timer in timers:
            timer.cancel()
