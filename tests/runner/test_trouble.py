"""A host's limit, outage or lost sign-in is no agent's failure."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest

from onplan.runner.blame import Exit, blame, in_hindsight
from onplan.runner.holds import Holds
from onplan.runner.job import Report
from onplan.runner.trouble import complaint_in, reset_in, trouble_in
from onplan.system.headless import Answer, read_claude, read_codex
from onplan.system.process import Ended
from tests.runner.runs import WORK, claude_says, until

NOW = datetime(2027, 1, 4, 17, 13, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("host_limit", "API Error: Request rejected (429) · Slow down."),
        ("host_limit", "You've hit your limit · resets 3am (Europe/Paris)"),
        ("host_limit", "exceeded retry limit, last status: 429 Too Many Requests"),
        ("host_limit", "You’ve hit your usage limit. Try again at 8:25 PM."),
        ("host_limit", "Failed to get response from the AI model; retried 5 times Last error: 429 No."),
        ("host_limit", '429: {"type":"invalid_request_error","code":429}'),
        ("host_outage", "API Error: Repeated 529 Overloaded errors."),
        ("host_outage", "unexpected status 529 <unknown status code>: No."),
        ("host_outage", "We’re currently experiencing high demand, which may cause temporary errors."),
        ("host_outage", "API Error: Connection refused — a firewall or proxy may be blocking it (ECONNREFUSED)"),
        ("host_signed_out", "Invalid API key · Fix external API key"),
        ("host_signed_out", "Not logged in · Please run /login"),
        ("host_signed_out", "Credit balance is too low"),
        ("host_signed_out", "Quota exceeded. Check your plan and billing details."),
        ("host_signed_out", "An unexpected critical error occurred: No. (Status: 401)"),
        ("host_signed_out", '{"status":"error","message":"401 No."}'),
        (None, "Prompt is too long"),
        (None, "I changed line 429 of the file, and 500 other lines."),
    ],
)
def test_what_hosts_print(kind, words):
    assert trouble_in(words) == kind


def test_a_failing_test_is_no_complaint_of_the_hosts():
    assert not complaint_in("status: 429 Too Many Requests\nFAILED test_limits.py\n1 failed in 0.1s")
    assert complaint_in("{\n  status: 429\n}\n    at a\n" + "    at b\n" * 20 + "Cancelled.") == "status: 429"


@pytest.mark.parametrize(
    ("words", "moment"),
    [
        ("Try again at 8:25 PM.", "2027-01-04 20:25Z"),
        ("Try again at 5:13 PM.", "2027-01-04 17:13Z"),
        ("try again at 12:05 AM.", "2027-01-05 00:05Z"),
        ("Try again at Jan 8th, 2027 4:32 AM.", "2027-01-08 04:32Z"),
        ("resets 3am (Europe/Paris)", "2027-01-05 02:00Z"),
        ("resets Jan 9, 10:30pm (Nowhere/Else)", "2027-01-09 22:30Z"),
        ("Your quota will reset after 1h2m40s.", "2027-01-04 18:16Z"),
        ("try again in 2 days 3 hours", "2027-01-06 20:13:20Z"),
        ("resets at 2027-01-04T19:00:00+01:00", "2027-01-04 18:00Z"),
        ("Claude AI usage limit reached|1799089200", "2027-01-04 19:00Z"),
        ("Retry-After: 40", "2027-01-04 17:14Z"),
        ("try again in 1 month", ""),
        ("try again at 99:99", ""),
        ("try again later", ""),
    ],
)
def test_when_a_limit_ends(words, moment):
    assert reset_in(words, NOW) == (datetime.fromisoformat(moment).timestamp() if moment else 0)


@pytest.mark.parametrize("words", ["resets at 2027-01-04 19:00:00 UTC", "try again at 19:00 UTC", "resets 7pm UTC"])
def test_a_named_zone_goes_before_the_machines(words):
    assert (
        reset_in(words, NOW.astimezone(timezone(timedelta(hours=-8))))
        == NOW.replace(hour=19, minute=0, second=0).timestamp()
    )


def test_a_host_that_was_still_retrying_when_time_ran_out():
    retry = '{"type":"system","subtype":"api_retry","error_status":429,"error":"rate_limit"}'
    assert trouble_in(read_claude(retry).retrying) == "host_limit"
    assert not read_claude(f'{retry}\n{{"type":"assistant"}}').retrying
    assert trouble_in(read_codex('{"type":"error","message":"Reconnecting... 1/5 (no)"}').retrying) == "host_outage"


def test_waits_grow_with_each_try_and_not_with_each_agent():
    holds, limit, now, waits = Holds(), Report("host_limit"), 1000.0, []
    for _ in range(8):
        hold = holds.place("q", limit, now - 1, now, is_ours=True)
        assert not holds.place("q", limit, now - 1, now + 0.5, is_ours=True)
        holds.lift("q", now - 1)
        waits.append(hold.until - now)
        now = hold.until + 2
    assert waits == [2, 6, 18, 54, 162, 486, 600, 600] and not holds.hopeless
    holds.lift("q", now)
    assert holds.place("q", limit, now, now, is_ours=True).until == now + 2


def test_a_stated_reset_holds_every_task_until_then(runs):
    limit = 'date -d "+5 sec" +%s > "$TRACE/reset"; echo "Claude AI usage limit reached|$(cat "$TRACE/reset")"; exit 1'
    script = f'[ -e "$TRACE/reset" ] || {{ touch half; {limit}; }}; date +%s >> "$TRACE/began"; {WORK}'
    printed = runs.parallel(2).go(script, "-j", 1, "--attempts", 1)
    reset = int((runs.trace / "reset").read_text())
    assert min(map(int, (runs.trace / "began").read_text().split())) >= reset
    assert "Waiting until" in printed and runs.outcomes(1) == ["host_limit", "landed"]
    assert "half" in runs.sh(runs.brief(1, 2).partition("To see them: ")[2].partition("\n")[0])


def test_ctrl_c_ends_a_long_wait_and_the_next_run_carries_on(runs, background):
    limit = claude_says("You've hit your limit · resets in 3 hours", is_error=True, api_error_status=429)
    run = background(runs.parallel(2).stand_in("claude", limit).spawn("run", "--agent", "claude", "--attempts", 1))
    until(lambda: "Waiting until" in run.stdout.readline())
    run.send_signal(2)
    assert run.wait(60) == 130 and runs.states() == ["pending"] * 2
    runs.go(WORK, "--attempts", 1)


def reviewed_after(runs, failure):
    """The reviewer fails once, with these words."""
    verdict = json.dumps({"tasks": [{"id": "1", "verdict": "met", "reason": "It is there."}]})
    first = f'touch "$TRACE/refused"; {claude_says(failure, is_error=True)}'
    runs.stand_in("claude", f'[ -e "$TRACE/refused" ] || {{ {first}; }}; {claude_says(verdict)}')
    runs.plan(1, approve=False).run("approve", "task_plan.md", "--yes", "--reviewer", "claude")
    return runs


@pytest.mark.parametrize(
    ("failure", "reviews"),
    [("You've hit your limit", 2), ("API Error: Repeated 529 Overloaded errors.", 2), ("Not logged in", 1)],
)
def test_a_limit_that_the_reviewer_meets_is_waited_for(runs, failure, reviews):
    printed = reviewed_after(runs, failure).go()
    ended = runs.events("review_ended")
    assert len(ended) == reviews and runs.events("completed")[0].seq > ended[-1].seq
    assert ("Waiting until" in printed) == ("not reviewed" not in printed.lower()) == (reviews == 2)


def test_ctrl_c_leaves_the_review_to_the_next_run(runs, background):
    run = background(reviewed_after(runs, "You've hit your limit · resets in 3 hours").spawn("run", *runs.agent(WORK)))
    until(lambda: "Waiting until" in run.stdout.readline())
    run.send_signal(2)
    assert run.wait(60) == 130 and not runs.events("completed")
    assert "not reviewed" not in runs.go().lower() and runs.outcomes(1) == ["landed"]


def test_trouble_is_seen_through_a_pipe_that_hides_the_exit_status(runs):
    assert "sign in" in runs.plan(1).go("echo 'Not logged in · Please run /login' | cat", status=1)
    assert runs.states() == ["pending"] and runs.sh("git for-each-ref refs/onplan") == ""


@pytest.mark.parametrize(
    "arguments", [["--agent", "claude"], ["--agent-cmd", "no-such-agent"]], ids=["a wrong option", "a typo"]
)
def test_an_agent_that_cannot_start_stops_the_run_and_blocks_nothing(runs, arguments):
    runs.parallel(3).stand_in("claude", "echo \"error: unknown option '--modle'\" >&2; exit 1")
    printed = runs.run("run", *arguments, "--attempts", 1, status=1)
    assert "the same step failed 2 times" in printed and ("--modle" in printed or "not found" in printed)
    assert runs.states() == ["pending"] * 3


def test_a_task_that_is_too_much_for_the_model_is_a_strike(runs):
    runs.plan(1).stand_in("claude", claude_says("Prompt is too long", is_error=True, api_error_status=400))
    runs.run("run", "--agent", "claude", "--attempts", 1, status=1)
    assert runs.outcomes(1) == ["failed"] and runs.states() == ["blocked"]


def test_a_setup_that_fails_for_a_while_costs_no_strike_and_no_second_agent(runs):
    # Its calls: the try before the run, the agent's worktree (fails), again, the landing (fails), and so on.
    setup = 'echo >> "$TRACE/calls"; case $(wc -l < "$TRACE/calls") in 2|4) echo registry down; exit 1; esac'
    runs.plan(1).go(WORK, "--setup", setup, "--attempts", 1)
    assert runs.outcomes(1) == ["not_started", "landed"] and runs.launches() == ["1-2"]


@pytest.mark.slow
def test_output_that_only_looks_like_trouble_is_not_waited_for_without_end(runs):
    runs.plan(1).go("echo 'Error: connect ECONNREFUSED 127.0.0.1:5432'; exit 1", "--attempts", 1, status=1)
    assert runs.outcomes(1) == ["host_outage", "host_outage", "failed"]


@pytest.mark.slow
def test_a_limit_after_some_work_is_no_strike_however_often_it_comes(runs):
    limit = "touch half; echo 'Error: 429 Too Many Requests'; exit 1"
    runs.plan(1).go(f"[ $ONPLAN_ATTEMPT = 4 ] || {{ {limit}; }}; {WORK}", "--attempts", 1)
    assert runs.outcomes(1) == [*["host_limit"] * 3, "landed"]


@pytest.mark.parametrize(
    ("preset", "status", "output", "outcome"),
    [
        (False, 0, "I could not do it: the dev server answers with status 500.", "finished"),
        (False, 0, "Nothing to do: visitors who are not logged in are redirected.", "finished"),
        (False, 0, "API Error: Repeated 529 Overloaded errors.", "host_outage"),
        (False, 1, "FAILED tests/test_auth.py::test_login - HTTPError: 401 Unauthorized", "failed"),
        (False, 1, "curl: the server says HTTP 401", "a guess"),
        (False, 1, "Error: 503 Service Unavailable", "host_outage"),
        (False, 75, "Error: connect ECONNREFUSED", "host_limit"),
        (False, 127, "agent: command not found", "not_started"),
        (True, 1, "An unexpected critical error occurred: No. (Status: 401)", "host_signed_out"),
        (True, 1, "You exceeded your current quota, please check your plan and billing details.", "host_limit"),
        (True, 1, "stream disconnected before completion: Your input exceeds the context window.", "failed"),
    ],
)
def test_whose_fault_it_is_when_nothing_was_changed(preset, status, output, outcome):
    ended = Ended(how="exited", status=status, seconds=1, output=output)
    report = blame(Exit(ended, Answer(output), output, "it exited", preset, has_events=False), NOW)
    report = in_hindsight(replace(report, message=output), NOW)
    assert ("a guess" if report.is_guess else report.outcome) == outcome


def test_a_far_reset_is_doubted_each_hour():
    holds = Holds()
    holds.place("q", Report("host_limit", resets_at=90_000), 0, 1, is_ours=True)
    assert holds.is_held("q", 3000) and not holds.is_held("q", 4000)
