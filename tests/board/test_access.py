"""Who may read the board, and who may act on it."""

from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

from tests.board.serving import serving, text
from tests.github.fake import eventually

PAGES = ["/", "/plans/task_plan", "/plans/task_plan/task?id=1", "/plans/task_plan/approval", "/nowhere"]
ANSWER = "/plans/task_plan/answer"


@pytest.fixture
def asked(app):
    app.run("pause", "waiting_user", "-m", "Blue or green?", session="s1")
    return app


def send(board, **headers):
    headers = {"Origin": f"http://{board.base_url.netloc.decode()}", **headers}
    given = {name: value for name, value in headers.items() if value}
    return board.post(ANSWER, data={"question": "q1", "text": "Blue."}, headers=given, follow_redirects=True)


def test_nothing_is_told_without_the_key(asked, board):
    key = board.base_url.path.strip("/")
    for wrong in ("", "/" + key[:-1], f"/{key}0", "/" + key.upper(), "/é", "/static-", "/staticx/..%2f"):
        with httpx.Client(base_url=board.base_url.copy_with(path=wrong or "/"), trust_env=False) as stranger:
            for response in (*map(stranger.get, PAGES), send(stranger)):
                told = text(response, 403)
                assert "onplan board" in told and "kettle" not in told and "app" not in told.split()
                assert key not in response.text
    assert not asked.log("answered")


def test_the_files_that_need_no_key_lead_to_nothing_else(asked, served):
    for path in ("/static/../plans/task_plan", "/static/%2e%2e/server.py", "/static/../templates/base.html"):
        with closing(HTTPConnection("127.0.0.1", served.port)) as connection:  # which sends a path as it is
            connection.request("GET", path)
            assert connection.getresponse().status == 404


def test_the_key_is_new_at_every_start_and_is_kept_nowhere(asked, served, board):
    key = board.base_url.path.strip("/")
    assert send(board).status_code == 200 and not board.cookies
    eventually(lambda: asked.log("answered"))
    with serving(asked.root, asked.env) as second:
        assert key not in second.url
    files = [path for path in asked.root.parent.rglob("*") if path.is_file()]
    assert files and not [path for path in files if key.encode() in path.read_bytes()]


def test_only_a_loopback_name_is_answered(asked, board):
    for path in ("/", board.base_url.copy_with(path="/static/board.js")):
        for name in ("localhost:9000", "[::1]:9000", "127.0.0.1"):
            assert board.get(path, headers={"Host": name}).status_code == 200
        for foreign in ("example.com", "localhost.example.com", "127.0.0.1.example.com:80", "localhost:1@example.com"):
            assert "kettle" not in text(board.get(path, headers={"Host": foreign}), 403)
    text(send(board, Host="example.com", Origin="http://example.com"), 403)
    assert not asked.log("answered")


def test_a_form_comes_only_from_the_boards_own_pages(asked, board):
    port = board.base_url.port
    for origin in ("", "null", "http://example.com", f"http://127.0.0.1:{port + 1}", f"https://127.0.0.1:{port}"):
        assert "its own pages" in text(send(board, Origin=origin), 403)
    assert board.get(f"{ANSWER}?question=q1&text=Blue").status_code == 404
    assert not asked.log("answered")
    send(board)
    eventually(lambda: asked.log("answered"))
    assert [(event["author"], event["data"]["text"]) for event in asked.log("answered")] == [("person", "Blue.")]


@pytest.mark.parametrize(
    ("session", "on_terminal", "cause"),
    [("s1", True, "an agent started it"), (None, False, "not printed on a terminal")],
)
def test_a_board_whose_key_an_agent_may_have_has_no_actions(asked, session, on_terminal, cause):
    asked.edit("task_plan.md", "Make part 3", "Make nothing")
    before = asked.log()
    with (
        serving(asked.root, asked.environment(session), on_terminal=on_terminal) as served,
        httpx.Client(base_url=served.url, trust_env=False) as board,
    ):
        assert cause in served.said and "onplan answer q1" in text(board.get("/"))
        for path in PAGES:
            assert "<form" not in board.get(path).text and '/approval"' not in board.get(path).text
        assert cause in text(send(board), 403)
    assert asked.log() == before


def test_bad_forms_change_nothing_and_lead_nowhere_else(asked, board):
    before, origin = asked.log(), {"Origin": f"http://{board.base_url.netloc.decode()}"}
    for action, fields, said in (
        ("answer", {"question": "q9", "text": "Blue."}, "is no open question"),
        ("answer", {"question": "q1", "text": " "}, "cannot be empty"),
        ("accept", {"task": "²"}, "no such task"),
        ("accept", {"task": "3"}, "no such task"),
        ("reopen", {"task": "0"}, "Nothing was done"),
        ("approve", {"back": "https://example.com/"}, "Nothing was done"),
        ("waive", {"back": "//example.com/"}, "Nothing was done"),
    ):
        sent = board.post(f"/plans/task_plan/{action}", data=fields, headers=origin)
        assert sent.headers["Location"].startswith(board.base_url.path)
        eventually(lambda news=sent.next_request: "Working" not in board.send(news).text)
        assert said in board.send(sent.next_request).text
    assert board.post("/plans/task_plan/archive", headers=origin).status_code == 404
    assert board.post(ANSWER, content=b"text=" + b"x" * 5_000_000, headers=origin).status_code == 413
    assert asked.log() == before
