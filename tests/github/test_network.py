"""A company's CA and a SOCKS proxy. The name github.test exists only inside the proxy, which is on loopback."""

import os
import select
import socket
import socketserver
import ssl
import threading

import pytest
import trustme

from onplan.github.client import Client
from onplan.github.errors import GitHubError, UnavailableError
from onplan.github.rest import Repository
from tests.github.fake import REPO, TOKEN, FakeGitHub


@pytest.fixture
def company(tmp_path, monkeypatch):
    """GitHub behind a certificate from the CA in ca.pem."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "github.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with FakeGitHub(tls) as github:
        github.pull(7, merged=True)
        yield github


@pytest.fixture
def proxy(company):
    class Socks(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(100)
            self.request.sendall(server.greeting)
            if not (wanted := self.request.recv(300)):
                return
            server.hosts.append(wanted[5:-2].decode())
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(("127.0.0.1", company.port)) as target:
                other = {self.request: target, target: self.request}
                while data := (source := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                    other[source].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.daemon_threads, server.greeting, server.hosts = True, b"\5\0", []
        server.place = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def state(env):
    with Client(env) as client:
        return Repository(client, REPO).pull(7).state


def behind_proxy(tmp_path):
    return {"GITHUB_API_URL": "https://github.test", "GH_TOKEN": TOKEN, "SSL_CERT_FILE": str(tmp_path / "ca.pem")}


def test_an_unknown_ca_is_named_as_the_cause_and_waiting_is_not_advised(company):
    with pytest.raises(GitHubError, match=r"certificate that is not trusted.*SSL_CERT_FILE") as refusal:
        state(company.env)
    assert not isinstance(refusal.value, UnavailableError) and not company.requests
    with pytest.raises(GitHubError, match="REQUESTS_CA_BUNDLE names no readable file"):
        state({**company.env, "REQUESTS_CA_BUNDLE": "nowhere.pem"})


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"])
def test_a_named_ca_is_trusted(company, tmp_path, variable):
    assert state({**company.env, "CURL_CA_BUNDLE": "stale.pem", variable: str(tmp_path / "ca.pem")}) == "merged"


def test_the_systems_store_is_trusted(company, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))  # OpenSSL's store; the client's own env lacks it
    assert state(company.env) == "merged"


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_used(proxy, tmp_path, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy.place}")
    monkeypatch.setenv("HTTP_PROXY", "gopher://unused")
    monkeypatch.setenv("NO_PROXY", "fd00::/8")
    assert (state(behind_proxy(tmp_path)), proxy.hosts) == ("merged", ["github.test"])


def test_loopback_goes_past_any_proxy(company, proxy, tmp_path, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.place}")
    assert (state({**behind_proxy(tmp_path), **company.env}), proxy.hosts) == ("merged", [])


@pytest.mark.parametrize("greeting", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n"])
def test_a_proxy_that_is_silent_or_of_another_kind_is_named(proxy, tmp_path, monkeypatch, greeting):
    monkeypatch.setattr("onplan.github.client._SECONDS", 1)
    monkeypatch.setenv("ALL_PROXY", f"socks5://bo:hunter2@{proxy.place}")
    proxy.greeting = greeting
    with pytest.raises(UnavailableError, match=f"through the proxy at {proxy.place}"):
        state(behind_proxy(tmp_path))


def test_a_kind_of_proxy_that_cannot_be_used_is_refused(proxy, tmp_path, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", f"socks4://{proxy.place}")
    with pytest.raises(GitHubError, match="HTTPS_PROXY cannot be used"):
        state(behind_proxy(tmp_path))
