"""The hooks' JSON is the standard library's, to the byte."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from onplan.core import quick_json

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(VALUES, st.booleans())
def test_it_writes_and_reads_what_json_does(value, sort_keys):
    text = quick_json.dumps(value, sort_keys=sort_keys)
    assert text == json.dumps(value, separators=(",", ":"), sort_keys=sort_keys)
    assert repr(quick_json.loads(text.encode())) == repr(json.loads(text))


def outcome(loads, source):
    try:
        return repr(loads(source))
    except (ValueError, TypeError, RecursionError) as error:
        return type(error)


@given(st.binary() | st.text('[]{}",:\\u0 1.e-\n\x0c\x01N'))
@example(" {} ")
@example("{}{}")
@example("{}".encode("utf-16"))
@example(None)
@example("[" * 100_000)
def test_it_takes_and_refuses_what_json_does(source):
    assert outcome(quick_json.loads, source) == outcome(json.loads, source)


def test_it_refuses_what_is_no_data():
    with pytest.raises(TypeError, match="set"):
        quick_json.dumps({1})
