import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cqa_engine.errors import BadInputError
from cqa_server.channel import MAX_NESTING, decode


@given(st.text() | st.binary() | st.text('{}[]":,type01e-'))
def test_any_frame_is_a_typed_message_or_a_clear_refusal(frame):
    with suppress(BadInputError):
        assert isinstance(decode(frame)["type"], str)


@given(st.lists(st.booleans(), max_size=2 * MAX_NESTING))
def test_nesting_is_refused_exactly_past_the_limit(kinds):
    value = "[{not nesting"
    for is_list in kinds:
        value = [0, value] if is_list else {"inner": value}
    message = {"type": "page", "value": value}
    if 1 + len(kinds) <= MAX_NESTING:
        assert decode(json.dumps(message)) == message
    else:
        with pytest.raises(BadInputError, match="nested"):
            decode(json.dumps(message))


@pytest.mark.parametrize(
    ("frame", "cause"),
    [("[" * 1_000_000, "nested"), ("9" * 100_000, "not JSON"), ("[]", "object"), ("1", "object"), (b"{}", "text")],
    ids=["deep", "long number", "list", "number", "binary"],
)
def test_a_refusal_names_its_cause(frame, cause):
    with pytest.raises(BadInputError, match=cause):
        decode(frame)
