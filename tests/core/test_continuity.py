import json

import pytest

from onplan import evaluate_continuity

FINISHED = {"planId": "p", "currentTask": "1", "taskState": "complete", "nextDerivedAction": "2"}
RECEIPT = {
    "planId": "p",
    "currentTask": "1",
    "nextDerivedAction": "2",
    "dispatchedAt": "2027-01-02T10:00:00+00:00",
    "dispatchRunId": "r1",
    "childSessionKey": "c1",
    "replyClosureState": "open",
}
PLANNED = {"nextDerivedAction": None, "derivedAction": "2"}


@pytest.mark.parametrize(
    ("facts", "ok"),
    [
        ({}, False),
        ({"replyClosureState": "completed"}, False),
        ({"replyClosureState": "open", "highRiskStop": True}, False),
        ({"dispatchReceipt": RECEIPT}, True),
        ({"replyClosureState": "waiting_user"}, True),
        ({"replyClosureState": "blocked"}, True),
        ({"replyClosureState": "pending_verification"}, True),
        (PLANNED, False),
        ({**PLANNED, "dispatchReceipt": RECEIPT}, True),
        ({"taskState": "in_progress"}, True),
        ({"nextDerivedAction": None}, True),
        ({"nextDerivedAction": " "}, True),
        ({"nextDerivedAction": {"type": "review"}}, False),
        ({"dispatchReceipt": {}}, False),
        ({"dispatchReceipt": "dry_run_dispatch"}, False),
        ({"replyClosureState": ["blocked"]}, False),
        *[({"dispatchReceipt": {**RECEIPT, name: ""}}, False) for name in RECEIPT],
        *[({"dispatchReceipt": {**RECEIPT, name: "other"}}, False) for name in list(RECEIPT)[:3]],
    ],
)
def test_the_verdict(facts, ok):
    result = evaluate_continuity({**FINISHED, **facts})
    assert (result.ok, result.verdict) == (ok, "pass" if ok else "continuity_failure")


def test_a_dispatch_turns_a_failure_into_a_pass(scratch):
    scratch.write({"in.json": json.dumps(FINISHED), "sent.json": json.dumps({**RECEIPT, "dispatchedAt": None})})
    failure = scratch.run("gate", "--input", "in.json", "--compact", status=1)
    assert failure == '{"ok":false,"verdict":"continuity_failure","reason":"missing_dispatch_receipt"}\n'

    receipt = json.loads(scratch.run("dispatch", "--input", "sent.json"))
    assert receipt == json.loads(scratch.read(".onplan/receipts/receipt-p-r1.json"))
    scratch.write({"in.json": json.dumps({**FINISHED, "dispatchReceipt": receipt})})
    assert json.loads(scratch.run("gate", "--input", "in.json"))["ok"]


def test_a_receipt_file_serves_one_dispatch(scratch):
    scratch.write({"a.json": json.dumps(RECEIPT), "b.json": json.dumps({**RECEIPT, "currentTask": "2"})})
    first = scratch.run("dispatch", "--input", "a.json")
    assert scratch.run("dispatch", "--input", "a.json") == first
    assert "another dispatch" in scratch.run("dispatch", "--input", "b.json", status=1)


@pytest.mark.parametrize("content", ["", "{", "[]", json.dumps({**RECEIPT, "planId": "../x"}), "{}"])
def test_bad_dispatch_input_writes_nothing(scratch, content):
    scratch.write({"in.json": content})
    assert scratch.run("dispatch", "--input", "in.json", status=2).count("\n") == 1
    assert not (scratch.root / ".onplan").exists()
