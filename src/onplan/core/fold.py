"""How each event changes a plan's progress. It takes any recorded event; `transitions.py` guards new ones."""

from __future__ import annotations

from onplan.core import facts
from onplan.core.progress import HANDED_IN, first_id, require_record
from onplan.core.proof import Proof, Review, Reviews
from onplan.core.questions import Answer, Question
from onplan.core.session import PAUSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from onplan.core.event import Event
    from onplan.core.progress import Progress, TaskProgress

_TREES_REMEMBERED = 8
_FLAKES_REMEMBERED = 20
_GUIDANCE_REMEMBERED = 20
_ANSWER_CHARACTERS = 8000  # more than a prompt is given; the events have them whole
_MOOT_AFTER = {
    "done": ("blocked",),
    "submitted": ("blocked",),
    "accepted": ("blocked", "pending_verification"),
    "skipped": PAUSES,
}
_UNCLAIMED = {"holder": "", "part": ""}
_CLEARED = {"blocked_by": "", "reason": "", "strikes": 0, "violations": 0, "failed_check": ""}
_AT_REST = {**_UNCLAIMED, **_CLEARED, "start_code": "", "tree": "", "failed_before": None}


def fold(plan: Progress, event: Event) -> None:
    # Nearly all of a long ledger is of these three kinds, and `verify` folds it whole, so they build no record.
    if event.kind == "noted":
        _fold_note(plan, event.task, event.data)
    elif event.kind == "checked":
        _fold_run(plan, event.task, event.data)
    elif event.kind != "held":
        _fold_fact(plan, event)
    plan.last_event, plan.last_active = event.seq, event.at


def _fold_note(plan: Progress, key: str, note: Mapping[str, Any]) -> None:
    task = plan.tasks.get(key, {})
    plan.tasks[key] = {**task, "records": task.get("records", 0) + 1}
    if note["type"] == "decision":
        plan.decisions = [*plan.decisions, note["text"][:400]][-_GUIDANCE_REMEMBERED:]
    elif note["type"] != "reflection":
        plan.learned = note["text"][:400]


def _fold_run(plan: Progress, key: str, run: Mapping[str, Any]) -> None:
    if run.get("failed_before") is not None:
        failed = {**(plan.task(key).failed_before or {}), run["command"]: run["failed_before"]}
        failed = {command: tests for command, tests in failed.items() if tests}
        plan.tasks[key] = plan.task(key).replace(failed_before=failed or None).to_data()
    elif not run["passed"] and "stage" not in run:  # a refusal in ledger format 1
        task = plan.tasks.get(key, {})
        plan.tasks[key] = task = {**task, "strikes": task.get("strikes", 0) + 1, "failed_check": run["command"]}
        if task.get("records") == 0:  # `_approve` stores this default; format 1 dropped it here, and `verify` compares
            del task["records"]


def _fold_fact(plan: Progress, event: Event) -> None:
    fact, before = event.fact, plan.task(event.task)
    if changes := _task_changes(before, fact, event.task):
        after = before.replace(**changes)
        plan.moves += after.state != before.state
        if after.state in HANDED_IN and not before.finished_before:
            after.finished_before = True
            plan.finishes += 1
        plan.tasks[event.task] = after.to_data()
    if isinstance(fact, facts.Reopened) and before.review and before.review.is_overruled:
        # The person's word was on the work as it stood. What comes of the task now is read afresh.
        plan.tasks[event.task] = plan.task(event.task).replace(review=None).to_data()
        plan.reviews = plan.reviews.replace(subject="")
    plan.__dict__.update(_plan_changes(plan, fact, event.task))
    if plan.questions or isinstance(fact, facts.Paused | facts.Answered):
        plan.__dict__.update(_question_changes(plan, fact, event))


def _task_changes(task: TaskProgress, fact: facts.Fact, key: str) -> dict[str, Any]:
    match fact:
        case facts.Started():
            claim = {"holder": fact.holder, "part": fact.part, "tree": fact.tree, "start_code": fact.baseline}
            reason = "" if task.blocked_by else task.reason  # why it was reopened still matters
            failed = task.failed_before if fact.baseline == task.start_code else None
            return {**claim, "state": "in_progress", "blocked_by": "", "reason": reason, "failed_before": failed}
        case facts.HandedOver():
            return {**_UNCLAIMED, "holder": fact.holder}
        case facts.Refused():
            return {"strikes": task.strikes + fact.is_strike, "failed_check": fact.failed_check or task.failed_check}
        case facts.Violated():
            return {"violations": task.violations + 1}
        case facts.Blocked():
            return {**_UNCLAIMED, "state": "blocked", "blocked_by": fact.blocked_by, "reason": fact.reason}
        case facts.Accepted():
            return _accept(task, fact)
        case facts.Finished():
            return _finish(task, fact, key)
        case facts.Rechecked():
            return {"proof": fact.proof}
        case facts.Reviewed():
            objections = (task.review.objections if task.review else 0) + (fact.verdict == "not_met")
            return {"review": Review(verdict=fact.verdict, reason=fact.reason, objections=objections)}
        case facts.Disputed():
            return {"state": "pending_verification"}
        case facts.Superseded():
            return {"work": None}
        case facts.Skipped():
            return {**_AT_REST, "state": "skipped", "reason": fact.reason, "review": None}
        case facts.Reopened():
            waivers = {} if fact.waived is None else {"waived": fact.waived, "waived_debts": ()}
            gone = {"work": None, "lost_work": task.work, "proof": task.proof.replace(witnesses=())}
            return {
                **_AT_REST,
                **waivers,
                **(gone if fact.is_work_gone else {}),
                "state": "pending",
                "reason": fact.reason,
                "failed_check": fact.failed_check,
            }
    return {}


def _finish(task: TaskProgress, fact: facts.Finished, key: str) -> dict[str, Any]:
    # The only transition to `done`. It runs inside the transaction that appends the event.
    if isinstance(fact, facts.Done):
        require_record(task, first_id(key))
    state = "done" if isinstance(fact, facts.Done) else "pending_verification"
    # Work that is done again has not been found met. An objection stands until the reviewer has looked again.
    is_redone = task.review and task.review.verdict == "met" and task.state != "pending_verification"
    return {
        **_AT_REST,
        "state": state,
        "proof": fact.proof or Proof(ran=fact.evidence_then == "checked"),
        "work": fact.work or task.work,
        "lost_work": None,
        "reply": fact.reply or task.reply,
        "review": None if is_redone else task.review,
    }


def _accept(task: TaskProgress, fact: facts.Accepted) -> dict[str, Any]:
    changes: dict[str, Any] = {
        "waived": sorted({*task.waived, *fact.waives}),
        "waived_debts": [*task.waived_debts, *fact.debts],
        "violations": 0,
    }
    if fact.flags:
        changes["proof"] = task.proof.replace(flags=(), accepted=[*task.proof.accepted, *task.proof.flags])
    if fact.objection and task.review:
        changes["review"] = task.review.replace(is_overruled=True)
    if task.state == "blocked":
        changes |= {**_CLEARED, "state": "in_progress" if task.start_code else "pending"}
    return changes


def _plan_changes(plan: Progress, fact: facts.Fact, key: str) -> dict[str, Any]:
    match fact:
        case facts.Opened():
            return {"path": fact.path, "tree": fact.tree, "setup": fact.setup}
        case facts.Approved():
            return _approve(plan, fact)
        case facts.Started() if fact.branch:
            return {"branches": _by_tree(plan.branches, fact.tree, fact.branch)}
        case facts.Baselined():
            return {"at_approval": {**plan.at_approval, fact.command: fact.to_data()}}
        case facts.Assessed():
            return _assess(plan, fact)
        case facts.Finished():
            _use_up_witnesses(plan, fact)
            done_code = _by_tree(plan.done_code, fact.tree, fact.baseline) if fact.baseline else plan.done_code
            return {"last_done": key, "done_code": done_code}
        case facts.Accepted():
            waived = set(map(tuple, fact.debts))
            owed = [debt for debt in plan.owed if debt.identity not in waived]
            return {"owed": owed, "waived_debts": plan.waived_debts if key else [*plan.waived_debts, *fact.debts]}
        case facts.Reopened() | facts.Disputed():
            return {"state": "open" if plan.state == "complete" else plan.state, "review_due": None}
        case facts.ReviewDue():
            return {"review_due": fact.to_data()}
        case facts.ReviewEnded():
            _forget_what_was_met(plan)
            return {"reviews": _after_review(plan.reviews, fact)}
        case facts.Completed():
            return {"state": "complete", "totals": fact.totals, "review_due": None}
        case facts.Parked() | facts.Archived():
            return {"state": fact.KIND, "reason": fact.reason}
        case facts.WentOn():
            return {"is_past_until": True}
        case facts.Restored() if fact.kept:
            return {"replaced": [*plan.replaced, fact.kept][-_GUIDANCE_REMEMBERED:]}
        case facts.Unparked():
            return {"state": "open", "reason": ""}
        case facts.Linked():
            return {"pull_request": fact.event_data()}
        case facts.Published():
            return {"published": fact.event_data()}
    return {}


def _question_changes(plan: Progress, fact: facts.Fact, event: Event) -> dict[str, Any]:
    match fact:
        case facts.Paused() if fact.question:
            asked = Question(
                id=fact.question,
                kind=fact.state,
                text=fact.reason,
                asker=event.author,
                session=fact.session,
                task=event.task,
                at=event.at,
                wants_approval=fact.wants_approval,
            )
            by_id = {each.id: each for each in plan.questions}
            return {
                "questions": list({**by_id, asked.id: asked}.values()),
                "asked": plan.asked + (asked.id not in by_id),
            }
        case facts.Answered():
            asked_once = {each.question: (each.asked, each.session) for each in plan.answers}
            known = asked_once | {each.id: (each.text[:1000], each.session) for each in plan.questions}
            answers = [each for each in plan.answers if each.question != fact.question]  # it may be a correction
            if fact.text and fact.question in known:
                text, session = known[fact.question]
                answers.append(
                    Answer(
                        question=fact.question,
                        asked=text,
                        text=fact.text[:_ANSWER_CHARACTERS],
                        session=session,
                        seq=event.seq,
                    )
                )
            still_open = [each for each in plan.questions if each.id != fact.question]
            return {"questions": still_open, "answers": answers[-_GUIDANCE_REMEMBERED:]}
        case facts.Started() | facts.Finished() | facts.Resumed() | facts.Skipped() | facts.Accepted():
            # What kept a task from being finished is past once it is, or once a person has decided about it.
            moot = _MOOT_AFTER.get(event.kind, ())
            return {
                "questions": [
                    each.replace(is_waited_for=False) if each.asker == event.author else each
                    for each in plan.questions
                    if each.task != event.task or each.kind not in moot
                ]
            }
    return {}


def _approve(plan: Progress, fact: facts.Approved) -> dict[str, Any]:
    for state, keys in (("done", fact.done), ("skipped", fact.skipped)):
        for key in keys:
            plan.tasks[key] = {"state": state, "finished_before": True, "records": plan.task(key).records}
    for key in fact.reset:
        plan.tasks.pop(key, None)
    first = {} if plan.contract else {"first_code": fact.baseline, "first_tree": fact.worked_in}
    kept = plan.approved_code if ":" in plan.approved_code else fact.baseline
    branches = _by_tree(plan.branches, fact.worked_in, fact.branch) if fact.branch else plan.branches
    place = {"contract": fact.contract, "path": fact.path, "tree": fact.tree, "branches": branches}
    # What is still owed shows again at the next run of a check that is still approved.
    return {
        **first,
        **place,
        "approved_code": kept,
        "is_past_until": False,
        "review_due": None,
        "state": "open",
        "reason": "",
        "fresh": {},
        "owed": (),
    }


def _assess(plan: Progress, fact: facts.Assessed) -> dict[str, Any]:
    earlier = plan.fresh if fact.fingerprint == plan.code else {}
    standing = {command: exited_0 for command, exited_0 in earlier.items() if command not in fact.old}
    reviews = {"reviews": plan.reviews.replace(is_outdated=fact.fingerprint != plan.reviews.fingerprint)}
    return {
        **(reviews if plan.reviews.by else {}),
        "code": fact.fingerprint,
        "fresh": {**standing, **fact.fresh} if fact.fingerprint else {},
        "old": {command: number for command, number in {**plan.old, **fact.old}.items() if number},
        "unstarted": {command: why for command, why in {**plan.unstarted, **fact.unstarted}.items() if why},
        "flaky": list(dict.fromkeys([*plan.flaky, *fact.flaky]))[-_FLAKES_REMEMBERED:],
        "owed": plan.owed if fact.owed is None else fact.owed,
    }


def _after_review(before: Reviews, fact: facts.ReviewEnded) -> Reviews:
    return Reviews(
        by=fact.by,
        subject=fact.subject,
        fingerprint=fact.fingerprint,
        failure=fact.failure,
        rounds=before.rounds + fact.is_round,
        seconds=round(before.seconds + fact.seconds, 1),
        dollars=round(before.dollars + fact.dollars, 4),
        tokens=before.tokens + fact.tokens,
    )


def _forget_what_was_met(plan: Progress) -> None:
    """It was said of other code. The new verdicts follow."""
    for key in [key for key, data in plan.tasks.items() if "review" in data]:
        if (task := plan.task(key)).review and task.review.verdict == "met":
            plan.tasks[key] = task.replace(review=None).to_data()


def _use_up_witnesses(plan: Progress, fact: facts.Finished) -> None:
    """A witness serves one task, so another that began with the same check failing cannot use it too."""
    used = {witness.command for witness in fact.proof.witnesses} if fact.proof else set()
    for key, data in plan.tasks.items() if used else ():
        if not used.isdisjoint(failed := data.get("failed_before") or {}):
            unused = {command: tests for command, tests in failed.items() if command not in used}
            plan.tasks[key] = plan.task(key).replace(failed_before=unused or None).to_data()


def _by_tree(known: Mapping[str, str], tree: str, value: str) -> dict[str, str]:
    """With `value` for `tree`. Of the linked worktrees, only the latest few are kept."""
    linked = [item for item in known.items() if item[0] not in ("", tree)][-_TREES_REMEMBERED:]
    return {**({"": known[""]} if "" in known else {}), **dict(linked), tree: value}
