"""A report as Markdown for a pull request."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from onplan.core.findings import Finding
from onplan.core.inert import MOST_CHARACTERS, block, code, fenced, prose
from onplan.core.last_word import totals_text
from onplan.core.progress import FINISHED
from onplan.core.text import count, ending
from onplan.reporting.accounts import GRADES, Account, Check, Run, tally
from onplan.reporting.report import Report
from onplan.reporting.words import PAUSES

_TABLE_HEAD = "| Task | State | What was done | Evidence |\n|---|---|---|---|"
_SIGNS = {"verified": "✅ ", "checked": "☑️ ", "unverified": "⚠️ ", "ticked": "❓ ", "blocked": "⛔ "}
_WAIVERS = {"checks": "its checks", "plan_checks": "the plan's checks", "scope": "its scope", "merge": "the merge"}


class _Room(NamedTuple):
    width: int  # bytes for one piece of users' text
    items: int | None = None  # in each list, and in the table
    names_all: bool = True  # tasks without a row are still named


_REVIEWS = {"met": "<br>reviewed: met", "not_met": "<br>reviewed: **not met**"}
_MOST_NOTES = 15
_MOST_WARNINGS = 10
_TEST_CHANGES = {
    "added": "Tests added",
    "extended": "Tests extended",
    "rewritten": "New expectations",
    "weakened": "Tests weakened",
    "removed": "Tests removed",
}
_UNLIMITED = _Room(1_000_000)
_NARROW = 120
_ROOMS_FOR_SOME = (
    *(_Room(_NARROW, items) for items in (200, 100, 50, 20)),
    *(_Room(_NARROW, items, names_all=False) for items in (200, 100, 50, 20, 5, 1)),
)
_ROOMS = (_Room(600), _Room(_NARROW), *_ROOMS_FOR_SOME)


def markdown(report: Report, *, full: bool = False) -> str:
    """Unless `full`, the roomiest form that fits a pull request."""
    rooms = [_UNLIMITED] if full else _ROOMS if _has_room_for_every_row(report) else _ROOMS_FOR_SOME
    for room in rooms:
        if len(page := _page(report, room)) <= MOST_CHARACTERS:
            break
    return page


def _has_room_for_every_row(report: Report) -> bool:
    """Spares a large plan writing out pages that are many times too long."""
    sizes = accumulate(len(_row(report, task, _NARROW)) for task in report.tasks)
    return all(size <= MOST_CHARACTERS for size in sizes)


def _page(report: Report, room: _Room) -> str:
    width, most, full = room.width, room.items, room == _UNLIMITED
    checks = [f"- {_proof(report, check, width)}" for check in report.checks]
    graph = f"{fenced(report.mermaid, 'mermaid')}\n\nThick arrows mark the critical path."
    sections = {
        "Not proved": _listed(list(_gaps(report, width)), most),
        "Objections": _listed(list(_objections(report, width)), most),
        "Flags": _listed(list(_flags(report, width)), most),
        "Decisions": _listed([*_decisions(report, width), *_amendments(report, width)], most),
        "Waiting for a person": _listed(list(_needs(report, width)), most),
        "Tasks": _table(report, room),
        "Checks of the whole plan": _listed(checks, most),
        "Notes": _listed(list(_notes(report, width)), None if full else min(most or _MOST_NOTES, _MOST_NOTES)),
        "Dependencies": "" if report.is_a_line else graph,
        "Check output": _listed(list(_outputs(report, width)), most, "\n\n"),
    }
    parts = [f"### {heading}\n\n{body}" for heading, body in sections.items() if body]
    return "\n\n".join([*_opening(report, full), *parts])


def _opening(report: Report, full: bool) -> Iterator[str]:
    yield f"## {prose(report.title or report.plan)}"
    if report.goal:
        yield prose(report.goal, 1000)
    finished = sum(task.state in FINISHED for task in report.tasks)
    counts = "; ".join(f"{number} {GRADES[grade]}" for grade, number in report.counts.items())
    standing = f"approved, {report.mode}" if report.approved else "not approved"
    where = f" The code is now at {_commit(report)}." if report.commit else ""
    yield (
        f"**{finished} of {count(len(report.tasks), 'task')} finished** ({counts}). "
        f"{code(report.path)} is {report.state.replace('waiting_user', 'waiting for a person')} ({standing}).{where}"
    )
    if (totals := report.totals) and totals.files:
        yield totals_text(totals)
    if report.review:
        yield prose(report.review, 600)
    if warnings := [f"> {prose(warning, 400)}" for warning in report.warnings]:
        yield _listed(warnings, None if full else _MOST_WARNINGS, "\n\n")


def _listed(items: Sequence[str], most: int | None, between: str = "\n") -> str:
    if most is None or len(items) <= most:
        return between.join(items)
    return f"{between.join(items[:most])}\n\n{len(items) - most} more are left out; `onplan report --full` has them."


def _table(report: Report, room: _Room) -> str:
    """Where rows must go, the pending and the verified go first."""
    tasks = report.tasks
    by_interest = sorted(range(len(tasks)), key=lambda at: (tasks[at].state == "pending", tasks[at].verified))
    rows = [_row(report, tasks[at], room.width) for at in sorted(by_interest[: room.items])]
    parts = ["\n".join([_TABLE_HEAD, *rows])]
    if rest := [tasks[at] for at in sorted(by_interest[len(rows) :])]:
        parts.append(f"{len(rest)} more tasks have no row, for size; `onplan report --full` has them.")
    for grade in tally(task.grade for task in rest) if room.names_all else ():
        names = [prose(f"{task.id} {task.title}", 80) for task in rest if task.grade == grade]
        parts.append(f"**Also {GRADES[grade]}:** {'; '.join(names)}")
    return "\n\n".join(parts)


def _row(report: Report, task: Account, width: int) -> str:
    checks = sorted((*task.checks, *task.failing), key=lambda check: not (check.run and check.run.falls_short))
    proofs = [_proof(report, check, width, in_table=True) for check in checks[: max(3, width // 30)]]
    if len(checks) > len(proofs):
        proofs.append(f"and {count(len(checks) - len(proofs), 'more check')}")
    if witness := next((each for each in task.witnesses if each.state == "passes"), None):
        proofs.insert(0, f"{code(witness.test or witness.command, width, in_table=True)} fails without the change")
    by_project = "the project's checks" if task.evidence == "checked" else "no check"
    cells = (
        f"**{prose(task.id, 60)}** {prose(task.title, width)}",
        f"{_SIGNS.get(task.grade, '')}{GRADES[task.grade]}{_REVIEWS.get(task.review or '', '')}",
        "<br>".join(filter(None, [prose(task.summary, width), *_changes(task, width)])),
        "<br>".join(proofs) or by_project,
    )
    return f"| {' | '.join(cells)} |"


def _changes(task: Account, width: int) -> Iterator[str]:
    most = max(1, width // _NARROW)
    named = {"Files": task.files}
    for kind, label in _TEST_CHANGES.items() if task.tests else ():
        named[label] = [test.name for test in task.tests if test.change == kind]
    for label, names in named.items():
        if names:
            shown = ", ".join(code(name, width, in_table=True) for name in names[:most])
            yield f"{label}: {shown}{f' and {len(names) - most} more' if len(names) > most else ''}"


def _proof(report: Report, check: Check, width: int, *, in_table: bool = False) -> str:
    command, run = code(check.command, width, in_table=in_table), check.run
    if run is None:
        return f"{command} has not run"
    result = _result(run)
    if not run.commit:
        return f"{command} {result}, outside any commit"
    proof = f"{command} {result} on {_commit(run)}"
    if not (run.fingerprint and report.fingerprint):
        return proof
    if run.fingerprint != report.fingerprint:
        return f"{proof} (stale: the code here differs)"
    committed_since = not report.uncommitted and _commit(run) != _commit(report)
    return f"{proof}, the same code as {_commit(report)}" if committed_since else proof


def _result(run: Run) -> str:
    if run.is_empty:
        return "**ran no test**"
    if run.has_only_waived_failures:
        return "passed, but for waived failures,"
    if run.has_only_old_failures:
        return "passed, but for old failures,"
    return "passed" if run.passed else "**timed out**" if run.timed_out else f"**failed** (exit {run.exit})"


def _commit(where: Run | Report) -> str:
    return f"`{where.commit[:7]}`{' with uncommitted changes' if where.uncommitted else ''}"


def _gaps(report: Report, width: int) -> Iterator[str]:
    """The gravest first, should the list be cut."""
    for task in report.tasks:
        for check in task.checks if task.state == "done" and "checks" not in task.waived else ():
            if check.run and check.run.falls_short:
                yield f"- Task {prose(task.id)} is recorded as done, but {_proof(report, check, width)}"
    for check in report.checks:
        if check.run and check.run.falls_short:
            yield f"- The plan's check {_proof(report, check, width)}"
    for name in report.owed:
        yield f"- {code(name, width)} fails, and must pass or be waived before the plan can complete"
    for limit in report.limits:
        yield f"- {prose(limit.replace('`', ''), width)}"
    for grade in ("skipped", "ticked", "unverified"):
        for task in report.tasks:
            if task.grade == grade:
                yield f"- Task {prose(task.id)} is {grade}{_because(task.reason, width)}"


def _objections(report: Report, width: int) -> Iterator[str]:
    for task in report.tasks:
        if task.review == "not_met":
            reply = f" The agent replies: {prose(task.reply, width)}" if task.reply else ""
            yield f"- Task {prose(task.id)}: {prose(task.review_reason, width * 2)}{reply}"


def _flags(report: Report, width: int) -> Iterator[str]:
    for task in report.tasks:
        for flag in task.flags:
            said = (
                f"The agent says: {prose(flag.explanation, width)}" if flag.explanation else "Nobody has explained it."
            )
            yield f"- Task {prose(task.id)}, {_finding(flag, width)}. {said}"


def _notes(report: Report, width: int) -> Iterator[str]:
    return (f"- Task {prose(task.id)}, {_finding(note, width)}" for task in report.tasks for note in task.notes)


def _finding(finding: Finding, width: int) -> str:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return f"{code(finding.kind)}{f' at {code(place, width)}' if place else ''}: {prose(finding.text, width)}"


def _decisions(report: Report, width: int) -> Iterator[str]:
    for waiver in report.waivers:
        waived = [*(_WAIVERS.get(name, name) for name in waiver.waives), *(code(name, width) for name in waiver.debts)]
        acts = [f"waived {' and '.join(waived)}"] if waived else []
        acts += [f"accepted {prose(flag, width)}" for flag in waiver.flags]
        acts += ["overruled the reviewer"] if waiver.objection else []
        about = f"Task {prose(waiver.task)}" if waiver.task else "The plan"
        yield f"- {about}: a person {'; '.join(acts)}{_because(waiver.reason, width)}"
    for command in report.dropped:
        yield f"- {code(command, width)} was dropped at approval, and does not run"


def _because(reason: str, width: int) -> str:
    return f": {prose(reason, width)}" if reason else ""


def _amendments(report: Report, width: int) -> Iterator[str]:
    for each in report.amendments:
        yield f"- Amended by a person (revision {each.revision}, {each.mode}): {prose(each.summary, width * 4)}"


def _needs(report: Report, width: int) -> Iterator[str]:
    for need in report.needs:
        about = f"Task {prose(need.task)}" if need.task else "The plan"
        kind = f" (the agent {PAUSES[need.kind]})" if need.question else " is blocked" if need.kind == "blocked" else ""
        command = f" {code(need.command)}" if need.text.endswith(":") and not need.question else ""
        yield f"- {about}{kind}: {prose(need.text, width)}{command}"


def _outputs(report: Report, width: int) -> Iterator[str]:
    checks = (*(check for task in report.tasks for check in task.checks), *report.checks)
    runs = {(check.command, check.run.at): check.run for check in checks if check.run}
    for run in runs.values():
        if run.output and run.output.strip():
            yield f"{code(run.command, width)} exited {run.exit}:\n\n{block(ending(run.output, width * 7))}"
