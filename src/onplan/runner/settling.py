"""What comes back from an attempt: it lands, or the ledger learns why not."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from onplan.core.mentions import named_files
from onplan.core.text import some, word
from onplan.ops.attempts import unlanded
from onplan.project import marking
from onplan.project.project import NOTES_FILES
from onplan.runner import uncommitted
from onplan.runner.attempts import Attempt
from onplan.runner.blame import trouble_of_review
from onplan.runner.context import Run
from onplan.runner.holds import LANDING
from onplan.runner.job import (
    BLOCKS,
    REFUSALS,
    STRIKES,
    TROUBLES,
    Report,
    attempt_ref,
    first_line,
    kept_folder,
    kept_text,
    push_command,
    stopped,
)
from onplan.runner.landing import StalledError
from onplan.system.git import GitError

_SILENT = "WritebackRequiredError: the agent ended with no message, and a task needs one as its thought record"
_GUESSES_BELIEVED = 2  # of one task
_MOST_PAID_TROUBLES = 12  # of one task, each after work was done. With the waits, that is about an hour
_ENDINGS = {
    "old_failures": "fails only on old failures",
    "stranded": "cannot land",
    "ignored": "cannot land",
    "unchanged": "did nothing",
    "host_limit": "met a usage limit, which is no strike",
    "host_outage": "met an outage, which is no strike",
    "host_signed_out": "was turned away, which is no strike",
    "not_started": "could not start, which is no strike",
}


def collect(run: Run, *, may_fetch: bool = True) -> None:
    """Takes in the reports of the attempts that are over."""
    performer = run.performer
    waiting = {each.token: each for each in run.attempts if not each.report and each.token not in performer.under_way}
    reports = run.clerk.reports(waiting)
    for token, attempt in waiting.items():
        if not (report := performer.report_of(token) or reports.get(token)):
            continue
        is_away = attempt.queue != run.clerk.me.queue and (report.pushed or report.outcome == "lost")
        if not is_away or (may_fetch and _fetch(run, attempt, report)):
            _receive(run, attempt, report)


def collect_own(run: Run) -> None:
    """Once this machine's attempts have been stopped. It needs no database."""
    for attempt in run.attempts:
        if not attempt.report and attempt.queue == run.clerk.me.queue and attempt.token not in run.performer.under_way:
            report = run.performer.report_of(attempt.token) or stopped(has_begun=False)
            _receive(run, attempt, report)


def _fetch(run: Run, attempt: Attempt, report: Report) -> bool:
    """False while the git remote fails. A worker that died may have pushed first."""
    repository, remote, began = run.performer.repository, run.options.remote, time.time()
    ref = attempt_ref(run.standing.id, attempt.token)
    if not repository.has_remote(remote):
        return True
    if report.pushed and attempt.queue in run.holds.active(began):
        return False
    try:
        with run.interrupts.immediate():
            repository.fetch(remote, ref, into=ref)
            repository.fetch_large_files(remote, ref)
    except GitError as error:
        if report.pushed:
            run.say("warning", attempt.task, f"its work could not be fetched: {error}")
            run.hold(attempt.queue, Report("host_outage"), began)
        return not report.pushed
    return True


def _receive(run: Run, attempt: Attempt, report: Report) -> None:
    repository, ref = run.performer.repository, attempt_ref(run.standing.id, attempt.token)
    if report.outcome == "lost" and not report.commit:
        report.commit = repository.resolve(ref)
    if report.log:
        log = Path(run.project.root, attempt.log)
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(report.log, encoding="utf-8")
    for name, versions in zip(NOTES_FILES, (report.findings, report.progress), strict=True):
        if versions:
            file = Path(run.project.plan_file(run.standing.progress)).with_name(name)
            uncommitted.merge_notes(repository, file, *versions)
    run.spending.add_attempt(report)
    wording = run.standing.tasks[index].text if (index := index_of(run, attempt)) is not None else ""
    has_findings = bool(report.findings or (report.progress and NOTES_FILES[1] in wording))
    run.attempts.receive(attempt, replace(report, log="", findings=[], progress=[], has_findings=has_findings))
    run.performer.forget(attempt.token)
    run.clerk.forget(attempt.token)
    if report.pushed and repository.has_remote(run.options.remote):
        with suppress(GitError), run.interrupts.immediate():  # only litter is left behind
            repository.push(run.options.remote, "", ref)
    _hear_of_host(run, attempt)


def _hear_of_host(run: Run, attempt: Attempt) -> None:
    """At once, so that no other task is sent into the same trouble."""
    report, index = attempt.report, index_of(run, attempt)
    assert report
    if report.is_guess and run.troubles[attempt.key] >= _GUESSES_BELIEVED:
        report.outcome = "failed"
    elif report.outcome in TROUBLES and report.changed and not report.resets_at:
        run.paid_troubles[attempt.key] += 1
        if run.paid_troubles[attempt.key] >= _MOST_PAID_TROUBLES:
            why = f"task {word(attempt.task)} was cut short {_MOST_PAID_TROUBLES} times ({first_line(report.evidence)})"
            run.holds.give_up(attempt.queue, why)
    if report.outcome in TROUBLES:
        run.troubles[attempt.key] += 1
        _end(run, attempt, report, index)
        run.hold(attempt.queue, report, attempt.sent)
    elif report.outcome not in ("interrupted", "lost"):
        run.holds.lift(attempt.queue, attempt.sent)
    if report.outcome == "paused":  # not left for its turn to land, since the person may answer at any moment
        _end(run, attempt, report, index)


def index_of(run: Run, attempt: Attempt) -> int | None:
    """The position of the attempt's task, unless a person has changed, skipped or taken it since."""
    standing = run.standing
    if attempt.key not in standing.keys:
        return None
    index = standing.keys.index(attempt.key)
    return index if standing.tasks[index].digest == attempt.digest and run.has_claim(index) else None


def stall(run: Run, error: StalledError) -> None:
    run.display.say("warning", f"Nothing can be checked: {first_line(str(error))}")
    run.hold(LANDING, Report("not_started", str(error)), time.time())


def waits_for_reviewer(run: Run) -> bool:
    """Just after an attempt to close. A limit that the reviewer met is waited out like an agent's."""
    standing = run.reload()
    report = trouble_of_review(standing.progress.reviews.failure, datetime.now())
    if not report or standing.remaining or not standing.is_enforced or standing.progress.state != "open":
        return False
    run.display.say("warning", f"The review must wait: {report.evidence}")
    run.hold(LANDING, report, time.time())
    return True


def settle(run: Run, attempt: Attempt) -> None:
    report, index = attempt.report, index_of(run, attempt)
    assert report
    if report.outcome == "finished":
        contract = run.standing.progress.contract
        try:
            report = _land(run, attempt, report, index)
        except StalledError as error:
            stall(run, error)
            return
        run.holds.lift(LANDING, time.time())
        if report.outcome == "interrupted" and run.reload().progress.contract != contract:
            return  # the plan was amended meanwhile, so the next run lands it
        if report.outcome == "failed" and run.reload().progress.state in ("parked", "archived"):
            return
    _end(run, attempt, report, index)
    if report.outcome == "landed" and not report.evidence:
        waits_for_reviewer(run)


def _end(run: Run, attempt: Attempt, report: Report, index: int | None) -> None:
    if report.commit and not report.changed and report.outcome in (*STRIKES, "scope"):  # there is nothing to keep
        run.performer.repository.git("update-ref", "-d", attempt_ref(run.standing.id, attempt.token))
        report.commit = ""
    is_refused_again = bool(report.accepted_as) and report.outcome in REFUSALS
    is_blocked = index is not None and (report.outcome in BLOCKS or is_refused_again)
    with run.project.ledger:
        run.attempts.end(attempt, report)
        if report.outcome == "paused" and all(each.task != attempt.key for each in run.reload().progress.questions):
            is_blocked = False  # it has been answered already
        if is_blocked:
            run.block(attempt.key, _blocker(attempt, report), takes_back=is_refused_again)
    if is_blocked or report.outcome == "scope":
        run.standing = marking.write_marks(run.project, run.standing.progress, {attempt.key: "pending"})
    run.waits.pop(attempt.key, None)
    _announce(run, attempt, report)


def _blocker(attempt: Attempt, report: Report) -> str:
    if report.outcome == "paused":
        return f"the agent paused: {report.evidence}"
    if report.outcome == "old_failures":
        return (
            f"{first_line(report.evidence)}, and only tests that already failed at approval fail it. "
            f"To waive that and land the work: onplan accept {word(attempt.task)}"
        )
    verdict = report.evidence.partition("\n")[0]
    return f"the accepted attempt does not land: {verdict}" if report.accepted_as else report.evidence


def _land(run: Run, attempt: Attempt, report: Report, index: int | None) -> Report:
    if index is None:
        if commit := run.branch.landing_of(attempt.token, attempt.base):
            return replace(report, outcome="landed", commit=commit, evidence="")
        return replace(report, outcome="interrupted", evidence="its task was changed, skipped or taken over")
    if not report.accepted_as and (work := unlanded(run.project, run.standing.id, attempt.key)) and work.accepted:
        return replace(report, outcome="interrupted", evidence="a person has accepted an earlier attempt")
    if report.accepted_as == "stranded" and (pushes := _unpublished(run, attempt)):
        why = f"its work in a submodule is not pushed yet. To land it: {' && '.join(pushes)}"
        return replace(report, outcome="stranded", evidence=f"{why} && onplan accept {word(attempt.task)}")
    if not report.message and all(note["verb"] == "pause" or not note["text"] for note in report.notes):
        return replace(report, outcome="failed", evidence=_SILENT)
    attempt.task = run.standing.tasks[index].id  # the plan may have been renumbered
    denials = report.evidence  # of a finished attempt: what the host's permissions refused
    if not (result := _without_change(run, report, index)):
        with run.acting_for(index):
            result = run.landing.land(run.standing, attempt, report)
    if denials and result.outcome in STRIKES:
        result.evidence = f"{denials}, and {result.evidence}"
    return result


def _unpublished(run: Run, attempt: Attempt) -> list[str]:
    """The commands that push the kept submodules whose remotes still lack their work."""
    repository, store = run.performer.repository, kept_folder(run.standing.id, attempt.token)
    pushes = []
    for copy in sorted(Path(run.project.root, store).rglob("?*.git")):
        place = f"--git-dir={copy}"
        with suppress(GitError), run.interrupts.immediate():
            repository.git(place, "fetch", "--quiet", "origin", "+refs/heads/*:refs/remotes/origin/*", timeout=120)
        if repository.ask(place, "rev-list", "-1", "HEAD", "--not", "--remotes"):
            pushes.append(push_command(copy.relative_to(run.project.root).as_posix(), attempt.token))
    return pushes


def _without_change(run: Run, report: Report, index: int) -> Report | None:
    """An agent that changed nothing has not finished, whatever its last message says. It must give its reason."""
    is_reply = bool(run.standing.task_progress(index).objection)
    if report.changed or report.explanation or report.accepted_as or is_reply:
        return None
    task = run.standing.tasks[index]
    names = [f"/{name.removeprefix('./').rstrip('/')}/" for name in named_files(task.text)]
    if report.has_findings and (not names or any(name in task.text for name in NOTES_FILES)):
        return None  # notes may be all that the task asks for
    places = {path: f"/{path.rstrip('/')}/" for path in report.kept}
    if asked := [path for path, place in places.items() if any(name in place or place in name for name in names)]:
        what = f"all that it made is {some(asked)}, which git ignores or no commit may hold. It is in {report.kept_in}."
        return replace(report, outcome="ignored", evidence=f"{what} If that will do: onplan accept {word(task.id)}")
    what = "nothing that a commit may hold" if report.kept else "only the notes" if report.has_findings else "nothing"
    return replace(report, outcome="unchanged", evidence=f"it changed {what}, so the task is not done")


def _announce(run: Run, attempt: Attempt, report: Report) -> None:
    if report.outcome == "landed":
        run.say("good", attempt.task, f"landed as {report.commit[:7]} after {report.seconds:.0f} s")
        if report.evidence:
            run.display.say("warning", first_line(report.evidence))
    else:
        what = _ENDINGS.get(report.outcome) or report.outcome.replace("_", " ")
        run.say("warning", attempt.task, f"attempt {attempt.number} {what}: {first_line(report.evidence)}")
        for question in (each for each in run.standing.progress.questions if each.session == attempt.token):
            run.display.say("plain", f'  to answer: onplan answer {question.id} -m "your answer"')
        if report.outcome in (*STRIKES, "not_started"):
            run.display.say("quiet", f"  log: {attempt.log}")
        if report.commit:
            run.display.say("quiet", f"  its work is kept: git show {report.commit[:12]}")
    if kept := kept_text(report):
        run.display.say("quiet", f"  {kept}")
        run.kept.append(f"Task {word(attempt.task)}: {kept}")
