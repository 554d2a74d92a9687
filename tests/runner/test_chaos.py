"""A seeded night: the run is killed, the host fails and the database drops, all at random."""

import random
import signal
import time

import pytest

from tests.runner.runs import BRANCH, WORK, claude_says, until

FAILURES = {
    "limit": claude_says("API Error: Request rejected (429)", is_error=True, api_error_status=429),
    "outage": claude_says("API Error: Repeated 529 Overloaded errors.", is_error=True, api_error_status=529),
    "crash": "kill -9 $$",
}
# Each attempt makes a file of its own, and only then says so. Its fate is the next that the seed has dealt.
HOST = f"""
touch "made-$ONPLAN_AGENT" "$TRACE/made-$ONPLAN_AGENT"
for fate in "$TRACE"/fate-*; do mv "$fate" "$TRACE/met-$ONPLAN_AGENT" 2>/dev/null && break; done
sleep 0.2
case $(cat "$TRACE/met-$ONPLAN_AGENT") in {" ".join(f"{name}) {line};;" for name, line in FAILURES.items())} esac
{{ {WORK}; }} >&2; {claude_says()}
"""
LONG = [pytest.param(seed, 24, 12, marks=pytest.mark.slow) for seed in (2, 3, 4)]


@pytest.mark.parametrize(("seed", "tasks", "blows"), [(1, 8, 4), *LONG])
def test_no_change_is_lost_and_no_task_is_done_without_its_work(runs, postgres, join, background, seed, tasks, blows):
    chance, names = random.Random(seed), range(1, tasks + 1)
    fates = [*FAILURES, *chance.choices([*FAILURES, *["fine"] * 12], k=tasks)]
    for number, fate in enumerate(chance.sample(fates, len(fates))):
        (runs.trace / f"fate-{number:03}").write_text(fate)
    runs.stand_in("claude", HOST).parallel(tasks, {n: [f"**DependsOn:** {n - 3}"] for n in names[3:]})
    join("a", "--agent-cmd", f"{runs.home}/bin/claude")
    command = ("run", "-j", 2, "--agent", "claude", "--attempts", 9, "--database-url", postgres.url)
    run = background(runs.spawn(*command))
    deck = ["kill", "drop", "drop and interrupt", "drop and kill"] * (blows // 4)
    for blow in chance.sample(deck, len(deck)):
        before = len(runs.launches())
        until(lambda: len(runs.launches()) > before or run.poll() is not None, 120)  # noqa: B023
        time.sleep(chance.uniform(0, 0.6))
        if "drop" in blow:
            postgres.crash()
            time.sleep(chance.uniform(0, 1))
        if blow != "drop":
            run.send_signal(signal.SIGKILL if "kill" in blow else signal.SIGINT)
            run.wait(60)
            until(lambda: not runs.survivors())
        assert {event.task for event in runs.events("done")} <= set(runs.landed())
        postgres.start()
        run = run if blow == "drop" else background(runs.spawn(*command))
    printed = run.communicate(timeout=400)[0]
    assert run.returncode == 0, printed
    assert sorted(map(int, runs.landed())) == list(names) and not runs.events("blocked")
    assert all(runs.on_branch(f"out/{n}.txt") == "ok\n" for n in names)
    made = {path.name for path in runs.trace.glob("made-*")}
    logs = (f"git -C {place} log --all --name-only --format=" for place in (".", "../remote.git", "../a"))
    until(lambda: made <= set(runs.sh(" && ".join(logs)).split()))
    assert len(made) > tasks
    runs.sh(f"git merge {BRANCH} && onplan verify")
