"""The scripts of `package.json` that a call of npm, pnpm, yarn or bun runs."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatch

from onplan.core.record import Record
from onplan.evidence.runners.files import folders_matching, json_of, nearest, strings, table, text_of, upward
from onplan.evidence.runners.table import SCRIPT_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.evidence.runners.calls import Call, Word

_FOLDER_FLAGS = ("--prefix", "-C", "--dir", "--cwd")
_FILTER_FLAGS = ("--workspace", "--filter", "-F")
_ALL_FLAGS = ("--workspaces", "-ws", "--ws", "-r", "--recursive")
_VALUED = frozenset((*_FOLDER_FLAGS, *_FILTER_FLAGS, "--loglevel", "--workspace-concurrency", "--include", "--exclude"))
_VERBS = frozenset(("run", "run-script", "workspaces", "foreach", "recursive", "exec"))


class Request(Record):
    names: Sequence[str]  # of scripts; yarn, pnpm and bun also take an installed program's
    folders: Sequence[str]  # of the packages
    words: Sequence[Word] = ()  # the name, and then what is passed on to the script
    is_filtered: bool = False


def scripts_of(folder: str) -> dict[str, str]:
    scripts = table(json_of(folder, "package.json"), "scripts")
    return {name: text for name, text in scripts.items() if isinstance(text, str)}


def workspaces_of(folder: str) -> list[str]:
    listed = json_of(folder, "package.json").get("workspaces")
    patterns = strings(listed) or strings(table(listed).get("packages"))
    if text := text_of(folder, "pnpm-workspace.yaml"):
        import yaml

        try:
            patterns = strings(table(yaml.safe_load(text)).get("packages"))
        except (yaml.YAMLError, ValueError):
            return []
    return [member for member in folders_matching(folder, patterns, "package.json") if member != folder]


def request_of(call: Call) -> Request | None:
    home = nearest(call.folder, "package.json")
    if call.program in SCRIPT_RUNNERS:
        wanted = call.operands(()).values()
        names = [name for pattern in wanted for name in scripts_of(home) if fnmatch(name, pattern)]
        return Request(names=names, folders=[home])
    is_npm = call.program == "npm"
    filter_flags = (*_FILTER_FLAGS, "-w") if is_npm else _FILTER_FLAGS
    operands = list(call.operands({*_VALUED, *filter_flags}).items())
    filters, verbs = [], []
    if call.program == "yarn" and len(operands) > 1 and operands[0][1] == "workspace":
        filters, operands = [operands[1][1]], operands[2:]
    while operands and operands[0][1] in _VERBS:
        verbs.append(operands.pop(0)[1])
    if not operands:
        return None
    position, name = operands[0]
    if not verbs and call.program in ("npm", "pnpm") and name in ("t", "tst"):
        name = "test"
    if not verbs and ((is_npm and name != "test") or (call.program == "bun" and name in ("test", "build"))):
        return None  # one of the manager's own commands
    # npm reads flags wherever they stand; the others pass on all that follows the name.
    dashes = call.arguments.index("--") if "--" in call.arguments else len(call.words)
    own = call.replace(words=call.words[: dashes if is_npm else position])
    passed = [word for word in call.words[position + 1 :] if word.text != "--"]
    if is_npm:
        passed = [*(call.words[index] for index, _ in operands[1:] if index < dashes), *call.words[dashes + 1 :]]
    for folder in own.values(*_FOLDER_FLAGS):
        home = nearest(os.path.normpath(os.path.join(call.folder, folder)), "package.json")
    filters += own.values(*filter_flags)
    folders = [home] if home else []
    if filters or own.has(*_ALL_FLAGS) or {"workspaces", "recursive"} & {*verbs}:
        root, members = next(
            ((up, found) for up in upward(home or call.folder) if (found := workspaces_of(up))), ("", [])
        )
        folders = [member for member in members if not filters or any(_fits(member, root, each) for each in filters)]
        if own.has("--include-workspace-root"):
            folders.insert(0, root)
    is_filtered = any(each != "*" for each in filters)
    return Request(names=[name], folders=folders, words=[call.words[position], *passed], is_filtered=is_filtered)


def _fits(member: str, root: str, pattern: str) -> bool:
    pattern = re.sub(r"^\.\.\.|\.\.\.$|[{}]|^\./|/$", "", pattern)
    name, path = str(json_of(member, "package.json").get("name")), os.path.relpath(member, root).replace(os.sep, "/")
    names = (name, name.rpartition("/")[2], path, path.rpartition("/")[0])
    return any(fnmatch(each, pattern.lstrip("!")) for each in names) != pattern.startswith("!")
