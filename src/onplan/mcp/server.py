"""`onplan mcp`. Its caller is always an agent, so it offers no person-only action."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

import onplan
from onplan import library
from onplan.core.text import some
from onplan.hosts.texts import LOOP
from onplan.mcp.results import Outcome, Status
from onplan.project.identity import identify

Task = Annotated[str | int | float | None, Field(description="The task's id; by default, the one under way or next")]
Tasks = Annotated[
    str | int | float | list[str | int | float] | None,
    Field(description="One id or several; by default, the task under way"),
]
Plan = Annotated[str | None, Field(description="A plan's path or id; by default, the current one")]
_READ_ONLY = ToolAnnotations(read_only_hint=True)


class _StrictServer(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], *more: Any, **options: Any) -> Any:
        """The SDK drops an unknown argument, and `done` would then take the default task for the one meant."""
        for tool in await self.list_tools():
            known = tool.input_schema.get("properties", {})
            if tool.name == name and (unknown := arguments.keys() - known.keys()):
                raise ToolError(f"{name} has no argument {some(sorted(unknown))}; it takes: {', '.join(known)}")
        return await super().call_tool(name, arguments, *more, **options)


def build(folder: str) -> MCPServer:
    instructions = f"Each command below is also a tool of this server, under the same name.\n\n{LOOP}"
    server = _StrictServer("onplan", instructions=instructions, version=onplan.__version__, log_level="WARNING")

    @contextmanager
    def calling(verb: str, task: Task = None, failure: type[Exception] = ToolError) -> Iterator[library.Project]:
        try:
            with library.Project(folder) as project:
                project.actor = project.actor.replace(is_agent=True)
                identify(project, verb, _id(task) or "", route="mcp")
                yield project
        except (library.OnplanError, OSError) as error:
            raise failure(str(error)) from error

    @server.tool(annotations=_READ_ONLY)
    def status(plan: Plan = None) -> Status:
        """Every task of the plan with its state, and what waits for a person."""
        with calling("status") as project:
            return Status.model_validate(library.status(project, plan))

    @server.tool(name="next", annotations=_READ_ONLY)
    def next_task() -> Outcome:
        """The task to do now, with its approved text and checks."""
        with calling("next") as project:
            return Outcome.model_validate(library.next_task(project))

    @server.tool()
    def start(task: Task = None) -> Outcome:
        """Claim a task."""
        with calling("start", task) as project:
            return Outcome.model_validate(library.start(project, _exact_id(project, task)))

    @server.tool()
    def done(
        task: Tasks = None,
        message: Annotated[str, Field(description="What you did")] = "",
        explain: Annotated[str, Field(description="Why what is flagged is right as it is")] = "",
    ) -> Outcome:
        """Finish a task, or several. onplan runs the checks and reads the change, and may refuse."""
        with calling("done", None if isinstance(task, list) else task) as project:
            names = [_exact_id(project, each) or "" for each in (task if isinstance(task, list) else [task])]
            return Outcome.model_validate(library.done(project, names, message, explain=explain))

    @server.tool()
    def note(
        message: str, type: Literal["plan", "analysis", "decision", "reflection"] = "analysis", task: Task = None
    ) -> Outcome:
        """Record something that you learned or decided."""
        with calling("note", task) as project:
            return Outcome.model_validate(library.note(project, message, type=type, task=_exact_id(project, task)))

    @server.tool()
    def pause(
        state: Literal["waiting_user", "blocked", "pending_verification"],
        message: Annotated[str, Field(description="The reason, which the person will see")],
    ) -> Outcome:
        """Stop before the plan is finished, for a real reason."""
        with calling("pause") as project:
            return Outcome.model_validate(library.pause(project, state, message))

    @server.tool()
    def resume(plan: Plan = None) -> Outcome:
        """Take the plan up again. The message says where you were."""
        with calling("resume") as project:
            return Outcome.model_validate(library.resume(project, plan))

    @server.resource("onplan://brief", mime_type="text/plain")
    def brief() -> str:
        """The goal, where the plan stands, and what has been learned."""
        with calling("brief", failure=ResourceError) as project:
            return library.brief(project)

    return server


def _id(task: Task) -> str | None:
    return None if task is None else str(task)


def _exact_id(project: library.Project, task: Task) -> str | None:
    """As numbers, 1.1 and 1.10 are the same."""
    if isinstance(task, float) and any(each.id == f"{task}0" for each in library.status(project).tasks):
        raise library.InputError(f'that could be task {task} or {task}0; give its id as text, as in "{task}0"')
    return _id(task)


def serve(folder: str) -> None:
    server = build(folder)
    gc.freeze()  # or every large result would have the collector walk the whole SDK
    server.run("stdio")
