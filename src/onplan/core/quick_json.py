"""JSON through the C half of the standard `json`, whose Python half imports `re`: a sixth of a hook's time."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# That half is private, so it is used only in the versions that it is known to fit.
_FITS = sys.implementation.name == "cpython" and sys.version_info < (3, 15)


class _Defaults:
    """What the scanner reads of a `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_int, parse_float, parse_constant = int, float, float


if _FITS:
    from _json import encode_basestring_ascii, make_encoder, make_scanner

    _scan = make_scanner(_Defaults)  # type: ignore[arg-type]


def loads(source: str | bytes) -> Any:
    """As `json.loads`, which is left all that is out of the ordinary, and so raises every error."""
    if _FITS:
        try:
            text = source.decode() if isinstance(source, bytes) else source
            value, end = _scan(text, 0)
            if not text[end:].strip(" \t\r\n"):
                return value
        except Exception:
            pass
    import json

    return json.loads(source)


def dumps(value: object, *, sort_keys: bool = False) -> str:
    """As `json.dumps`, with no spaces."""
    if _FITS:
        encode = make_encoder(None, _refuse, encode_basestring_ascii, None, ":", ",", sort_keys, False, True)
        return "".join(encode(value, 0))
    import json

    return json.dumps(value, separators=(",", ":"), sort_keys=sort_keys)


def _refuse(value: object) -> None:
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")
