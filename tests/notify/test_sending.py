"""What is sent, that it is sent once, and what happens when it cannot be."""

import signal
import socket
import subprocess
import sys

import pytest

from onplan.notify import runs, sender, services
from onplan.notify.message import Message, UndeliveredError
from onplan.project import senders
from onplan.project.outbox import NOTIFICATIONS
from tests.github.fake import REPO, FakeGitHub, eventually
from tests.github.machines import settle


def ask(scratch, text="Which lid?", session="s1", **variables):
    scratch.run("pause", "waiting_user", "-m", text, session=session, **variables)


def arrived(service, number):
    eventually(lambda: len(service.taken) >= number)
    return service.texts()[number - 1]


def one_more_pass(scratch):
    """After this, whatever would be sent has been."""
    with scratch.project() as project:
        eventually(lambda: senders.take_turn(project, NOTIFICATIONS, lambda: sender.send_news(project)))


def warnings(scratch):
    return " ".join(scratch.status()["warnings"])


def test_a_question_and_the_last_word_are_each_sent_once(notified, service):
    notified.plan(2).prove(1, session="s1")
    ask(notified)
    told = arrived(service, 1)
    assert all(part in told for part in ("onplan: app needs you", "kettle", "Which lid?", "onplan answer"))
    notified.stop()
    notified.prove(2, session="s2")
    assert "Evidence: 2 verified" in arrived(service, 2)
    notified.stop("s2"), notified.run("verify")
    one_more_pass(notified)
    assert len(service.taken) == 2


def test_a_second_question_comes_without_the_first(notified, service):
    ask(notified.plan())
    arrived(service, 1)
    ask(notified, "Which spout?", "s2")
    assert "spout" in arrived(service, 2) and "lid" not in arrived(service, 2)


def test_parking_and_resuming_repeat_nothing(notified, service):
    notified.plan(fields={1: ["**Review:** required"]}).finish(1, session="s1")
    arrived(service, 1)
    for command in (["park", "-m", "Later."], ["resume"]):
        notified.run(*command)
        one_more_pass(notified)
    assert len(service.taken) == 1


def test_a_message_is_cut_to_what_the_service_takes(service, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 160)
    services.send(service.address, Message(title="onplan", body="word " * 100))
    assert 150 < len(service.taken[0]["message"]) <= 160


def test_a_task_that_awaits_review(notified, service):
    notified.plan(fields={1: ["**Review:** required"]}).finish(1, session="s1")
    assert "onplan accept 1" in arrived(service, 1)


def test_a_stall(notified, service):
    notified.plan().run("start", session="s1")
    eventually(lambda: not notified.stop())
    assert "stalled with 3 tasks left" in arrived(service, 1)


def test_an_amendment_is_noticed_by_a_hook_though_it_is_no_event(notified, service):
    notified.plan().run("start", session="s1")
    one_more_pass(notified)
    notified.edit("task_plan.md", "Make part 3", "Make the lid")
    notified.hook("SessionStart", source="resume")
    assert "onplan approve task_plan.md" in arrived(service, 1) and "changed: Make part 3" in arrived(service, 1)
    notified.edit("task_plan.md", "Make part 2", "Make the spout")
    one_more_pass(notified)
    assert len(service.taken) == 1


def test_a_run_that_stops(notified, service):
    notified.plan(1).run("run", "--agent-cmd", "echo no > out/1.txt", "--attempts", 1, status=1)
    eventually(lambda: "The run stopped" in "".join(service.texts()))
    one_more_pass(notified)
    notified.run("run", "--agent-cmd", "true", status=1)
    one_more_pass(notified)
    assert ["".join(service.texts()).count(each) for each in ("onplan reopen 1", "The run stopped")] == [1, 1]


@pytest.mark.parametrize(("number", "messages"), [(signal.SIGTERM, 1), (signal.SIGINT, 0)])
def test_a_run_that_is_killed_is_told_unless_by_ctrl_c(notified, service, number, messages):
    with notified.plan(1).spawn("run", "--agent-cmd", 'touch "$HOME/begun"; sleep 600') as run:
        try:
            eventually((notified.home / "begun").exists)
        finally:
            run.send_signal(number)
            run.communicate()
    one_more_pass(notified)
    assert "".join(service.texts()).count("The run stopped") == messages


def test_a_run_that_completed_never_counts_as_stopped(notified, service):
    notified.plan(1).run("run", "--agent-cmd", "echo ok > out/1.txt; echo Wrote it.")
    arrived(service, 1)
    notified.run("reopen", 1)
    one_more_pass(notified)
    assert len(service.taken) == 1


def test_an_issue_that_only_a_person_can_reach_again(notified, service):
    with FakeGitHub() as github:
        notified.env |= github.env
        notified.plan().run("publish", "--repo", REPO)
        github.transfer(1, "acme/app", 2)
        notified.run("note", "-m", "A thought.")
        assert "onplan publish --repo acme/app" in arrived(service, 1)


def test_junk_in_a_senders_lock_costs_neither_a_hold_nor_a_notification(notified, service):
    notified.plan().run("start", session="s1")
    one_more_pass(notified)
    settle(notified.root)
    for lock in (notified.root / ".onplan").glob("sending-*.lock"):
        lock.write_text("junk " * 100)
    notified.edit("task_plan.md", "Make part 3", "Make the lid")
    assert notified.stop()
    arrived(service, 1)


def test_a_stalled_handshake_is_not_taken_for_a_delivery():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(UndeliveredError) as failure:
        services.send(f"jsons://127.0.0.1:{silent.getsockname()[1]}/?cto=0.2&rto=0.2", Message(title="a", body="b"))
    assert not failure.value.may_have_arrived


def test_a_plan_in_a_linked_worktree(notified, service):
    notified.plan().sh("git worktree add -q ../side")
    notified.write({"../side/out/1.txt": "ok\n"}).run("done", 1, "-m", "Wrote it.", session="s1", cwd="../side")
    ask(notified, cwd="../side")
    assert "Which lid?" in arrived(service, 1)


def test_a_plan_that_ended_before_they_were_turned_on_is_no_news(scratch, service):
    scratch.plan(1).finish(1)
    scratch.run("notify", "on", service.address)
    one_more_pass(scratch)
    assert not service.taken


def test_secrets_are_hidden_and_nobody_is_mentioned(notified, service):
    ask(notified.plan(), f"{'word ' * 274}x9kQ2vLpZr7TT41bq is it?", DB_PASS="x9kQ2vLpZr7TT41bq")
    arrived(service, 1)
    ask(notified, "@everyone <!channel> \x1b[2J http://a.example", "s2")
    arrived(service, 2)
    assert not any(part in "".join(service.texts()) for part in ("x9k", "@every", "<!c", "\x1b", "://"))


def test_a_hanging_service_holds_up_no_command_and_no_hook(notified, service):
    service.answering.clear()
    ask(notified.plan())
    arrived(service, 1)
    notified.stop()
    ask(notified, "Which spout?", "s2")
    notified.stop("s2")
    assert len(service.taken) == 1
    service.answering.set()
    assert "spout" in arrived(service, 2)


def test_a_failure_shows_in_status_and_only_that_target_gets_it_again(notified, service, desktop, tmp_path):
    notified.run("notify", "on")
    service.status = 503
    ask(notified.plan())
    eventually(lambda: "HTTP 503" in warnings(notified) and desktop())
    assert "HTTP 503" in notified.run("notify")
    service.status = 200
    notified.stop()
    assert "Which lid?" in arrived(service, 1)
    one_more_pass(notified)
    assert (len(service.taken), len(desktop()), warnings(notified)) == (1, 1, "")
    settle(tmp_path)
    assert not [path for path in notified.root.rglob("*") if path.is_file() and b"t0kenOf" in path.read_bytes()]


def test_the_sender_tries_again_by_itself(scratch, service, monkeypatch):
    ask(scratch.plan())
    scratch.run("notify", "on", service.address)
    service.status = 503
    monkeypatch.setattr(sender, "_RETRY_AFTER", (0, 0))
    with scratch.project() as project:
        sender.drain(project, is_from_a_hook=True)
    assert len(service.refused) == 3
    scratch.run("notify", "off")
    assert warnings(scratch) == ""


def test_what_an_agents_sandbox_kept_in_is_sent_by_the_next_hook(notified, service):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        notified.plan().run("start", session="s1")
        one_more_pass(notified)
        settle(notified.root)
        ask(notified, HTTP_PROXY=f"http://127.0.0.1:{closed.getsockname()[1]}")
        eventually(lambda: "proxy" in warnings(notified))
        notified.stop()
        assert "Which lid?" in arrived(service, 1)


def test_what_may_have_arrived_is_not_sent_again(scratch, service):
    scratch.run("notify", "on", service.address.replace("rto=600", "rto=1"))
    service.answering.clear()
    ask(scratch.plan())
    eventually(lambda: "may have arrived" in warnings(scratch))
    one_more_pass(scratch)
    assert len(service.taken) == 1


@pytest.mark.parametrize("is_on", [False, True])
def test_a_hook_imports_nothing_for_them_while_they_are_off(app, service, is_on):
    app.run("start", session="s1")
    if is_on:
        app.run("notify", "on", service.address)
    entry = "from onplan.hosts.hook import main; main('claude', 'stop')"
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", entry],
        input='{"hook_event_name": "Stop", "session_id": "s1"}',
        cwd=app.root, env=app.environment("s1"), capture_output=True, text=True, check=True,
    )  # fmt: skip
    assert "block" in result.stdout and "apprise" not in result.stderr
    assert [name in result.stderr for name in ("onplan.notify", "onplan.project.outbox")] == [is_on] * 2


def test_a_run_that_fails_once_nobody_is_watching(notified, service, monkeypatch):
    monkeypatch.setattr(runs, "_WATCHED_SECONDS", -1)
    with notified.plan().project() as project, pytest.raises(OSError), runs.telling_of_failure(project, None):
        raise OSError("the disk is gone")
    assert "The run failed: the disk is gone" in arrived(service, 1)
