"""Tool calls. Hosts name their tools differently, and mostly agree on the arguments."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_PATH_KEYS = ("file_path", "filePath", "path", "target_file", "targetFile", "notebook_path")
_PATCH_KEYS = ("command", "input", "patch", "patchText")
_PATCH_HEADINGS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def before_tool(kinds: Mapping[str, str], tool: str, given: Any) -> dict[str, Any] | None:
    """The event's fields. `kinds` says which of the host's tools are `shell` and which are `edit`."""
    arguments = _as_arguments(given)
    if kinds.get(tool) == "shell":
        return {"kind": "shell", "command": arguments.get("command") or ""}
    if kinds.get(tool) == "edit":
        return {"kind": "edit", "paths": _edited_paths(arguments)}
    if "onplan" in tool:  # mcp__onplan__done, onplan-done, @onplan/done
        verb = tool.rpartition("onplan")[2].strip("_-/:.")
        return {"kind": "mcp", "command": f"{verb} {arguments.get('task') or ''}"}
    return None


def is_own_command(fields: Mapping[str, Any]) -> bool:
    if fields["kind"] != "shell":
        return False
    from onplan.core.guard import is_agents_own

    return is_agents_own(fields["command"])


def after_tool(kinds: Mapping[str, str], tool: str, given: Any, error: str) -> dict[str, Any]:
    """`error` is the output of a tool that failed, and empty otherwise."""
    if kinds.get(tool) == "shell" and error:
        return {"kind": "failure", "command": _as_arguments(given).get("command") or "", "error": error}
    return {"kind": "lookup" if kinds.get(tool) == "lookup" else "after_tool"}


def matcher(kinds: Mapping[str, str], *wanted: str) -> str:
    return "|".join(tool for tool, kind in kinds.items() if kind in wanted)


def _as_arguments(given: Any) -> dict[str, Any]:
    return given if isinstance(given, dict) else {"input": given}  # a free-form tool takes bare text


def _edited_paths(arguments: dict[str, Any]) -> list[str]:
    named = [arguments[key] for key in _PATH_KEYS if arguments.get(key)]
    lines = (line.strip() for key in _PATCH_KEYS for line in str(arguments.get(key, "")).split("\n"))
    return named + [line.partition(":")[2].strip() for line in lines if line.startswith(_PATCH_HEADINGS)]
