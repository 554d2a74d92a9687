"""`onplan notify`, and the desktop."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onplan.notify.desktop import show
from onplan.notify.message import Item, Message, compose, for_a_chat
from tests.github.fake import eventually
from tests.support import BIN

LOUD = Message(title="onplan: app", body='-u <b>&</b> \\n "; do shell script "x" $(x) é')


def test_on_list_test_and_off(scratch, service, desktop):
    assert "are off" in scratch.run("notify") and "are off" in scratch.run("notify", "test", status=2)
    for _ in range(2):
        scratch.run("notify", "on")
        said = scratch.sh(f"echo '{service.address}' | onplan notify on -")
    assert re.search(r"1  the desktop, since .*\n2  JSON, since .*\n$", said) and not service.taken
    assert scratch.run("notify", "test").count("sent") == 2 and len(service.taken) == len(desktop()) == 1
    service.status = 401
    assert "2  JSON: it answered HTTP 401" in scratch.run("notify", "test", 2, status=1)
    scratch.run("notify", "off", 3, status=2)
    scratch.run("notify", "off", "", status=2)
    assert [each["name"] for each in json.loads(scratch.run("notify", "off", "desktop", "--json"))] == ["JSON"]
    assert "are off" in scratch.run("notify", "off")
    assert not (scratch.home / ".local/state/onplan/notify").exists() and not (scratch.root / ".onplan").exists()


def test_two_of_a_kind_can_be_told_apart(notified, service):
    notified.run("notify", "on", f"{service.address}&a=1")
    notified.run("notify", "on", f"{service.address}&a=2", "--name", "Team")
    assert [each["name"] for each in json.loads(notified.run("notify", "off", "json", "--json"))] == [
        "JSON (2)",
        "Team",
    ]


def test_a_long_question_keeps_its_end_and_a_command_can_be_pasted():
    command = "onplan approve docs/@acme/plan@v2.md"
    item = Item(id="", headline="needs you", lines=[f"{'Context. ' * 400}Is bo@example.com right?"], command=command)
    assert for_a_chat(compose("app", "plan", [item], str)).body.endswith(f"Is bo@example.com right?\n{command}")


def test_an_address_is_the_owners_alone_and_is_never_shown(scratch, service):
    said = scratch.sh(f"umask 000 && onplan notify on '{service.address}'") + scratch.run("notify", "--json")
    for wrong in ([service.address], ["on", "nothing://t0kenOf"], ["off", "nothing://t0kenOf"]):
        said += scratch.run("notify", *wrong, status=2)
    assert "t0kenOf" not in said
    (file,) = [path for path in scratch.home.rglob("*") if path.is_file() and b"t0kenOf" in path.read_bytes()]
    assert [path.stat().st_mode & 0o077 for path in (file, file.parent)] == [0, 0]


@pytest.mark.parametrize("action", ["list", "on", "test", "off"])
def test_an_agent_may_not(notified, service, action):
    assert "only a person" in notified.run("notify", action, session="s1", status=1)
    notified.plan().run("start", session="s1")
    assert "only a person" in notified.before("Bash", command=f"env -i onplan notify {action}")
    assert "JSON" in notified.run("notify") and not service.taken


def test_what_is_missing_is_named(scratch, service):
    assert "libnotify" in scratch.run("notify", "on", status=1, PATH=str(BIN))
    script = "import sys; sys.modules['apprise'] = None; from onplan.cli.main import run; run()"
    command = [sys.executable, "-c", script, "notify", "on", service.address]
    run = subprocess.run(command, cwd=scratch.root, env=scratch.env, capture_output=True)
    assert b"'notify' extra" in run.stderr and "are off" in scratch.run("notify")


def test_the_desktop_is_found_though_the_host_left_out_its_variables(app, desktop):
    app.run("notify", "on", DBUS_SESSION_BUS_ADDRESS="unix:path=nowhere")
    app.run("pause", "blocked", "-m", "No lid.", session="s1")
    eventually(desktop)
    assert desktop()[0]["bus"] == "unix:path=nowhere" and "No lid." in desktop()[0]["arguments"][-1]


def test_text_stays_text_on_each_desktop(scratch, desktop, monkeypatch):
    show(LOUD, scratch.env)
    show(LOUD, {**scratch.env, "WSL_DISTRO_NAME": "Debian"})
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        show(LOUD, scratch.env)
    linux, windows, mac = desktop()
    assert linux["arguments"][-3:] == [
        "--",
        LOUD.title,
        '-u &lt;b&gt;&amp;&lt;/b&gt; \\\\n "; do shell script "x" $(x) é',
    ]
    assert json.loads(windows["input"]) == LOUD.as_dict() and windows["input"].isascii()
    assert '"' not in "".join(windows["arguments"])
    assert mac["arguments"][-3:] == ["--", LOUD.title, LOUD.body] and "$(x)" not in "".join(mac["arguments"][:-1])


@given(st.lists(st.lists(st.text() | st.just("<!here> @all " * 99), max_size=20), min_size=1, max_size=9), st.text())
def test_any_message_is_short_printable_and_mentions_nobody(paragraphs, name):
    message = compose(name, name, [Item(id="", headline="needs you", lines=each) for each in paragraphs], str)
    assert "\n" not in message.title and len(message.body) < 1700
    for text in for_a_chat(message).as_dict().values():
        assert text.translate(dict.fromkeys(map(ord, "\n\u200b\u200c\u200d"))).isprintable()
        assert "@all" not in text and "<!" not in text
