"""GitHub on loopback. REST requests are checked against its OpenAPI description; GraphQL runs on its schema.

with FakeGitHub() as github:        # leaving the block fails the test if a request broke the description
    scratch.env |= github.env
    github.pull(7)                  # open; later github.pull(7, merged=True) or github.pull(7, state="closed")
    github.transfer(1, "acme/app", 40)
    github.fail("GET", "/pulls/", 503)
"""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.github.contract import rest_faults
from tests.github.fake_board import FakeBoard

REPO = "acme/plans"
TOKEN = "token-of-the-owner"
MATE_TOKEN = "token-of-a-colleague"
_USERS = {TOKEN: ("owner", "OWNER"), MATE_TOKEN: ("colleague", "COLLABORATOR")}
_MOST_CHARACTERS = 65_536
_NOT_FOUND = 404, {"message": "Not Found"}
_INVALID = 422, {"message": "Validation Failed"}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: dict | None
    token: str

    @property
    def is_write(self):
        return "mutation" in self.body["query"] if self.path == "/graphql" else self.method != "GET"


@dataclass
class Fault:
    method: str
    path: str
    status: int  # 0 drops the connection
    body: dict = field(default_factory=lambda: {"message": "Injected"})
    headers: dict = field(default_factory=dict)
    times: float = float("inf")
    after: bool = False  # the request takes effect first
    until: threading.Event | None = None  # it hangs until then

    def strikes(self, request):
        fits = self.times > 0 and re.fullmatch(self.method, request.method) and re.search(self.path, request.path)
        self.times -= bool(fits)
        return fits


class FakeGitHub:
    def __init__(self, tls=None):
        self.issues, self.comments, self.pulls, self.children, self.blockers = {}, {}, {}, {}, {}
        self.requests, self.faults, self.violations = [], [], []
        self.board = FakeBoard()
        self.moved, self.renamed, self.parents = {}, {}, {}  # by an issue's first number, and by repository
        self.types, self.can_push, self.page_size = ["Plan"], True, 100
        self.answering = threading.Event()  # clear it, and every request hangs
        self.answering.set()
        self._lock = threading.RLock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.github = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.env = {"GITHUB_API_URL": self.url, "GH_TOKEN": TOKEN}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.violations, self.violations

    def pull(self, number, *, merged=False, state="open", repo=REPO, base="main"):
        # Even an unmerged one carries the hash of a test merge.
        facts = {"merged": merged, "state": "closed" if merged else state, "merge_commit_sha": "1" * 40}
        self.pulls[repo, number] = {"number": number, "base": {"ref": base, "repo": self._about(repo)}, **facts}

    def transfer(self, number, repo, new_number):
        """`issues` and `comments` still hold it under its first number."""
        self.moved[number] = f"/repos/{repo}/issues/{new_number}"
        self.issues[number] |= {"number": new_number, "repository_url": f"{self.url}/repos/{repo}"}

    def rename(self, name):
        self.renamed[REPO] = name
        for issue in self.issues.values():
            issue["repository_url"] = f"{self.url}/repos/{name}"

    def _about(self, repo):
        fork = {"fork": True, "parent": {"full_name": self.parents[repo]}} if repo in self.parents else {"fork": False}
        return {"full_name": repo, "default_branch": "main", **fork}

    def fail(self, method, path, status, **details):
        """Requests whose method and path match these regular expressions fail; see `Fault`."""
        self.faults.append(Fault(method, path, status, **details))

    def add_issue(self, title="Other", body="", user=("stranger", "NONE"), **more):
        number = len(self.issues) + 1
        self.comments[number], self.children[number], self.blockers[number] = [], [], []
        self.issues[number] = {
            "number": number,
            "id": 9000 + number,
            "node_id": f"I_{number}",
            "title": title,
            "html_url": f"{self.url}/{REPO}/issues/{number}",
            "repository_url": f"{self.url}/repos/{REPO}",
            "state": "open",
            "state_reason": None,
            "labels": [],
            "type": None,
            **_written(body, user),
            **more,
        }
        return self.issues[number]

    def add_comment(self, number, body, user=("stranger", "NONE")):
        self.comments[number].append({"id": sum(map(len, self.comments.values())) + 1, **_written(body, user)})
        return self.comments[number][-1]

    def texts(self, number=1):
        return [each["body"] for each in (self.issues[number], *self.comments[number])]

    def text(self, number=1):
        return "\n\n".join(self.texts(number))

    def labels(self, number=1):
        return [label["name"] for label in self.issues[number]["labels"]]

    def writes(self):
        return [request for request in self.requests if request.is_write]

    def answer(self, request):
        """The status, the content and the headers."""
        self.requests.append(request)
        self.answering.wait()
        with self._lock:
            if request.path != "/graphql":
                faults = rest_faults(request.method, request.path, request.query, request.body)
                self.violations += [f"{request.method} {request.path}: {each}" for each in faults]
            fault = next((each for each in self.faults if each.strikes(request)), None)
        if fault and fault.until:
            fault.until.wait()
        with self._lock:
            if not fault or fault.after:
                status, content, *headers = self._serve(request)
            if fault:
                return fault.status, json.dumps(fault.body), fault.headers
            return status, json.dumps(content), dict(*headers)

    def _serve(self, request):
        if request.token not in _USERS:
            return (401, {"message": "Bad credentials"}) if request.token else _NOT_FOUND
        if request.path == "/graphql":
            return 200, self.board.execute(request.body, self.violations)
        if pull := re.fullmatch(r"/repos/(.+)/pulls/(\d+)", request.path):
            found = self.pulls.get((pull[1], int(pull[2])))
            return (200, found) if found else _NOT_FOUND
        places = {f"/repos/{REPO}/issues/{number}": now for number, now in self.moved.items()}
        places |= {f"/repos/{old}": f"/repos/{now}" for old, now in self.renamed.items()}
        path = request.path
        for old, now in places.items():
            if f"{request.path}/".startswith(f"{old}/"):
                location = f"{self.url}{request.path.replace(old, now, 1)}?{urlencode(request.query)}"
                return 301 if request.method == "GET" else 307, {}, {"Location": location}
            if f"{request.path}/".startswith(f"{now}/"):
                path = request.path.replace(now, old, 1)
        if repo := re.fullmatch(r"/repos/([^/]+/[^/]+)", request.path):
            return 200, self._about(repo[1])
        route = re.fullmatch(rf"/repos/{REPO}/issues(?:/(\d+)(?:/(?:dependencies/)?(\w+))?(?:/\w+)?)?", path)
        if not route or (route[1] and int(route[1]) not in self.issues):
            return _NOT_FOUND
        if len((request.body or {}).get("body", "")) > _MOST_CHARACTERS:
            return _INVALID
        handler = getattr(self, f"_{request.method.lower()}_{route[2] or ('issue' if route[1] else 'issues')}")
        return handler(request, int(route[1] or 0))

    def _paged(self, request, items):
        size, page = (min(int(request.query.get("per_page", 30)), self.page_size), int(request.query.get("page", 1)))
        following = f'<{self.url}{request.path}?{urlencode({**request.query, "page": page + 1})}>; rel="next"'
        return (200, items[(page - 1) * size : page * size], {"Link": following} if page * size < len(items) else {})

    def _get_issues(self, request, _):
        state = request.query.get("state", "open")
        return self._paged(
            request, [each for each in reversed(self.issues.values()) if state in ("all", each["state"])]
        )

    def _post_issues(self, request, _):
        given = request.body
        if self.can_push and given.get("type") not in (None, *self.types):
            return _INVALID
        issue = self.add_issue(given["title"], given["body"], _USERS[request.token])
        if self.can_push:  # otherwise both are silently dropped
            issue["labels"] = [{"name": name} for name in given.get("labels", ())]
            issue["type"] = given.get("type") and {"name": given["type"]}
        return 201, issue

    def _get_issue(self, _, number):
        return 200, self.issues[number]

    def _patch_issue(self, request, number):
        issue, changes = self.issues[number], dict(request.body)
        if changes.get("state", issue["state"]) == issue["state"]:
            changes.pop("state_reason", None)
        issue |= changes
        return 200, issue

    def _get_comments(self, request, number):
        return self._paged(request, self.comments[number])

    def _post_comments(self, request, number):
        return 201, self.add_comment(number, request.body["body"], _USERS[request.token])

    def _post_labels(self, request, number):
        if not self.can_push:
            return 403, {"message": "Must have admin rights to Repository."}
        self.issues[number]["labels"] += [{"name": name} for name in request.body["labels"]]
        return 200, self.issues[number]["labels"]

    def _delete_labels(self, request, number):
        self.issues[number]["labels"].remove({"name": request.path.rpartition("/")[2]})
        return 200, self.issues[number]["labels"]

    def _get_sub_issues(self, request, number):
        return self._paged(request, [self.issues[child] for child in self.children[number]])

    def _post_sub_issues(self, request, number):
        return self._relate(self.children[number], request.body["sub_issue_id"])

    def _post_blocked_by(self, request, number):
        return self._relate(self.blockers[number], request.body["issue_id"])

    def _relate(self, related, issue_id):
        other = next((each for each in self.issues.values() if each["id"] == issue_id), None)
        if not other or other["number"] in related:
            return _INVALID if other else _NOT_FOUND
        related.append(other["number"])
        return 201, other


def eventually(holds, seconds=60):
    """Waits for something that a background process brings about."""
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def _written(body, user):
    return {"body": body.strip(), "user": {"login": user[0]}, "author_association": user[1]}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        data = self.rfile.read(length)
        if (
            len(data) < length
            or not self.headers.get("X-GitHub-Api-Version")
            or (self.command in ("POST", "PATCH") and not data)
        ):
            return  # the sender was killed part way
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), json.loads(data or "null"), token)
        status, content, headers = self.server.github.answer(request)
        if status:
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content.encode())

    do_GET = do_POST = do_PATCH = do_DELETE = respond  # noqa: N815

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            return  # the sender has gone

    def log_message(self, *_):
        """Silent."""
