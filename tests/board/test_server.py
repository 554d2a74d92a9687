"""The board as a plain HTTP client sees it."""

import re
import signal
import sqlite3

from benchmarks.projects import plan_text
from onplan.core.facts import Attempted, Dispatched
from tests.board.serving import links, text
from tests.support import phase_plan


def test_a_draft_is_shown_and_nothing_is_written(scratch, board):
    assert "No plan yet" in text(board.get("/"))
    scratch.plan(approve=False)
    shown = text(board.get("/"))
    assert "not approved" in shown and "onplan approve task_plan.md" in shown
    assert "Make part 2" in text(board.get("/plans/task_plan/task?id=2"))
    assert not (scratch.root / ".onplan").exists()


def test_every_link_leads_somewhere_and_the_ledger_is_untouched(app, board):
    app.finish(1)
    before, seen, waiting = app.log(), set(), {"/"}
    while waiting:
        seen.add(path := waiting.pop())
        response = board.get(path)
        assert response.status_code == 200, path
        waiting |= links(response) - seen
    assert {f"/plans/task_plan/task?id={n}" for n in (1, 2, 3)} < seen
    assert app.log() == before


def test_an_address_cannot_name_a_file(app, board):
    app.write({"private.md": "- [ ] a private matter\n"})
    for path in ("/plans/private.md", "/plans/task_plan/task?id=9", "/plans/task_plan/task", "/task_plan.md"):
        assert "Not found" in text(board.get(path), 404)


def test_the_four_kinds_of_done_differ_in_words_and_shape(scratch, board):
    scratch.plan(4, approve=False).edit("task_plan.md", "- **Check:** `sh checks/2.sh`\n", "")
    scratch.run("approve", "--yes")
    scratch.prove(1)
    scratch.finish(2, 3)
    scratch.edit("task_plan.md", "**Status:** pending", "**Status:** complete")
    rows = re.findall(r'<li data-grade.*?href="#i-(\w+)"/></svg>([^<]*)', board.get("/").text)
    assert rows == [
        ("verified", "verified"),
        ("unverified", "done, unverified"),
        ("checked", "checked"),
        ("ticked", "ticked, no evidence"),
    ]
    assert "it has no check" in text(board.get("/plans/task_plan/task?id=2"))
    assert board.get("/plans/task_plan?only=ticked").text.count("<li data-grade") == 1


def test_a_task_shows_its_thoughts_runs_files_and_receipts(app, board):
    app.run("start", 1, session="s1")
    app.run("note", "-m", "Chose plain text.", "--type", "decision", session="s1")
    assert app.stop("s1")
    app.run("done", 1, "-m", "Hoping.", session="s1", status=1)
    with app.project("s1") as project:
        project.record("task_plan", Dispatched(child="scout", deadline=0), "1")
    assert "s1 works on 1 Make part 1" in text(board.get("/"))
    app.finish(1, session="s1")
    shown, commit = text(board.get("/plans/task_plan/task?id=1")), app.sh("git rev-parse HEAD")[:7]
    for fact in ("Chose plain text.", "No such file", "failed with exit status 2", commit, "child scout"):
        assert fact in shown
    assert "out/1.txt" in shown.partition("Changes")[2]
    chart = board.get("/").text.partition('class="chart"')[2].partition('class="legend')[0]
    assert all(sign in chart for sign in ("#i-hold", "#i-failure", "fill verified"))


def test_a_failure_after_done_is_not_hidden(app, board):
    app.finish(1)
    app.write({"out/1.txt": "broken\n"})
    app.run("verify", status=1)
    assert re.search("sh checks/1.sh failed .* at verify, .* Output 1 Make part 1", text(board.get("/")))


def test_an_added_task_shows_the_command_it_would_run(app, board):
    app.write({"task_plan.md": app.read("task_plan.md") + "### Phase 4: Extra\n- **Check:** `make extra`\n"})
    assert "make extra" in text(board.get("/")).partition("Plans kettle")[0]


def test_every_plan_is_listed(app, board):
    app.run("park", "-m", "Until spring.")
    app.write({".planning/second/task_plan.md": phase_plan(2).replace("kettle", "teapot")})
    shown = text(board.get("/"))
    assert shown.index("teapot") < shown.index("Parked: Until spring.")
    assert "teapot" in text(board.get("/plans/second"))


def test_a_folded_run_opens(scratch, board):
    scratch.write({"task_plan.md": plan_text(1000)})
    assert "/plans/task_plan?part=951-1000" in links(board.get("/"))
    part = board.get("/plans/task_plan?part=951-1000")
    assert part.text.count("<li data-grade") == 50 and "/plans/task_plan/task?id=1000" in links(part)
    for nonsense in ("0-0", "9-2", "x", "2000-3000"):
        assert board.get(f"/plans/task_plan?part={nonsense}").text.count("<li data-grade") == 1000


def test_a_poll_notices_an_edit_and_is_otherwise_cheap(app, board):
    def poll(response):
        return board.get("/", headers={"If-None-Match": response.headers["ETag"]})

    assert 304 in {poll(board.get("/")).status_code for _ in range(3)}  # the version also turns with the clock
    earlier = board.get("/")
    app.edit("task_plan.md", "**Status:** pending", "**Status:** complete")
    assert "ticked, no evidence" in text(poll(earlier))


def test_an_unreadable_plan_is_explained(scratch, board):
    scratch.write({"task_plan.md": "Only prose.\n"})
    assert scratch.run("status", status=2).removeprefix("onplan: ").strip() in text(board.get("/"))
    scratch.plan()
    (scratch.root / "task_plan.md").unlink()
    shown = text(board.get("/"))
    assert "onplan restore task_plan" in shown and "Make part 3" in shown


def test_a_damaged_ledger_is_explained_until_it_is_repaired(app, board):
    app.finish(1)
    ledger = app.root / ".onplan/ledger.db"
    database = sqlite3.connect(ledger)
    database.executescript("DROP TRIGGER no_update; UPDATE events SET data = '{}' WHERE kind = 'checked'")
    database.close()
    assert "does not match its hash" in text(board.get("/"), 503)
    ledger.write_bytes(b"junk" * 1000)
    assert "onplan repair" in text(board.get("/"), 503)
    app.run("repair")
    assert "Make part 1" in text(board.get("/"))


def test_a_bad_port_is_one_line(scratch, board):
    assert "in use" in scratch.run("board", "--port", board.base_url.port, status=2)
    assert "no port" in scratch.run("board", "--port", 70000, status=2)


def test_two_boards_start_by_default_and_ctrl_c_ends_them_quietly(scratch):
    boards = [scratch.spawn("board") for _ in range(2)]
    addresses = {each.stdout.readline() + each.stdout.readline() for each in boards}
    for each in boards:
        each.send_signal(signal.SIGINT)
    assert [each.communicate(timeout=60)[0] for each in boards] == ["", ""]
    assert len({re.search(r":\d+/", address)[0] for address in addresses}) == 2


def test_each_of_a_runners_attempts_has_a_bar(app, board):
    app.run("start", 1)
    with app.project() as project:
        for attempt in (1, 2, 3):
            project.record("task_plan", Dispatched(child="a", deadline=0, attempt=attempt), "1")
            blank = {"summary": "", "evidence": "", "commit": "", "seconds": 0, "cost": 0, "log": ""}
            project.record("task_plan", Attempted(child="a", attempt=attempt, outcome="failed", **blank), "1")
    chart = board.get("/").text.partition('class="chart"')[2].partition('class="legend')[0]
    assert chart.count("<rect") == 3 and "#i-failure" in chart
