"""Streams that fail, and every kind of tool call that the SDKs define."""

import datetime as dt
import json
import typing

import pytest

from fieldtape import cassettes
from fieldtape.cassettes.kinds import HTTP
from fieldtape.cassettes.model import HttpOutcome, HttpRequest
from fieldtape.cassettes.protocols import framing

ASK = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "stream": True}


def call(body, request=ASK, path="/x", **outcome):
    events = (
        cassettes.Event(0, "sent", json.dumps(request).encode()),
        cassettes.Event(0, "body", body.encode()),
    )
    asked, now = HttpRequest("POST", f"http://127.0.0.1{path}"), dt.datetime.now(dt.UTC)
    return cassettes.Interaction(
        "http", asked, events, HttpOutcome(status=200, **outcome), now, cassettes.Source()
    )


def events(*messages):
    return "".join(f"data: {json.dumps(message)}\n\n" for message in messages)


def lines(*messages):
    return "".join(json.dumps(message) + "\n" for message in messages)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("event: ping\n\ndata: a\n\n", [("", "a")]),
        ("\ufeffevent:e\rdata:  a\r\n: note\ndata\ndata:b\r\r", [("e", " a\n\nb")]),
        ("data\n\ndata: a\u2028b\x0c\n\n", [("", ""), ("", "a\u2028b\x0c")]),
        ("event: a\nevent\ndata : no\ndata: b\n:\ndata: c\n\ndata: unfinished\r\n", [("", "b\nc")]),
    ],
)
def test_events_follow_the_standard(body, expected):
    assert [event[:2] for event in framing.events(body.encode())] == expected


# fieldtape: claim source="the stream readers of openai, anthropic, google-genai and ollama" date=2026-12-30
CHAT = {"choices": [{"delta": {"content": "a"}}]}
CREATED, ERROR = {"type": "response.created"}, {"error": {"message": "busy"}}


# fieldtape: claim source="the types of openai, anthropic, google-genai and ollama" date=2026-12-30
@pytest.mark.parametrize(
    ("frame", "start", "end", "error"),
    [
        (events, CHAT, {"choices": [{"finish_reason": "stop"}]}, ERROR),
        (events, {"type": "message_start"}, {"type": "message_stop"}, {"type": "error", **ERROR}),
        (events, CREATED, {"type": "response.completed"}, {"type": "error", "message": "busy"}),
        (events, CREATED, {"type": "response.incomplete"}, {"type": "response.failed", "response": ERROR}),
        (events, {"modelVersion": "m"}, {"candidates": [{"finishReason": "STOP"}]}, ERROR),
        (lines, {"model": "m", "done": False}, {"model": "m", "done": True}, {"error": "busy"}),
    ],
)
def test_an_error_or_a_missing_end_is_a_failure(frame, start, end, error):
    assert not HTTP.failed(call(frame(start, end)))
    assert not HTTP.failed(call(frame(start), closed_early=True))
    assert HTTP.failed(call(frame(start)))
    assert HTTP.result(call(frame(start, error))) == "200, then an error: busy"


def test_any_stream_that_ends_in_an_error_event_has_failed():
    assert HTTP.failed(call("data: 1\n\nevent: error\ndata: gone\n\n", request={}))


def members(union):
    """Return each class of an SDK's union, by its `type`."""
    classes = typing.get_args(typing.get_args(union)[0])
    return {typing.get_args(each.model_fields["type"].annotation)[0]: each for each in classes}


# fieldtape: claim source="the types of openai" date=2026-12-30
def test_every_item_of_the_responses_api_is_a_call_a_result_or_known_to_be_neither():
    from openai.types.responses import ResponseOutputItem

    inputs = {"arguments", "input", "action", "operation", "queries", "code", "file_id"}
    neither = set()
    for kind, item_class in members(ResponseOutputItem).items():
        fields = item_class.model_fields
        item = {key: f"the {key}" for key in fields} | {"type": kind}
        whole = call(json.dumps({"object": "response", "output": [item]})).model
        streamed = call(events({"type": "response.output_item.done", "item": item})).model
        sent = call(events(CREATED), {"input": [item]}).model.messages
        assert whole.tool_calls == streamed.tool_calls
        for each in whole.tool_calls:
            assert (each.name and each.id, sent[0].tool_calls) == (each.id, (each,))
            given = inputs.intersection(fields)
            assert not given or any(f"the {key}" in str(each.arguments) for key in given), kind
        if not whole.tool_calls and not any(each.answers and each.text for each in sent):
            neither.add(kind)
    assert neither <= {
        *("message", "reasoning", "reasoning_deadline", "current_time_reminder", "compaction"),
        *("additional_tools", "configuration_update"),
        *("mcp_list_tools", "mcp_approval_request", "mcp_approval_response"),
    }


def test_every_block_of_anthropic_with_an_input_is_a_call_and_its_result_follows_it():
    from anthropic.types.beta import BetaContentBlock

    use = {"type": "server_tool_use", "id": "a", "name": "n", "input": {"q": 1}}
    for kind, block_class in members(BetaContentBlock).items():
        if "input" in block_class.model_fields:
            start = {"type": "content_block_start", "index": 0, "content_block": use | {"type": kind}}
            assert call(events({"type": "message_start"}, start)).model.tool_calls[0].arguments == {"q": 1}
        if "tool_use_id" in block_class.model_fields:
            content = [use, {"type": kind, "tool_use_id": "a", "content": {"stdout": "x"}}]
            request = {"model": "m", "messages": [{"role": "assistant", "content": content}]}
            asked, result = call("", request, "/messages").model.messages
            assert (asked.tool_calls[0].id, result.answers, result.text) == ("a", "a", '{"stdout": "x"}')


# fieldtape: claim source="the types of openai" date=2026-12-30
@pytest.mark.parametrize(
    "message",
    [
        {"tool_calls": [{"id": "a", "type": "custom", "custom": {"name": "sql", "input": "select 1"}}]},
        {"function_call": {"name": "sql", "arguments": "select 1"}},
    ],
)
def test_the_other_calls_of_the_chat_api(message):
    model = call(json.dumps({"choices": [{"message": message}]}), {"messages": [message]}).model
    assert [(each.name, each.arguments) for each in model.tool_calls] == [("sql", "select 1")]
    assert model.messages[0].tool_calls == model.tool_calls


# fieldtape: claim source="the types of google-genai" date=2026-12-30
def test_geminis_own_tools_and_streamed_arguments():
    def piece(path, **value):
        return {"functionCall": {"partialArgs": [{"jsonPath": path, **value}], "willContinue": True}}

    parts = [
        {"executableCode": {"language": "PYTHON", "code": "1"}},
        {"functionCall": {"name": "go", "willContinue": True}},
        *(piece("$.to[0].city", stringValue=text) for text in ("Os", "lo")),
        piece("$.days", numberValue=0),
        {"functionCall": {}},
    ]
    model = call(events(*({"candidates": [{"content": {"parts": [part]}}]} for part in parts))).model
    assert [(each.name, each.arguments) for each in model.tool_calls] == [
        ("code_execution", {"language": "PYTHON", "code": "1"}),
        ("go", {"to": [{"city": "Oslo"}], "days": 0}),
    ]
