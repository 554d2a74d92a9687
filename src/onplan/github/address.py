"""Where GitHub is, and the token for it. Both come from the environment, never from the repository."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from onplan.core.errors import InputError
from onplan.system.process import ask

_PUBLIC = "github.com"
_LOOPBACK = r"localhost|::1|127(\.\d{1,3}){3}"
_GH_SECONDS = 10


@dataclass(frozen=True)
class Address:
    rest: str
    hostname: str

    @property
    def graphql(self) -> str:
        return f"{self.rest.removesuffix('/v3')}/graphql"

    @property
    def is_loopback(self) -> bool:
        return bool(re.fullmatch(_LOOPBACK, self.hostname))

    @property
    def site(self) -> str:
        """The host as `gh` and people name it."""
        return self.hostname.removeprefix("api.") if _is_hosted(self.hostname) else self.hostname

    @property
    def place(self) -> str:
        """`site`, with the port if one is given."""
        port = urlsplit(self.rest).port
        return f"{self.site}:{port}" if port else self.site

    def serves(self, site: str) -> bool:
        """Whether this is the API of the server in a web or git address. `site` is HOST, or HOST:PORT."""
        own = urlsplit(self.rest)
        hostname = site.removesuffix(f":{own.port or (443 if own.scheme == 'https' else 80)}").strip("[]")
        hostname = re.sub(r"^(?:www|ssh)\.(?=github\.com$)", "", hostname)
        return site == self.site or self.hostname in (hostname, f"api.{hostname}")

    def require_site(self, site: str, what: str) -> None:
        """The same name and number on another server are something else. No `site` means this one."""
        if site and not self.serves(site):
            raise InputError(
                f"{what} is on {site}, but onplan asks {self.place}; if that is a GitHub server, set GH_HOST={site} "
                "(and unset GITHUB_API_URL) wherever onplan runs"
            )


def address_from(env: Mapping[str, str]) -> Address:
    variable = "GITHUB_API_URL" if env.get("GITHUB_API_URL") else "GH_HOST"
    given = (env.get(variable) or _PUBLIC).strip().rstrip("/")
    try:
        parts = urlsplit(given if "://" in given else f"https://{given}")
        port = f":{parts.port}" if parts.port else ""
    except ValueError:
        raise InputError(f"{variable} is not an address; correct or unset it") from None
    hostname = parts.hostname or ""
    if not re.fullmatch(r"[a-z0-9_.:-]+", hostname) or "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"{variable} must be a plain address, with no user or query; correct or unset it")
    is_loopback = re.fullmatch(_LOOPBACK, hostname)
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback):
        raise InputError(f"{variable} must use https; plain http is for loopback only")
    if variable == "GH_HOST" and _is_hosted(hostname):
        hostname = f"api.{hostname.removeprefix('api.')}"
        return Address(f"https://{hostname}{port}", hostname)
    scheme = "http" if is_loopback and "://" not in given else parts.scheme
    return Address(f"{scheme}://{parts.netloc}{'/api/v3' if variable == 'GH_HOST' else parts.path}", hostname)


def find_token(env: Mapping[str, str], address: Address) -> str:
    """Nothing if there is none."""
    own_server = () if _is_hosted(address.hostname) else ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
    given = next(filter(None, map(env.get, (*own_server, "GH_TOKEN", "GITHUB_TOKEN"))), "")
    token = (given or _ask_gh(env, address)).strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError("the GitHub token holds a space or an unusual character; set GH_TOKEN again")
    return token


def _is_hosted(hostname: str) -> bool:
    return hostname in (_PUBLIC, f"api.{_PUBLIC}") or hostname.endswith(".ghe.com")


def _ask_gh(env: Mapping[str, str], address: Address) -> str:
    command = ["gh", "auth", "token", "--hostname", address.site]
    answer = ask(command, env=env, timeout=_GH_SECONDS)
    return answer.output if answer and not answer.status else ""
