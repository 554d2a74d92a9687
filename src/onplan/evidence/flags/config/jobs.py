"""Package scripts, make targets, scripts and CI jobs: what each ran before, and what it runs now."""

from __future__ import annotations

import re

from onplan.core.record import Record
from onplan.evidence.flags.config.commands import Run, narrowing, runs
from onplan.evidence.flags.config.documents import Document, UnreadableError
from onplan.evidence.flags.paths import config_kind
from onplan.evidence.flags.source import Source
from onplan.evidence.flags.wording import code, named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from onplan.core.findings import Finding
    from onplan.evidence.change import Change

_SCRIPT_KEYS = ("run", "script", "command", "commands", "cmd", "cmds", "bash")
_LENIENT = ("continue-on-error", "allow_failure", "continueOnError", "ignore_error", "soft_fail")
_CHECKING_ACTION = r"golangci-lint-action|ruff-action|pre-commit/action|clippy|eslint"
_MAIN_NAMES = ("test", "tests", "lint", "check", "typecheck", "type-check")
_MOST_HEIRS = 100
_AUTOMATIC = {"push", "pull_request", "pull_request_target", "merge_group", "workflow_call", "schedule"}


class _Step(Record):
    document: Document
    job: str
    run: Run

    @property
    def place(self) -> tuple[str, str]:
        return self.document.path, self.job


class _Steps:
    """Some steps, to be looked up."""

    def __init__(self, steps: Iterable[_Step]) -> None:
        self.all = list(steps)
        self.at: dict[tuple[str, str], list[_Step]] = {}
        self.of_tool: dict[str, list[_Step]] = {}
        for step in self.all:
            self.at.setdefault(step.place, []).append(step)
            self.of_tool.setdefault(step.run.tool, []).append(step)
        live = [step for step in self.all if not step.run.hidden]
        self.live_tools, self.live_purposes = {step.run.tool for step in live}, {step.run.purpose for step in live}
        self.jobs = {step.job for step in self.all}


def narrowed(change: Change, pairs: Sequence[tuple[Document, Document]]) -> Iterator[Finding]:
    old, new = (_Steps(step for pair in pairs for step in _steps(pair[side])) for side in (0, 1))
    gone, came = _Steps(_minus(old.all, new.all)), _Steps(_minus(new.all, old.all))
    in_new_jobs = _Steps(step for step in came.all if step.place not in old.at)
    now = {after.path: after for _, after in pairs}
    deleted = {file.path for file in change.files if not file.after}
    deleted |= {path[: cut.start()] for path in deleted for cut in re.finditer("/", path)}
    for step in gone.all:
        if step.run.hidden or not (step.run.purpose or _is_waved_through(step, new)):
            continue
        tool, document = step.run.tool, now[step.document.path]
        here = came.at.get(step.place, [])
        is_replaced = step.run.purpose in came.live_purposes
        has_successor = any(not each.run.hidden for each in here) or (document.kind == "ci" and in_new_jobs.live_tools)
        if heirs := [each for each in here if each.run.tool == tool] or in_new_jobs.of_tool.get(tool):
            yield from _compared(step, heirs[:_MOST_HEIRS], deleted, len(gone.of_tool[tool]))
        elif not is_replaced and _is_commented_out(step, document):
            text = f"{named(step.job)} has {code(step.run.text)} commented out"
            yield document.finding(f"{step.job}: {tool}", text, step.job)
        elif is_replaced or has_successor:
            continue
        elif _is_missed(step, document, old, new) and not _runs_in_other_ci(change, step):
            text = f"{named(step.job)} no longer runs {code(step.run.text)}"
            yield document.finding(f"{step.job}: {tool}", text, step.job)


def _minus(these: Sequence[_Step], those: Sequence[_Step]) -> list[_Step]:
    """Steps cancel out in pairs: first those that stayed in place, then those that moved to another job or file."""
    rest, others = list(these), list(those)
    for is_in_place in (True, False):
        spare: dict[object, list[_Step]] = {}
        for step in others:
            spare.setdefault((repr(step.run), is_in_place and step.place), []).append(step)
        unmatched = []
        for step in rest:
            if same := spare.get((repr(step.run), is_in_place and step.place)):
                same.pop()
            else:
                unmatched.append(step)
        rest, others = unmatched, [step for steps in spare.values() for step in steps]
    return rest


def _compared(step: _Step, heirs: Sequence[_Step], deleted: set[str], rivals: int) -> Iterator[Finding]:
    live = [each for each in heirs if not each.run.hidden]
    heir = (live or heirs)[0]
    near, subject = (heir.job, heir.run.tool.split()[0]), f"{heir.job}: {heir.run.tool}"
    if not live:
        yield heir.document.finding(subject, f"{named(heir.job)} can no longer fail on {code(heir.run.text)}", *near)
        return
    reasons = [narrowing(step.run, each.run, deleted) for each in live]
    if all(reasons) and len(live) <= rivals:  # more than that, and one run has been split into several
        text = f"{named(heir.job)} now runs {code(heir.run.tool)} with {code(reasons[0])}"
        yield heir.document.finding(subject, text, *near)


def _is_waved_through(step: _Step, new: _Steps) -> bool:
    """Whether a job that is named as a check, whatever it runs, can no longer fail at all."""
    if re.search(r"(?i)\b(tests?|lint|e2e)\b", step.job.replace("_", " ")):
        kept = [each.run for each in new.at.get(step.place, ())]
        return bool(kept) and all(run.hidden for run in kept) and step.run.replace(hidden=True) == kept[-1]
    return False


def _is_commented_out(step: _Step, now: Document) -> bool:
    comment = rf"(?m)^[ \t]*#.*{re.escape(step.run.text)}"
    return len(re.findall(comment, now.source.text)) > len(re.findall(comment, step.document.source.text))


def _is_missed(step: _Step, now: Document, old: _Steps, new: _Steps) -> bool:
    """Whether a check that is gone, with nothing in its place, was one that counts."""
    tool = step.run.tool
    if now.kind == "ci":
        return tool not in new.live_tools
    if not now.source.text or any(each.run.tool == tool and not each.run.hidden for each in new.at.get(step.place, ())):
        return False
    if tool in old.jobs and tool not in new.jobs:
        return False  # it called a job that is gone, which is judged by itself
    return step.job in _MAIN_NAMES or (step.job in dict(_jobs(now)) and bool(re.search("test|lint|check|ci", step.job)))


def _runs_in_other_ci(change: Change, step: _Step) -> bool:
    if step.document.kind != "ci":
        return False
    changed = {file.path for file in change.files}
    paths = [path for path in change.after.paths() if path[0] == "." and config_kind(path) == "ci"]
    for path, content in change.after.read([path for path in paths if path not in changed]).items():
        try:
            if any(each.run.purpose == step.run.purpose for each in _steps(Document(Source(path, content)))):
                return True
        except UnreadableError:
            continue
    return False


def _steps(document: Document) -> Iterator[_Step]:
    return (_Step(document=document, job=job, run=run) for job, found in _jobs(document) for run in found)


def _jobs(document: Document) -> Iterator[tuple[str, list[Run]]]:
    text, data = document.source.text, document.data if isinstance(document.data, dict) else {}
    if document.kind == "script" and text:
        yield document.name, list(runs(text, stops_at_failure=bool(re.search(r"^#!.* -\w*e", text))))
    elif document.kind == "make":
        yield from _targets(text)
    elif document.kind == "ci":
        triggers = data.get("on", "push")
        is_off = _AUTOMATIC.isdisjoint(map(str, [triggers] if isinstance(triggers, str) else triggers))
        # GitHub's shell has no pipefail until a shell is named. Most other services set it.
        has_pipefail = not document.path.startswith((".github/", ".forgejo/")) or _names_pipefail(data)
        jobs = dict(data)
        for key in ("jobs", "tasks"):
            if isinstance(jobs.get(key), dict):
                jobs |= jobs.pop(key)
        for name, job in jobs.items():
            yield name, list(_ci_runs({name: job}, _variables(data), is_off, has_pipefail))
    for key, values in document.values.items() if document.kind == "settings" else ():
        if document.name == "package.json" and key.startswith("scripts."):
            yield key.removeprefix("scripts."), list(runs(values[0], stops_at_failure=False))
        elif document.name == "tox.ini" and key.endswith(".commands"):
            yield key.removesuffix(".commands"), _recipe(values)


def _targets(text: str) -> Iterator[tuple[str, list[Run]]]:
    rule = r"(?m)^@?([\w./-]+)[^:=\n]*:(?!=)(.*)\n((?:[ \t]+.*\n|#.*\n|\n|(?:ifn?eq|ifn?def|else|endif).*\n)*)"
    has_pipefail = "pipefail" in text
    for name, needs, recipe in re.findall(rule, text.replace("\\\n", " ") + "\n"):
        if not name.startswith("."):
            first, _, inline = needs.partition("#")[0].partition(";")
            lines = [*(f"make {each}" for each in first.split()), inline, *recipe.split("\n")]
            yield name, _recipe(lines, has_pipefail)


def _recipe(lines: Sequence[str], has_pipefail: bool = False) -> list[Run]:
    """Each line has a shell of its own, and a dash before it excuses its failure."""
    return [
        run.replace(hidden=run.hidden or text.lstrip(" \t@").startswith("-"))
        for text in lines
        for run in runs(text.lstrip(" \t@-+"), stops_at_failure=False, has_pipefail=has_pipefail)
    ]


def _variables(node: dict[str, object]) -> list[str]:
    given = node.get("env") or node.get("variables")
    pairs = given.items() if isinstance(given, dict) else ()
    return [f"{name}={value}" for name, value in pairs if re.search("SKIP|ADDOPTS", name)]


def _names_pipefail(node: dict[str, object]) -> bool:
    """Whether a workflow, a job or a step chooses a shell in which a pipe keeps a failure."""
    defaults = node.get("defaults")
    chosen = defaults.get("run") if isinstance(defaults, dict) else node
    shell = str(chosen.get("shell")) if isinstance(chosen, dict) else ""
    return shell in ("bash", "pwsh", "powershell") or "pipefail" in shell


def _ci_runs(node: object, variables: list[str], hidden: bool, has_pipefail: bool) -> Iterator[Run]:
    if isinstance(node, list):
        for each in node:
            yield from _ci_runs(each, variables, hidden, has_pipefail)
    if not isinstance(node, dict):
        return
    variables = variables + _variables(node)
    has_pipefail |= _names_pipefail(node)
    hidden |= any(str(node.get(key)).strip("${} ").lower() == "true" for key in _LENIENT)
    hidden |= bool(re.match(r"false\b(?! *\|)|.*&& *false$", str(node.get("if")).strip("${} ")))
    hidden |= node.get("when") in ("never", "manual") and "script" in node
    for key, value in node.items():
        if key == "uses" and isinstance(value, str):
            action = value.partition("@")[0]
            yield Run(
                tool=action, purpose="lint" if re.search(_CHECKING_ACTION, action) else "", hidden=hidden, text=action
            )
        for script in (value if isinstance(value, list) else [value]) if key in _SCRIPT_KEYS else ():
            for run in runs(script, has_pipefail=has_pipefail) if isinstance(script, str) else ():
                yield run.replace(hidden=run.hidden or hidden, variables=[*variables, *run.variables])
        yield from _ci_runs(value, variables, hidden, has_pipefail)
