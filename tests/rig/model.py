"""The scripted model: an HTTP server that plays steps and keeps every request."""

import contextlib
import json
import re
import threading
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.rig import wire
from tests.rig.steps import Step, say

MAIN = "main"
# Requests that a host makes for itself take no step of the script.
SUMMARY = "(summary)"
ASIDE = "(aside)"
ASKS_FOR_SUMMARY = re.compile("detailed summary of the conversation|CONTEXT CHECKPOINT COMPACTION|<state_snapshot>")
ASKS_FOR_TITLE = "single-line task title"


def _text(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return value if isinstance(value, str) else ""


@dataclass
class Request:
    """One call of the model, with the lane that it fell in and the step that answered it."""

    path: str
    body: dict
    lane: str = ASIDE
    step: Step | None = None

    @cached_property
    def text(self):
        """All that the model could read, the system prompt included."""
        return _text(self.body)

    @property
    def messages(self):
        return self.body.get("messages") or self.body.get("input") or self.body.get("contents") or []

    @property
    def prompts(self):
        """What was said to the model, less the output of tools."""
        parts = []
        for message in self.messages:
            if message.get("role") == "user" or message.get("type") == "agent_message":
                content = message.get("content") or message.get("parts")
                parts += content if isinstance(content, list) else [content]
        results = ("tool_use_id", "functionResponse")
        return _text([p for p in parts if not (isinstance(p, dict) and p.keys() & results)])

    @property
    def offers_tools(self):
        offered = any(part.get("tools") for part in [self.body, *self.messages])
        return offered and self.body.get("tool_choice") != "none"

    def find(self, pattern):
        """The last match in the conversation: how a step repeats a path that the host made up."""
        return re.findall(pattern, _text(self.messages))[-1]


class Model:
    def __init__(self, listener, host):
        self.requests = []
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._host = host
        self._lanes = {MAIN: deque()}
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(listener.getsockname(), _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket = listener
        self._server.model = self
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def script(self, steps, lane):
        self._lanes.setdefault(lane, deque()).extend(steps)

    def turns(self, lane=MAIN):
        return [request for request in self.requests if request.lane == lane]

    def saw(self, text, lane=MAIN):
        return any(text in request.text for request in self.turns(lane))

    @property
    def stops(self):
        """How often the main agent tried to end its turn."""
        return sum(not (r.step.action or r.step.http_error) for r in self.turns())

    @property
    def unplayed(self):
        """The main agent's steps that it never came to."""
        return list(self._lanes[MAIN])

    def answer(self, request):
        with self._lock:
            request.lane = self._lane(request)
            steps = self._lanes.get(request.lane)
            step = steps.popleft() if steps else say("Done." if request.lane in self._lanes else "Noted.")
        request.step = step = step(request) if callable(step) else step
        with self._lock:
            self.requests.append(request)
            serial = len(self.requests)
        call = getattr(self._host, step.action[0])(*step.action[1:]) if step.action else None
        return wire.Answer(serial, step.text, call, self._host.full_context if step.fills_context else 100)

    def _lane(self, request):
        latest = _text(request.messages[-2:])
        if ASKS_FOR_SUMMARY.search(latest):
            return SUMMARY
        if ASKS_FOR_TITLE in latest or not request.offers_tools:
            return ASIDE
        prompts = request.prompts
        named = [lane for lane in self._lanes if lane != MAIN and lane in prompts]
        return max(named, key=prompts.rfind, default=MAIN)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"object": "list", "data": [{"object": "model", "id": "mock"}]})

    def do_POST(self):
        path = self.path.partition("?")[0]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path.endswith(("/count_tokens", ":countTokens")):
            return self._send(200, {"input_tokens": 100, "totalTokens": 100})
        encode = next((f for end, f in wire.FORMAT_BY_PATH_END.items() if path.endswith(end)), None)
        if encode is None:
            return self._send(404, {})
        request = Request(path, json.loads(body))
        answer = self.server.model.answer(request)
        if status := request.step.http_error:
            error = {"type": "invalid_request_error", "code": status, "message": "A scripted error."}
            return self._send(status, {"type": "error", "error": error | request.step.error}, request.step.headers)
        return self._send(200, encode(answer, request))

    def _send(self, status, content, headers=None):
        streamed = isinstance(content, list)
        data = (wire.event_stream(content) if streamed else json.dumps(content)).encode()
        with contextlib.suppress(ConnectionError):  # An interrupted host hangs up.
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
            self.send_header("Content-Length", str(len(data)))
            for name, value in (headers or {}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
