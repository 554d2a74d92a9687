"""`publish`, killed at random moments."""

import random
import time

import pytest

import onplan
from onplan.publication import sync
from onplan.store import audit
from tests.github.fake import REPO, FakeGitHub
from tests.github.machines import another_machine, call, finish, notes, resume, settle, states
from tests.support import phase_plan


def kill_publish(machine, github, chance, lifetime):
    """Half the kills land while GitHub is being spoken to, where they matter most. True if it was still running."""
    seen, process = len(github.requests), machine.spawn("publish", "--repo", REPO)
    if chance.random() < 0.5:
        time.sleep(chance.uniform(0, lifetime))
    else:
        wanted = seen + chance.randint(1, 6)
        while len(github.requests) < wanted and process.poll() is None:
            time.sleep(0.0005)
        time.sleep(chance.uniform(0, 0.01))
    process.kill()
    process.communicate()
    return process.returncode == -9


def survive(folder, chance):
    """Kills a plan's first publish and a later one, and returns how many kills landed."""
    with FakeGitHub() as github:
        machine = another_machine(folder / "here", github)
        padding = "\n## Notes\n" + "Words and more words.\n" * chance.choice([1, 4000])
        machine.write({"task_plan.md": phase_plan() + padding})
        landed, lifetime = 0, 0.6
        for task in (1, 2):
            finish(machine, task)
            landed += kill_publish(machine, github, chance, lifetime)
            began = time.monotonic()
            machine.run("publish", "--repo", REPO)
            lifetime = time.monotonic() - began
        assert len(github.issues) == 1 and github.labels() == ["planning"]
        assert github.text().count("## Notes") == 1
        for task in (1, 2):
            assert github.text().count(f"Wrote part {task}.") == github.text().count(f"`Make part {task}` is done") == 1
        assert not call(machine, lambda project: audit.fault(project.ledger))
        assert call(machine, onplan.status).outbox == 0
        elsewhere = another_machine(folder / "elsewhere", github)
        resume(elsewhere)
        assert (states(elsewhere), notes(elsewhere)) == (states(machine), ["Wrote part 1.", "Wrote part 2."])
        settle(folder)
    return landed


@pytest.mark.parametrize("kills", [4, pytest.param(200, marks=pytest.mark.slow)])
def test_a_killed_publish_loses_and_repeats_nothing(tmp_path, monkeypatch, kills):
    monkeypatch.setattr(sync, "_start_sender", lambda *_: None)  # leave all the sending to the victim
    chance, landed, rounds = random.Random(kills), 0, 0
    while landed < kills:
        rounds += 1
        landed += survive(tmp_path / str(rounds), chance)
