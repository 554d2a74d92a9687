"""HTTP. No request is ever repeated here: only the caller can tell whether that is safe."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from typing import Any, Self

import httpx
from socksio import SOCKSError

from onplan import __version__
from onplan.core.text import line
from onplan.github.address import address_from, find_token
from onplan.github.errors import GitHubError, RateLimitError, UnavailableError, UncertainError
from onplan.github.network import distrust, proxy_for, socks_deadline, trust

_SECONDS = 10
_REDIRECTS = 5
_BURST = 60  # GitHub allows 80 creations a minute; past this many, they go a second apart
_ADVICE = {
    401: "the token was refused; set GH_TOKEN or run `gh auth login`",
    403: "the token lacks permission",
    404: "it is missing, or the token has no access to it",
    410: "it was deleted, or issues are turned off",
}


class Client:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.address = address_from(env)
        self._token = find_token(env, self.address)
        self._posts = 0
        self.timeouts = 0  # GitHub may still be at work on a request that timed out
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": f"onplan/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
            **({"Authorization": f"Bearer {self._token}"} if self._token else {}),
        }
        self._env, self._proxy = env, proxy_for(self.address)
        self._http = httpx.Client(
            headers=headers, timeout=_SECONDS, proxy=self._proxy, verify=trust(env), trust_env=False
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def require_token(self) -> None:
        if not self._token:
            raise GitHubError("there is no GitHub token; set GH_TOKEN or run `gh auth login`")

    def call(self, method: str, path: str, /, **body: object) -> Any:
        return _content(self._send(method, httpx.URL(self.address.rest + path), body))

    def pages(self, path: str, /, **query: str) -> Iterator[list[dict[str, Any]]]:
        url = httpx.URL(self.address.rest + path, params={**query, "per_page": "100"})
        while True:
            response = self._send("GET", url, {})
            yield _content(response)
            if "next" not in response.links:
                return
            url = _followed(url, response.links["next"]["url"])

    def graphql(self, query: str, /, **variables: object) -> Any:
        response = self._send("POST", httpx.URL(self.address.graphql), {"query": query, "variables": variables})
        answer = _content(response)
        errors = answer.get("errors") or ()
        kinds = {error.get("type") for error in errors}
        if kinds & {"RATE_LIMITED", "RATE_LIMIT"}:
            raise _rate_limit(response)
        if "INSUFFICIENT_SCOPES" in kinds:
            raise GitHubError("the token may not change projects; run `gh auth refresh -s project`")
        if errors or not answer.get("data"):
            raise GitHubError(f"GitHub answered: {self._quote(errors[0] if errors else {})}")
        return answer["data"]

    def _send(self, method: str, url: httpx.URL, body: Mapping[str, object]) -> httpx.Response:
        self._posts += method == "POST"
        if method == "POST" and self._posts > _BURST:
            time.sleep(1)
        for _ in range(_REDIRECTS):  # httpx would turn a redirected POST into a GET, and report success
            try:
                with socks_deadline(_SECONDS) as trace:
                    response = self._http.request(method, url, json=body or None, extensions={"trace": trace})
            except (httpx.RequestError, SOCKSError) as error:
                raise self._unanswered(method, error) from None
            if not response.has_redirect_location:
                break
            url = _followed(url, response.headers["location"])
        if not response.is_success:
            raise self._refusal(response)
        return response

    def _unanswered(self, method: str, error: Exception) -> GitHubError:
        server = f"GitHub at {self.address.hostname}"
        if untrusted := distrust(error, self._env):
            return GitHubError(f"{server} {untrusted}")
        is_timeout = isinstance(error, httpx.TimeoutException)
        self.timeouts += is_timeout
        way = f" through the proxy at {self._proxy.url.netloc.decode()}" if self._proxy else ""
        why = self._quote({"message": str(error) or type(error).__name__})
        cause = f"did not answer in time{way}" if is_timeout else f"cannot be reached{way} ({why})"
        is_unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError | SOCKSError)
        return (UnavailableError if method == "GET" or is_unsent else UncertainError)(f"{server} {cause}")

    def _refusal(self, response: httpx.Response) -> GitHubError:
        status, headers = response.status_code, response.headers
        if status >= 500:
            return UncertainError(f"GitHub is out of order (HTTP {status})", status)
        says_limit = "retry-after" in headers or "rate limit" in response.text.lower()
        if status == 429 or (status == 403 and (says_limit or headers.get("x-ratelimit-remaining") == "0")):
            return _rate_limit(response)
        try:
            said = self._quote(response.json())
        except (ValueError, AttributeError):
            said = response.reason_phrase
        advice = _ADVICE.get(status, "the request was refused")
        return GitHubError(f"{advice} (HTTP {status}: {said}{'' if self._token else '; no token is set'})", status)

    def _quote(self, error: Mapping[str, Any]) -> str:
        message = str(error.get("message", "no reason given"))
        return line(message.replace(self._token, "***") if self._token else message)


def _content(response: httpx.Response) -> Any:
    try:
        return {} if response.status_code == httpx.codes.NO_CONTENT else response.json()
    except ValueError:
        raise UncertainError("the answer from GitHub is not JSON; is a proxy in the way?") from None


def _followed(url: httpx.URL, reference: str) -> httpx.URL:
    target = url.join(reference)
    if (target.scheme, target.netloc) != (url.scheme, url.netloc):
        raise GitHubError("the answer points to another server, where the token must not go")
    return target


def _rate_limit(response: httpx.Response) -> RateLimitError:
    after, reset = response.headers.get("retry-after", ""), response.headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return RateLimitError("GitHub's rate limit was reached", int(after))
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return RateLimitError("GitHub's hourly rate limit is used up", max(1, int(reset) - time.time()))
    return RateLimitError("GitHub's rate limit was reached", 0)
