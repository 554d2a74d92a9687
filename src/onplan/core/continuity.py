"""The continuity rule, for other orchestrators: finished work must lead to a dispatch or a legal pause."""

from __future__ import annotations

from collections.abc import Mapping

from onplan.core.record import Record
from onplan.core.session import PAUSES

MATCHED_FIELDS = ("planId", "currentTask", "nextDerivedAction")
RECEIPT_FIELDS = (*MATCHED_FIELDS, "dispatchedAt", "dispatchRunId", "childSessionKey", "replyClosureState")


class Continuity(Record):
    ok: bool
    verdict: str
    reason: str


def next_action(facts: Mapping[str, object]) -> object:
    stated = facts.get("nextDerivedAction")
    return stated if _is_given(stated) else facts.get("derivedAction")


def missing_fields(receipt: Mapping[str, object]) -> list[str]:
    return [name for name in RECEIPT_FIELDS if not _is_given(receipt.get(name))]


def evaluate_continuity(facts: Mapping[str, object]) -> Continuity:
    if facts.get("taskState") != "complete":
        return _passed("task_not_complete")
    if not _is_given(next_action(facts)):
        return _passed("no_next_action")
    if facts.get("replyClosureState") in PAUSES:
        return _passed("legal_closure")
    receipt = facts.get("dispatchReceipt")
    if receipt is None:
        return _failed("missing_dispatch_receipt")
    if not isinstance(receipt, Mapping) or missing_fields(receipt):
        return _failed("incomplete_dispatch_receipt")
    expected = {**facts, "nextDerivedAction": next_action(facts)}
    if any(receipt[name] != expected.get(name) for name in MATCHED_FIELDS):
        return _failed("mismatched_dispatch_receipt")
    return _passed("dispatched")


def _is_given(value: object) -> bool:
    if isinstance(value, str):
        return bool(value.strip())
    return value is not None and not isinstance(value, bool) and value not in ({}, [])


def _passed(reason: str) -> Continuity:
    return Continuity(ok=True, verdict="pass", reason=reason)


def _failed(reason: str) -> Continuity:
    return Continuity(ok=False, verdict="continuity_failure", reason=reason)
