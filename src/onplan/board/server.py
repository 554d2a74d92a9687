"""The web server. It answers GET on loopback, and each request reads the project afresh."""

from __future__ import annotations

import os
import signal
import socket
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from onplan.board import pages, plans
from onplan.board.rendering import compile_templates, render
from onplan.core.actor import Actor
from onplan.core.errors import InputError, OnplanError
from onplan.project.project import Project

_USUAL_PORT = 7426
_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def serve(project: Project, port: int | None, announce: Callable[[str], None]) -> None:
    """Runs until it is interrupted. `announce` gets the address once a request would be answered."""
    with _listen(port) as listener:
        config = uvicorn.Config(_application(project), log_level="warning", lifespan="off", ws="none")
        config.load()
        compile_templates()
        server = uvicorn.Server(config)
        signal.signal(signal.SIGINT, server.handle_exit)  # from the moment that anyone knows of us
        announce(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/")
        server.run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"{port} is no port; give a number from 0 to 65535")
    try:
        return socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on port {port}: {cause}; try another, or --port 0") from None


def _application(home: Project) -> Starlette:
    def route(path: str, page: Callable[..., str]) -> Route:
        def endpoint(request: Request) -> Response:
            # A SQLite connection belongs to one thread, and requests come on many.
            with Project(home.folder, env=home.env, actor=Actor(), patience=5) as project:
                return _respond(project, request, page)

        return Route(path, endpoint)

    return Starlette(
        routes=[
            route("/", pages.overview),
            route("/plans/{plan_id}", pages.plan),
            route("/plans/{plan_id}/task", pages.task),
            Mount("/static", StaticFiles(packages=[("onplan.board", "static")])),
            route("/{path:path}", pages.missing),
        ],
        # Any other name means that a foreign site has pointed its own name at this machine.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"])],
    )


def _respond(project: Project, request: Request, page: Callable[..., str]) -> Response:
    try:
        version = f'"{plans.version(project)}"'
        headers = {**_HEADERS, "ETag": version}
        if request.headers.get("If-None-Match") == version:
            return Response(status_code=304, headers=headers)
        return HTMLResponse(page(project, request.query_params, **request.path_params), headers=headers)
    except pages.NotFoundError as error:
        heading, problem, status = "Not found", str(error), 404
    except (OnplanError, OSError) as error:
        heading, problem, status = "The board cannot read this project", str(error), 503
    return HTMLResponse(render("problem.html", project, heading=heading, problem=problem), status, _HEADERS)
