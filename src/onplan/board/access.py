"""Who may use the board: whoever has its address, through a loopback name, from its own pages.

The key is the first part of every path. A cookie would not do: browsers send it to every port of a host, so any
server that an agent had started on this machine would be handed it.
"""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onplan.board.rendering import render_problem

# Any port, since a forwarded one differs from ours. Another name is a foreign site that points at this machine.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # under `no-referrer`, a browser would not name the origin of our own forms
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    read_only: str = ""  # why this board has no actions, if it has none
    key: str = field(default_factory=lambda: secrets.token_hex(16))

    @property
    def root(self) -> str:
        return f"/{self.key}"

    def refusal(self, request: Request) -> str:
        """Why the request gets no answer, or nothing."""
        host, first = request.headers.get("Host", ""), request.scope["path"].lstrip("/").partition("/")[0]
        if not _LOOPBACK.fullmatch(host):
            return "The board answers only to 127.0.0.1 and localhost."
        if first != "static" and not secrets.compare_digest(ascii(first), ascii(self.key)):
            return (
                "This address lacks the key of the board that now has this port. "
                "Open the address that `onplan board` printed: it is new at every start."
            )
        if request.method in ("GET", "HEAD"):
            return ""
        if request.headers.get("Origin", "").lower() != f"http://{host}".lower():
            return "The board takes a form only from its own pages."
        return self.read_only


class Guard:
    """Stands before every route."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._access.refusal(Request(scope))
        app = HTMLResponse(render_problem("No access", refusal), 403) if refusal else self._app
        await app(scope, receive, send_with_headers)
