"""The review that stands between a plan's passing checks and its completion."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from onplan.core import facts, review_brief
from onplan.core.contract import Reviewer
from onplan.core.last_word import flag_text, limits_of
from onplan.core.review_brief import TaskFacts
from onplan.core.text import line, quoted, some
from onplan.core.verdict import review
from onplan.evidence import private
from onplan.evidence.diffs import diffs_of
from onplan.evidence.reviewer import Host, Said, Setting, ask
from onplan.project import claims, host_variables, reading
from onplan.project.checker import Checker
from onplan.project.credit import own_change
from onplan.project.marking import write_marks
from onplan.project.memos import Memo
from onplan.project.privacy import Scrub, scrubber
from onplan.store.approvals import state_folder

if TYPE_CHECKING:
    from onplan.core.standing import Standing

MOVED = "the code changed while it was being read"
_CUT_OFF = "it was cut off twice, by Escape or by a hook's time limit; `onplan review` starts one now"
_REDIRECTED = "`env` in the project's .claude settings has changed since the approval; `onplan review` starts one now"
_MOST_BEGUN = 2
_LEAST_SECONDS, _LEAST_DOLLARS = 1, 0.001
# By plan: the subject of a review that was begun and has not ended, and how often.
_BEGUN: Memo[tuple[str, int]] = Memo("reviewing:", tuple)


def subject_now(checker: Checker) -> str:
    checker.look()
    return review.subject_of(checker.standing, checker.fingerprint)


def hold_review(checker: Checker, by: Host | str, limits: Reviewer) -> Standing:
    """Has the finished tasks reviewed by a host or a command, and records what comes of it."""
    project, standing, subject = checker.project, checker.standing, subject_now(checker)
    earlier, begun = _BEGUN.get(project, standing.id) or ("", 0)
    begun = begun if earlier == subject else 0
    _BEGUN.set(project, (subject, begun + 1), standing.id)
    verdicts, total = dict[str, facts.Reviewed](), Said(failure=_CUT_OFF if begun >= _MOST_BEGUN else "")
    if isinstance(by, Host) and host_variables.have_changed(project, standing.id):
        total = Said(failure=_REDIRECTED)
    if not total.failure:
        verdicts, total = _ask_in_parts(checker, by, limits)
        checker.forget_look()
        if checker.look_again(only_by_products=True):
            verdicts = {name: each for name, each in verdicts.items() if each.verdict == "not_met"}
            total = replace(total, failure=total.failure or MOVED)
        else:
            subject = subject_now(checker)  # files that the reviewer itself wrote are no new work
    ids = {standing.tasks[index].id: index for index in review.to_review(standing)}
    failure = total.failure or _what_is_unjudged(checker, ids, verdicts)
    verdicts = {name: each for name, each in verdicts.items() if review.counts(each)}
    objected = [ids[name] for name, verdict in verdicts.items() if verdict.verdict == "not_met"]
    ended = facts.ReviewEnded(
        by=by.name if isinstance(by, Host) else "your command",
        subject=subject,
        fingerprint=checker.fingerprint,
        failure=scrubber(project)(failure),
        is_round=bool(objected) and not standing.remaining,
        seconds=total.seconds,
        dollars=total.dollars,
        tokens=total.tokens,
    )
    with project.ledger:
        _BEGUN.set(project, None, standing.id)
        if claims.reload(project, standing).progress.moves != standing.progress.moves:
            ended, verdicts, objected = ended.replace(subject="", is_round=False), {}, []  # it judged other tasks
        project.record(standing.id, ended)
        for name, verdict in verdicts.items():
            project.record(standing.id, verdict, standing.keys[ids[name]])
    return _send_back(checker, objected)


def _what_is_unjudged(checker: Checker, asked: Iterable[str], verdicts: Mapping[str, facts.Reviewed]) -> str:
    """Why the answer leaves some task unreviewed, or nothing."""
    usable = {name for name, each in verdicts.items() if review.counts(each)}
    if not (unjudged := [name for name in asked if name not in usable]):
        return ""
    doubts = [f"task {line(name)}: {quoted(each.reason, 300)}" for name, each in verdicts.items() if name not in usable]
    what = f"task {some(unjudged)}" if usable else "any task"
    more = f"with no file and line, it doubts {some(doubts, 2)}" if doubts else f"see {_log_of(checker)}"
    return f"its answer held no usable verdict on {what}; {more}"


def dispute_unanswered(checker: Checker) -> Standing:
    """Work was handed in again with the code and explanations that the reviewer has already objected to."""
    standing = checker.standing
    objected = [at for at in review.to_review(standing) if standing.task_progress(at).objection]
    return _send_back(checker, [] if standing.progress.reviews.failure else objected, is_final=True)


def record_outdated(checker: Checker) -> None:
    failure = "the code has changed since it was read, and no reviewer is on now"
    ended = facts.ReviewEnded(by=checker.standing.progress.reviews.by, subject=subject_now(checker), failure=failure)
    checker.project.record(checker.standing.id, ended)


def _send_back(checker: Checker, objected: Sequence[int], *, is_final: bool = False) -> Standing:
    """To the agent, or in the end to the person."""
    project = checker.project
    with project.ledger:
        standing = reading.load(project, checker.standing.progress)
        for index in objected:
            reason = f"the reviewer objects: {standing.task_progress(index).objection}"
            is_for_person = is_final or review.is_for_the_person(standing, index)
            fact = facts.Disputed() if is_for_person else facts.Reopened(reason=reason, is_objection=True)
            project.record(standing.id, fact, standing.keys[index])
    checker.follow(write_marks(project, standing.progress, {standing.keys[index]: "pending" for index in objected}))
    return checker.standing


def _ask_in_parts(checker: Checker, by: Host | str, limits: Reviewer) -> tuple[dict[str, facts.Reviewed], Said]:
    """A task is met only if every part that holds it says so."""
    project, standing = checker.project, checker.standing
    setting = Setting(
        tree=project.tree,
        folder=os.path.normpath(os.path.join(project.tree, standing.contract.folder)),
        private=os.path.join(state_folder(project.env), "reviews"),
        env=project.env,
        log=_log_of(checker),
    )
    spent, total, unjudged = standing.progress.reviews, Said(), set[str]()
    verdicts: list[tuple[str, facts.Reviewed]] = []
    for ids, brief in _briefs(checker):
        seconds = limits.minutes * 60 - spent.seconds - total.seconds
        dollars = limits.dollars - spent.dollars - total.dollars
        if total.failure or seconds < _LEAST_SECONDS or dollars < _LEAST_DOLLARS:
            option, limit = ("cost", limits.dollars) if dollars < _LEAST_DOLLARS else ("minutes", limits.minutes)
            said = Said(
                failure=f"it reached its limit; `onplan approve --review-{option} N` raises that from {limit:g}"
            )
        else:
            with checker.busy(seconds, "the review"):
                said = ask(by, brief, setting, seconds, dollars)
        found = {} if said.failure else review.read_answer(said.text, ids)
        verdicts += found.items()
        unjudged |= {*ids} - found.keys()
        spending = (total.seconds + said.seconds, total.dollars + said.dollars, total.tokens + said.tokens)
        total = Said("", total.failure or said.failure, *spending)
    whole = review.merged(verdicts).items()
    return {name: each for name, each in whole if each.verdict == "not_met" or name not in unjudged}, total


def _log_of(checker: Checker) -> str:
    logs = private.make_folder(os.path.join(checker.project.state_folder, "logs", checker.standing.id))
    return os.path.join(logs, "review.log")


def _briefs(checker: Checker) -> Iterator[tuple[list[str], str]]:
    project, standing, scrub = checker.project, checker.standing, scrubber(checker.project, keeps_paths=True)
    own = own_change(checker.code, standing, checker.code.at_approval(), checker.look(), of_task=False)
    diffs = diffs_of(own.change, scrub) if own else {}
    source = reading.approved_file(project, standing.contract)
    # An answer can settle what a task leaves open, or change it.
    answers = [f"Asked: {each.asked}\nThe person answered: {each.text}\n\n" for each in standing.progress.answers]
    plan_text = "".join(answers) + reading.parse(source, standing.progress, standing.contract).text
    tasks = [_facts_of(checker, index, scrub) for index in review.to_review(standing)]
    runs = (event.fact for event in project.ledger.latest_runs(standing.id))
    results = [_result(run, scrub) for run in runs if isinstance(run, facts.Checked)]
    for ids, brief in review_brief.briefs(
        scrub(plan_text), tasks, diffs, [*results, *limits_of(standing)], project.tree
    ):
        yield ids, scrub(brief)


def _result(run: facts.Checked, scrub: Scrub) -> str:
    how = "passed" if run.passed else "fails only as it did at approval" if run.has_only_old_failures else "failed"
    return f"`{run.command}` {how}: {' '.join(scrub(run.output).strip().splitlines()[-1:])[:200]}"


def _facts_of(checker: Checker, index: int, scrub: Scrub) -> TaskFacts:
    standing, ledger = checker.standing, checker.project.ledger
    key, task, progress = standing.keys[index], standing.tasks[index], standing.task_progress(index)
    finishes = (event.fact for event in ledger.events(standing.id, task=key, kinds=["done", "submitted"]))
    files = list(dict.fromkeys(path for each in finishes if isinstance(each, facts.Finished) for path in each.files))
    seen = [f"It changed: {some(files, 30)}"] if files else []
    seen += [f"`{each.test or each.command}` fails without its change" for each in progress.proof.witnesses]
    flags = progress.proof.flags
    said = [f"Flag {flag_text(flag)}. The agent explains: {flag.explanation}" for flag in flags]
    if progress.objection:
        said.append(f"An earlier reader objected: {progress.objection}")
        said.append(f"The agent has worked on it since{f', and replies: {progress.reply}' if progress.reply else '.'}")
    return TaskFacts(
        id=task.id, text=scrub(task.text.strip() or task.title), facts=seen, said=[*map(scrub, said)], files=files
    )
