"""After a tool: save findings after two look-ups, and do not repeat what keeps failing."""

from __future__ import annotations

import os
import re
import time

from onplan.core.brief import strike_advice
from onplan.core.guard import onplan_calls
from onplan.core.hashing import digest
from onplan.core.text import TAG, word
from onplan.hooks.model import HookEvent, Reply
from onplan.ops.brief import notes_files
from onplan.project import binding
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project

_LOOKUPS_UNSAVED = 2
_FAILURES_KEPT = 20


def on_after_tool(project: Project, event: HookEvent) -> Reply:
    return Reply()  # `on_event` adds a brief that is owed


def on_lookup(project: Project, event: HookEvent) -> Reply:
    if not project.has_ledger:
        return Reply()
    with project.ledger as ledger:
        if not (standing := binding.open_standing(project, session := ledger.session(event.session))):
            return Reply()
        findings = notes_files(project, standing)[0]
        saved = os.path.exists(findings) and os.path.getmtime(findings) > session.looked_up_at
        unsaved = 1 if saved else session.lookups + 1
        ledger.save_session(session.replace(lookups=unsaved % _LOOKUPS_UNSAVED, looked_up_at=time.time()))
    if unsaved < _LOOKUPS_UNSAVED:
        return Reply()
    place = word(files.relative(findings, project.tree))
    return Reply(context=f'{TAG} Two look-ups are unsaved. Put your findings in {place}, or: onplan note -m "finding"')


def on_failure(project: Project, event: HookEvent) -> Reply:
    """A strike is the same command failing the same way, within one task. `done` counts its own."""
    if not project.has_ledger or any(verb == "done" for verb, _ in onplan_calls(event.command)):
        return Reply()
    with project.ledger as ledger:
        if not (standing := binding.open_standing(project, session := ledger.session(event.session))):
            return Reply()
        without_timings = re.sub(r"\d[\d.,:]*\s*(?:m?s|sec\w*)\b|0x\w+|\d+:\d\d:\d\d", "", event.error[-2000:])
        failure = digest(f"{standing.progress.finishes} {event.command} {without_timings}")[:12]
        counts = dict(list((session.failures or {}).items())[-_FAILURES_KEPT:])
        strikes = counts[failure] = counts.pop(failure, 0) + 1
        ledger.save_session(session.replace(failures=counts))
    if strikes < 2:  # one failure is ordinary work
        return Reply()
    return Reply(context=f"{TAG} That command has failed the same way {strikes} times. {strike_advice(strikes)}")
