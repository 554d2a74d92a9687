"""A host's plan mode: accepting a plan there copies it into the project, approves it and binds the session."""

from __future__ import annotations

import os
import time

from onplan.core.errors import InputError, LedgerError
from onplan.core.text import TAG, line
from onplan.hooks.model import HookEvent, Reply
from onplan.project.memos import PROPOSED, Proposed
from onplan.project.watch import EVERY_MOMENT, set_watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.ops.proposal import Proposal
    from onplan.project.project import Project

ADVICE = f"{TAG} An accepted plan is enforced. Write each task as `### Phase N: title`, and name its files and tests."
_PROPOSAL_SECONDS = 24 * 3600


def on_plan_proposed(project: Project, event: HookEvent) -> Reply:
    """Approves nothing. It only keeps watch, since "approve and clear context" fires no event of its own."""
    if not event.subagent:
        _set_proposal(project, Proposed(session=event.session, at=time.time()))
    return Reply()


def follow_proposal(project: Project, event: HookEvent) -> Reply:
    if not (proposal := PROPOSED.get(project)):
        return Reply()
    is_ours = proposal.session == event.session and not event.subagent
    text = event.read_accepted_plan() if is_ours and proposal.cleared and event.read_accepted_plan else ""
    if text:
        return on_plan_accepted(project, event.replace(plan=text))
    turn_ended = event.kind == "stop" or (event.kind == "prompt" and not event.plan_mode)
    if (is_ours and turn_ended) or abs(time.time() - proposal.at) > _PROPOSAL_SECONDS:
        _set_proposal(project, None)
    return Reply()


def on_plan_accepted(project: Project, event: HookEvent) -> Reply:
    from onplan.hooks.slash import approve_in_session

    if event.subagent:
        return Reply()
    agent, project.actor = project.actor, project.actor.replace(is_agent=False)
    live = project.live_plans()
    try:
        _set_proposal(project, None)
        reply = approve_in_session(project, proposal := _copy_and_propose(project, event.plan))
    except LedgerError:
        raise
    except InputError as error:
        return Reply(notice=f"onplan: this plan is NOT enforced: {error}")
    finally:
        project.actor = agent
    kept = [
        f"Your earlier plan {line(plan.path)} is unfinished and is kept. Return to it with "
        f"`onplan resume {plan.id}`, or drop it with `onplan archive {plan.id}`."
        for plan in live
        if plan.id != proposal.progress.id
    ]
    return reply + Reply(notice="\n".join(kept))


def _copy_and_propose(project: Project, text: str) -> Proposal:
    from onplan.core.graph import validate
    from onplan.core.limits import PLAN_BYTES
    from onplan.formats import read_document
    from onplan.ops.init import create, named_folder
    from onplan.ops.proposal import propose
    from onplan.store import files

    data = text.encode(errors="replace")
    if len(data) > PLAN_BYTES:
        raise InputError("the accepted plan is too large")
    plan = read_document(data, "the accepted plan").plan
    validate(plan.tasks)
    first = named_folder(project, plan.title or "plan")
    taken = {each.path: each.state for each in project.plans()}
    for number in range(1, 10_000):
        path = os.path.join(f"{first}-{number}" if number > 1 else first, "task_plan.md")
        is_open = taken.get(files.relative(path, project.tree), "open") == "open"
        if not os.path.lexists(path) or (is_open and files.read_limited(path, path) == data):
            break
    create(project, path, data)
    return propose(project, path)


def _set_proposal(project: Project, proposal: Proposed | None) -> None:
    if proposal or project.has_ledger:
        with project.ledger:
            PROPOSED.set(project, proposal)
            set_watch(project, "proposal", EVERY_MOMENT if proposal else [])
