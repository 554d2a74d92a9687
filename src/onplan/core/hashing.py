"""Canonical JSON, and the one hash that names contracts, snapshots and ledger events."""

from __future__ import annotations

import sys

from onplan.core.quick_json import dumps

# `hashlib` loads OpenSSL, which is a tenth of a hook's time. It hashes faster, so it is worth that for a lot of data.
_WORTH_OPENSSL = 500_000
try:
    _sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:  # some builds of Python have only OpenSSL's
    from hashlib import sha256 as _sha256


def canonical(value: object) -> str:
    return dumps(value, sort_keys=True)


def digest(content: str | bytes) -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    if len(data) < _WORTH_OPENSSL:
        return str(_sha256(data).hexdigest())
    from hashlib import sha256

    return sha256(data).hexdigest()
