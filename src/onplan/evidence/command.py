"""Running one check, in a work tree or in a scratch copy."""

from __future__ import annotations

import os
import sys
import time
from itertools import pairwise

from onplan.core.checks import Run
from onplan.core.record import Record
from onplan.core.text import ending, printable
from onplan.evidence import private, runners
from onplan.evidence.environment import environment_for
from onplan.evidence.script import as_script, in_tree
from onplan.system.git import without_git_variables
from onplan.system.process import supervise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from onplan.core.checks import Check
    from onplan.core.results import Results
    from onplan.system.process import Ended

_TAIL_BYTES = 4000
_OUTPUT_READ = 200_000  # for signs that no test ran
_LOGS_KEPT = 50
_TOOL_FOLDERS = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")


class Site(Record):
    """Where checks run."""

    tree: str
    folder: str  # the plan's package, from the root of the tree
    checkouts: Sequence[str]  # from the main worktree, which has the installed environment, to `tree`
    approved_in: str = ""
    env: Mapping[str, str]
    store: str
    logs: str


def run_check(
    site: Site,
    check: Check,
    timeout: float,
    only: runners.Selection | None = None,
    show: Callable[[str], None] | None = None,
) -> Run | None:
    """None if the runner cannot pick out the tests in `only`. Nothing that the command started is left running."""
    folder = os.path.normpath(os.path.join(site.tree, site.folder))
    if not os.path.isdir(folder):
        reason = f"there is no folder {site.folder}"
        return Run(command=check.command, exit=127, seconds=0, output="", cannot_start=reason)
    name = os.path.join(private.make_folder(site.logs), f"check-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}")
    command = in_tree(
        check.command, project_paths=list(filter(None, (*site.checkouts, site.approved_in))), tree=site.tree
    )
    reports, log = private.make_folder(name), f"{name}.log"
    try:
        env = _environment(site, check, folder)
        if len(site.checkouts) > 1:
            from onplan.evidence.installs import contain

            env = contain(command, folder, site.tree, env, reports)
        prepared = runners.prepare(command, folder, site.tree, env, reports, only)
        if only and not prepared.is_selected:
            return None
        if (script := as_script(prepared.command)) is None:
            from onplan.evidence.without_bash import NEEDS_BASH

            return Run(command=check.command, exit=127, seconds=0, output=NEEDS_BASH, cannot_start=NEEDS_BASH)
        ended = supervise(
            script,
            folder=folder,
            env=prepared.env,
            timeout=timeout,
            log=log,
            keep=_OUTPUT_READ,
            show=(lambda chunk: show(readable(chunk[-_TAIL_BYTES:].decode(errors="replace")))) if show else None,
        )
        results = prepared.results(log, ended.status) if ended.how == "exited" else None
    finally:
        _remove(reports)
    run = _as_run(check, ended, results, site.env)
    return run.replace(is_partial=only is not None, log=_keep_if_failed(log, run))


def _as_run(check: Check, ended: Ended, results: Results | None, env: Mapping[str, str]) -> Run:
    """Also whether it ran no test, could not start, or was stopped by the sandbox that `env` shows."""
    run = Run(
        command=check.command,
        exit=ended.status,
        seconds=ended.seconds,
        output=readable(ending(ended.output, _TAIL_BYTES)),
        timed_out=ended.how == "timed_out",
        results=results,
    )
    if results and not results.is_lint:
        run.is_empty = results.is_whole and not run.passes and not run.failures
    elif not results:
        run.is_empty = bool(ended.output) and runners.ran_no_test(ended.output)
    if not run.passed and not (results and results.items):
        run.cannot_start = runners.could_not_start(ended.output, ended.status)
    if not run.passed:
        from onplan.evidence.sandbox import stopped_by

        run.sandbox = stopped_by(env, ended.output, [each.message for each in run.failures])
        for failure in run.failures:
            failure.is_stopped = bool(stopped_by(env, ended.output, [failure.message]))
    return run


def _environment(site: Site, check: Check, folder: str) -> dict[str, str]:
    env = without_git_variables(site.env)
    if sys.platform == "win32":  # its output is read as UTF-8, and a Python would write the system's code page
        env.setdefault("PYTHONIOENCODING", "utf-8")
    for origin, tree in pairwise(site.checkouts):
        env = environment_for(tree, site.folder, origin, env, site.store)
    # A plan's `pytest` means the project's own, activated or not.
    names = [name for name in _TOOL_FOLDERS if "venv" not in name or "VIRTUAL_ENV" not in env]
    tools = (
        os.path.normpath(os.path.join(base, name)) for base in dict.fromkeys((folder, site.tree)) for name in names
    )
    own, path = list(filter(os.path.isdir, tools)), env.get("PATH", os.defpath)
    # A command that a person wrote runs as in their shell, unless only the project has the program.
    return {**env, "PATH": os.pathsep.join([path, *own] if check.origin == "stated" else [*own, path])}


def _keep_if_failed(log: str, run: Run) -> str:
    if run.passed:
        private.remove(log)
        return ""
    folder = os.path.dirname(log)
    for name in sorted(name for name in os.listdir(folder) if name.startswith("check-"))[:-_LOGS_KEPT]:
        _remove(os.path.join(folder, name))
    return log


def _remove(path: str) -> None:
    """Most checks leave their folder empty, which spares the import of `shutil`."""
    if not os.path.isdir(path):
        private.remove(path)
    elif os.listdir(path):
        from shutil import rmtree

        rmtree(path, ignore_errors=True)
    else:
        os.rmdir(path)


def readable(text: str) -> str:
    if "\x1b" in text:
        from onplan.evidence.runners.output import plain

        text = plain(text)
    return printable(text)
