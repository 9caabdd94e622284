"""Model calls are recognised from their traffic."""

import datetime as dt
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldtape import cassettes
from fieldtape.cassettes.model import HttpOutcome, HttpRequest

RECORDED = Path(__file__).parents[3] / "examples/sdks/tests/cassettes/tests/test_sdks"
ASK = {"model": "alias", "messages": [{"role": "user", "content": "Weather?"}]}


def view(path, request, body):
    events = (
        cassettes.Event(0, "sent", json.dumps(request).encode()),
        cassettes.Event(0, "body", body.encode()),
    )
    asked, now = HttpRequest("POST", f"http://127.0.0.1{path}"), dt.datetime.now(dt.UTC)
    return cassettes.Interaction("http", asked, events, HttpOutcome(), now, cassettes.Source()).model


def events(*messages):
    return "".join(f"data: {json.dumps(message)}\r\n\r\n" for message in messages)


@pytest.mark.parametrize("file", sorted(RECORDED.glob("*.yaml")), ids=lambda file: file.stem)
def test_real_traffic_of_both_sdks(file):
    first = cassettes.load(file).interactions[0]
    call = first.model
    assert (call.name, first.source.name, call.messages[0].role) == ("smol", "smol", "user")
    if "tool_call" in file.stem:
        assert (call.tool_calls[0].name, list(call.tool_calls[0].arguments)) == ("get_weather", ["city"])
    else:
        assert call.text.startswith("Hello")


# fieldtape: claim source="the shape of public Gemini recordings" date=2026-12-25
def _gemini(*parts):
    return {"candidates": [{"content": {"parts": parts}}], "modelVersion": "m-001"}


def _ollama(**message):
    return json.dumps({"model": "m-001", "message": message, "done": False}) + "\n"


# fieldtape: claim source="the shape of public chat recordings" date=2026-12-25
def _chat(**delta):
    return {"model": "m-001", "choices": [{"delta": delta}]}


CALL = {"name": "weather", "arguments": {"city": "Oslo"}}
GEMINI = [
    _gemini({"text": "hm", "thought": True}, {"text": "One "}),
    _gemini({"text": "moment"}, {"functionCall": {"name": "weather", "args": {"city": "Oslo"}}}),
]
CONTENTS = {"contents": [{"parts": [{"text": "Weather?"}]}]}


@pytest.mark.parametrize(
    ("request_body", "body"),
    [
        (CONTENTS, events(*GEMINI)),
        (CONTENTS, json.dumps(GEMINI, indent=2)),
        (ASK, _ollama(content="One ") + _ollama(content="moment", tool_calls=[{"function": CALL}])),
        (
            ASK,
            events(
                _chat(
                    content="One moment",
                    tool_calls=[
                        {"index": 0, "id": "a", "function": {"name": "weather", "arguments": '{"ci'}}
                    ],
                ),
                _chat(
                    tool_calls=[
                        {"index": 0, "id": "a", "function": {"name": "weather", "arguments": 'ty": "Oslo"}'}}
                    ]
                ),
            ),
        ),
    ],
    ids=["gemini events", "gemini array", "ollama", "a server that repeats the name"],
)
def test_fragments_are_put_together_on_any_path(request_body, body):
    call = view("/gateway", request_body, body)
    assert (call.name, call.text, call.messages[0].text) == ("m-001", "One moment", "Weather?")
    assert [{"name": each.name, "arguments": each.arguments} for each in call.tool_calls] == [CALL]


def test_a_call_that_got_no_answer_is_known_by_its_path():
    call = view("/v1/messages", ASK, '{"type": "error"}')
    assert (call.api, call.name, call.answered) == ("anthropic", "alias", False)


def test_other_traffic_is_no_model_call():
    assert view("/v1/messages", {"messages": [{"to": "a"}]}, '{"type": "message", "id": 1}') is None


KEYS = "choices delta message content tool_calls function index type role output item candidates parts model"
WORDS = st.sampled_from([*KEYS.split(), "done", "assistant", "response.x", "tool_use", "function_call"])
ANY_JSON = st.recursive(
    WORDS | st.booleans() | st.none() | st.integers(0, 1),
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner),
)


@settings(max_examples=50)
@given(
    st.lists(ANY_JSON, max_size=3),
    ANY_JSON,
    st.sampled_from(["/completions", "/responses", "/messages", "/api/chat", "/m:generateContent"]),
)
def test_json_of_any_shape_gives_a_view_and_no_error(messages, sent, path):
    call = view(
        path,
        {"model": "m", "prompt": "p", "messages": sent, "input": sent, "contents": sent},
        events(*messages),
    )
    assert isinstance(call.text, str)
