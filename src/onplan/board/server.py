"""The web server. It listens on loopback, and each request opens the project afresh, as a command would."""

from __future__ import annotations

import os
import signal
import socket
from collections.abc import Callable
from urllib.parse import parse_qs

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from onplan.board import finding, pages
from onplan.board.access import Access, Guard
from onplan.board.actions import ACTIONS, Form
from onplan.board.jobs import Job, Jobs, bug_text
from onplan.board.rendering import compile_templates, render_problem
from onplan.board.visit import NotFoundError, Visit
from onplan.core.actor import Actor
from onplan.core.errors import InputError, OnplanError
from onplan.project.project import Project
from onplan.wiring import WiredProject

_USUAL_PORT = 7426
_LOOPBACK = "127.0.0.1"
_LARGEST_FORM = 4 << 20
_QUICK_SECONDS = 1.5  # an action that takes longer goes on behind a page that says so
_PAGES: dict[str, Callable[..., str]] = {
    "/": pages.overview,
    "/plans/{address}": pages.plan,
    "/plans/{address}/task": pages.task,
    "/plans/{address}/diff": pages.diff,
    "/plans/{address}/output": pages.output,
    "/plans/{address}/approval": pages.approval,
    "/{path:path}": pages.missing,
}


def serve(port: int | None, announce: Callable[[str], None], *, read_only: str = "") -> None:
    """Serves the project here until it is interrupted. `announce` gets the address once it would be answered."""
    access = Access(read_only)
    with _listen(port) as listener:
        config = uvicorn.Config(
            _application(access), log_level="warning", lifespan="off", ws="none", proxy_headers=False
        )
        config.load()
        compile_templates()
        server = uvicorn.Server(config)
        signal.signal(signal.SIGINT, server.handle_exit)  # from the moment that anyone knows of us
        announce(f"http://{_LOOPBACK}:{listener.getsockname()[1]}{access.root}/")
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


def _application(access: Access) -> Starlette:
    jobs = Jobs()

    def page_route(path: str, page: Callable[..., str]) -> Route:
        return Route(path, lambda request: _show(request, page, access, jobs))

    async def act(request: Request) -> Response:
        return await _act(request, access, jobs)

    routes = [
        Route("/plans/{address}/{action}", act, methods=["POST"]),
        *(page_route(path, page) for path, page in _PAGES.items()),
    ]
    return Starlette(
        routes=[
            Mount("/static", StaticFiles(packages=[("onplan.board", "static")])),
            Mount(access.root, routes=routes),
        ],
        middleware=[Middleware(Guard, access)],
        exception_handlers={500: lambda request, error: HTMLResponse(render_problem("A bug", bug_text(error)), 500)},
    )


def _open() -> Project:
    """By the working folder, which follows a project that is moved. A SQLite connection belongs to one thread."""
    try:
        os.getcwd()
    except FileNotFoundError:
        raise InputError("the folder that the board was started in is gone; start it where the project is") from None
    return WiredProject.around(None)


def _show(request: Request, page: Callable[..., str], access: Access, jobs: Jobs) -> Response:
    job = jobs.get(request.query_params.get("did", ""))
    try:
        with _open() as project:
            project.actor = Actor()  # a page is for a person, whoever started the board
            headers = {"ETag": f'"{finding.version(project)}{"." if job and job.is_running else ""}"'}
            if request.headers.get("If-None-Match") == headers["ETag"]:
                return Response(status_code=304, headers=headers)
            visit = Visit(project, access.root, access.read_only, request.scope["path"], request.query_params, job)
            return HTMLResponse(page(visit, **request.path_params), headers=headers)
    except NotFoundError as error:
        heading, problem, status = "Not found", str(error), 404
    except (OnplanError, OSError) as error:
        heading, problem, status = "The board cannot read this project", str(error), 503
    return HTMLResponse(render_problem(heading, problem, access.root, job), status)


async def _act(request: Request, access: Access, jobs: Jobs) -> Response:
    address, action, body = request.path_params["address"], ACTIONS.get(request.path_params["action"]), b""
    if not action:
        return HTMLResponse(render_problem("Not found", "there is no such action", access.root), 404)
    async for chunk in request.stream():
        if len(body := body + chunk) > _LARGEST_FORM:
            return HTMLResponse(render_problem("Not done", "the message is too long", access.root), 413)
    form = Form(parse_qs(body.decode(errors="replace")))

    def perform(job: Job) -> str:
        with _open() as project:
            return action(project, finding.standing_at(project, address), form, job.show)

    job = jobs.start((request.url.path, body), perform, form.text("text"))
    await run_in_threadpool(job.ended.wait, _QUICK_SECONDS)
    back = form.text("back") if form.text("back").startswith("/") else "/"
    return RedirectResponse(f"{access.root}{back}{'&' if '?' in back else '?'}did={job.id}", 303)
