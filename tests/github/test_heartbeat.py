"""Last active, and what publishing costs a hook."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.github.fake import REPO, eventually
from tests.github.machines import publish, settle


@pytest.fixture
def working(github, app):
    """A published plan, with session s1 at work on it."""
    app.run("start", session="s1")
    app.run("install", "--host", "claude")
    publish(app, repo=REPO)
    github.requests.clear()
    return app


def stamps(machine):
    """When the slot was last claimed, and which claim was last sent."""
    with machine.project() as project:
        return project.ledger.memo("published:task_plan")["stamp"], project.ledger.memo("outbox:task_plan").get(
            "stamped", 0
        )


def wait_for_stamp(machine):
    eventually(lambda: stamps(machine)[0] == stamps(machine)[1] != 0)
    settle(machine.root)


@pytest.mark.parametrize("board", ["none", "1"])
def test_fifty_simultaneous_hooks_make_one_write(github, working, board):
    publish(working, board=board)
    time.sleep(1)  # the board shows whole seconds
    github.requests.clear()
    fires = [lambda: working.prompt("How is it going?"), working.stop, lambda: working.before("Bash", command="ls")]
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(lambda n: fires[n % 3](), range(50)))
    wait_for_stamp(working)
    assert [each.path for each in github.writes()] == ["/graphql" if board == "1" else f"/repos/{REPO}/issues/1"]


def test_tool_use_stamps_once_the_slot_is_free_again(github, working):
    working.before("Edit", file_path="src/app.py")
    wait_for_stamp(working)
    first = stamps(working)[0]
    assert f"edit s1 {first // 1000 + 181}\n" in working.read(".onplan/watch")  # no Python until then
    for age, is_stamped in ((170, False), (181, True)):
        then = int((time.time() - age) * 1000)
        with working.project() as project:
            project.ledger.set_memo("published:task_plan", {"stamp": then})
        working.stop()
        assert (stamps(working)[0] != then) == is_stamped


def test_another_session_stamps_nothing(github, working):
    working.prompt("Something else.", session="s2")
    working.before("Bash", "s2", command="ls")
    assert stamps(working) == (0, 0)


def test_hooks_and_commands_return_while_github_hangs(github, working):
    github.answering.clear()
    assert working.stop()
    eventually(lambda: github.requests)
    working.finish(1, session="s1")
    assert working.stop()
    assert "Wrote part 1." not in github.text()
    github.answering.set()
    eventually(lambda: "Wrote part 1." in github.text())


def test_an_unpublished_plan_loads_none_of_this(github, app):
    script = (
        "import sys; from onplan.cli.main import main; from onplan.hosts.hook import respond; import os;"
        "main(['start']); main(['status']);"
        """print(respond('claude', 'stop', b'{"session_id":"s1","hook_event_name":"Stop","cwd":"."}', os.environ));"""
        "print([name for name in sys.modules if 'github' in name or 'sync' in name or name == 'httpx'])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=app.root, env=app.environment("s1"), text=True
    )
    assert '"block"' in printed and printed.endswith("[]\n") and not github.requests
