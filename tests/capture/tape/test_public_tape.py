"""The public tape shows only what is documented, and a mistyped option is refused."""

import pytest

from fieldtape import capture, replay


def test_a_tape_has_exactly_its_documented_attributes():
    assert {name for name in dir(replay.Tape) if not name.startswith("_")} == {
        *("calls", "cassettes", "unused", "stale", "saved", "files", "rows"),
        *("model_calls", "turns", "tool_calls", "messages", "inbound", "deliver", "deliver_async"),
    }


@pytest.mark.parametrize(("name", "block"), [("replay.use", replay.use), ("capture.record", capture.record)])
def test_an_unknown_option_is_refused_with_a_suggestion(name, block):
    with pytest.raises(TypeError) as raised:
        block("triage", pasthrough=["git"])
    assert str(raised.value) == f"{name} has no option 'pasthrough'. Did you mean 'passthrough'?"
