"""What onplan itself tells the person about a plan's evidence, whatever the agent says."""

from __future__ import annotations

from onplan.core.standing import THROWN_AWAY
from onplan.core.text import count, line, quoted, some, word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from onplan.core.findings import Finding
    from onplan.core.proof import Debt, Totals
    from onplan.core.standing import Standing

_MOST_TOLD = 10  # flags, objections or questions


def last_word(standing: Standing) -> list[str]:
    """How a complete plan ended, in a few lines."""
    lines = [f"Evidence: {tally(standing)}."]
    if (totals := standing.progress.totals) and totals.files:
        lines.append(totals_text(totals))
    lines += review_lines(standing)
    flagged = [(task.id, flag) for at, task in enumerate(standing.tasks) for flag in standing.flags(at)]
    for name, flag in flagged[:_MOST_TOLD]:
        lines.append(f"Task {line(name)} is flagged: {flag_text(flag)}. {said_of(flag.explanation)}")
    if flagged:
        more = f"`onplan report` has {len(flagged) - _MOST_TOLD} more. " if len(flagged) > _MOST_TOLD else ""
        lines.append(f"{more}If you agree: onplan accept {word(flagged[0][0])}")
    if left := [standing.tasks[index].id for index in standing.left_optional]:
        lines.append(
            f"Optional, and left undone: task {some(left)}. An agent takes one up with: onplan start {word(left[0])}"
        )
    if grown := [standing.tasks[index].id for index in standing.has_open_steps]:
        lines.append(f"Steps that were added under task {some(grown)} were never approved, and are still open.")
    if replaced := standing.progress.replaced:
        lines.append(f"The plan's file was restored. What it held is kept in {some(replaced)}.")
    lines += [f"Never answered: {quoted(each.text, 300)}" for each in standing.progress.questions[:_MOST_TOLD]]
    return [*lines, *limits_of(standing)]


def review_lines(standing: Standing, fingerprint: str = "") -> list[str]:
    """What the reviewer found and what it cost, then each objection that stands. `fingerprint` is of the code now."""
    reviews = standing.progress.reviews
    if not reviews.by:
        why = "no host that can review did the work" if standing.contract.reviewer else "it was off at approval"
        return [f"Not reviewed: {why}."] if standing.progress.state == "complete" else []
    stored, pairs = standing.progress.tasks, zip(standing.keys, standing.tasks, strict=True)
    tasks = {task.id: standing.progress.task(key) for key, task in pairs if "review" in stored.get(key, {})}
    met = sum(bool(task.review and task.review.verdict == "met") for task in tasks.values())
    tokens = f" and {reviews.tokens:,} tokens" if reviews.tokens else ""
    money = f" and ${reviews.dollars:.2f}" if reviews.dollars else tokens
    cost = f"It took {reviews.seconds:.0f} s{money}."
    objected = [(name, task.objection) for name, task in tasks.items() if task.objection]
    others = {"not": len(objected), "overruled by a person": len(tasks) - met - len(objected)}
    found = ", ".join([f"{count(met, 'task')} met", *(f"{number} {how}" for how, number in others.items() if number)])
    is_outdated = fingerprint != reviews.fingerprint if fingerprint else reviews.is_outdated
    since = " The code has changed since." if is_outdated else ""
    sent_back = f", after {count(reviews.rounds, 'round')} of objections" if reviews.rounds else ""
    lines = [f"Review by {reviews.by}: {found}{sent_back}. {cost}{since}"]
    if reviews.failure:
        earlier = f" What stands: {found}." if tasks else ""
        lines = [f"Not reviewed by {reviews.by}: {line(reviews.failure, 800)}.{earlier} {cost}"]
    return [
        *lines,
        *(f"It objects to task {line(name)}: {quoted(text, 1500)}" for name, text in objected[:_MOST_TOLD]),
    ]


def totals_text(totals: Totals) -> str:
    return (
        f"{count(totals.files, 'file')} changed. Tests: {totals.tests_added} added, {totals.tests_removed} removed, "
        f"{totals.tests_rewritten} with new expectations."
    )


def tally(standing: Standing) -> str:
    grades = [standing.evidence(index) for index in range(len(standing.tasks))]
    parts = [f"{grades.count(grade)} {grade}" for grade in ("verified", "checked", "unverified")]
    return ", ".join([*parts, f"{skipped} skipped"] if (skipped := standing.states.count("skipped")) else parts)


def limits_of(standing: Standing) -> Iterator[str]:
    """What the checks did not or could not look at."""
    progress = standing.progress
    for command, number in progress.old.items():
        yield f"Ignored: {count(number, 'failure')} of `{line(command, 100)}` from before the approval."
    for command, why in progress.unstarted.items():
        yield f"`{line(command, 100)}` is set aside, because it cannot start here: {line(why)}."
    for command in progress.at_approval:
        if (baseline := progress.baseline_of(command)) and baseline.remark:
            yield f"`{line(command, 100)}`: {baseline.remark}."
    if progress.flaky:
        yield f"Flaky, since they failed once and then passed: {some(progress.flaky)}."
    stored = [(task, progress.tasks.get(key, {})) for key, task in zip(standing.keys, standing.tasks, strict=True)]
    debts = [*progress.waived_debts, *(each for _, data in stored for each in data.get("waived_debts", ()))]
    waived = [test or f"`{command}`" for command, test in debts]
    for name, what in (("checks", "the checks of task {}"), ("presence", "merging the work of task {}")):
        waived += [what.format(task.id) for task, data in stored if name in data.get("waived", ())]
    if waived:
        yield f"A person waived {some(waived)}."
    yield from absences(standing)


def absences(standing: Standing, *, with_waived: bool = True) -> Iterator[str]:
    places: dict[str, list[str]] = {}
    for key, task in zip(standing.keys, standing.tasks, strict=True):
        if key in standing.elsewhere and not standing.away:
            if not with_waived and "presence" in standing.progress.task(key).waived:
                continue
            places.setdefault(standing.elsewhere[key], []).append(task.id)
    for place, names in places.items():
        yield f"The work of task {some(names)} is on {line(place)}, not here, so the checks here say nothing of it."


def losses(standing: Standing) -> list[str]:
    if not (lost := standing.open_for_loss):
        return []
    names, tasks = some([standing.tasks[index].id for index in lost]), map(standing.task_progress, lost)
    paths = {path for task in tasks if (done := task.work or task.lost_work) for path in done.before}
    who = f"Tasks {names} are" if lost[1:] else f"Task {names} is"
    return [f"{who} open again: {THROWN_AWAY}. It was in {some(sorted(paths), 3)}."]


def scattered_text(standing: Standing) -> str:
    """The command that waives it follows."""
    names = some([standing.tasks[index].id for index in standing.scattered])
    places = some(sorted({standing.elsewhere[standing.keys[index]] for index in standing.scattered}))
    return (
        f"the plan cannot complete here, since the work of task {names} is on {places}. "
        "Run `onplan done` where all of it is, as after a merge. If it was merged and then rewritten, "
        "delete its branch first. A person can complete it as it is:"
    )


def said_of(explanation: str) -> str:
    return f"The agent says: {quoted(explanation, 400)}" if explanation else "Nobody has explained it."


def flag_text(flag: Finding) -> str:
    place = f"{line(flag.path, 200)}:{flag.line}" if flag.line else line(flag.path, 200)
    return f"{flag.kind}{f' at {place}' if place else ''}: {line(flag.text, 400)}"


def debts_text(owed: Sequence[Debt]) -> str:
    return some([debt.test or f"`{debt.command}`" for debt in owed])
