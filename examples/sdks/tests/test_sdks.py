"""The real openai and anthropic SDKs, recorded from a real model. It is weak, so only shapes are asserted."""

import asyncio
import json
import os

import anthropic
import openai
import pytest

pytestmark = pytest.mark.fieldtape

SERVER = os.environ.get("MODEL_SERVER", "http://127.0.0.1:18080")
OPENAI = {"base_url": f"{SERVER}/v1", "api_key": os.environ.get("OPENAI_API_KEY", "none")}
ANTHROPIC = {"base_url": SERVER, "api_key": os.environ.get("ANTHROPIC_API_KEY", "none")}

HELLO = {"model": "smol", "max_tokens": 12, "messages": [{"role": "user", "content": "Say hello."}]}
WEATHER = {
    "model": "smol",
    "max_tokens": 80,
    "messages": [{"role": "user", "content": "Get the weather in Oslo."}],
}
CITY = {"type": "object", "properties": {"city": {"enum": ["Oslo", "Lima"]}}, "required": ["city"]}
TOOL = {"name": "get_weather", "description": "Get the weather in a city"}
OPENAI_TOOLS = {
    "tools": [{"type": "function", "function": {**TOOL, "parameters": CITY}}],
    "tool_choice": "required",
}
ANTHROPIC_TOOLS = {"tools": [{**TOOL, "input_schema": CITY}], "tool_choice": {"type": "any"}}


def test_openai():
    with openai.OpenAI(**OPENAI) as client:
        assert client.chat.completions.create(**HELLO).choices[0].message.content


def test_openai_tool_call_and_its_result():
    with openai.OpenAI(**OPENAI) as client:
        asked = client.chat.completions.create(**WEATHER, **OPENAI_TOOLS).choices[0].message
        call = asked.tool_calls[0]
        messages = [*WEATHER["messages"], asked, {"role": "tool", "tool_call_id": call.id, "content": "Snow"}]
        answer = client.chat.completions.create(model="smol", max_tokens=12, messages=messages)
    assert (call.function.name, list(json.loads(call.function.arguments))) == ("get_weather", ["city"])
    assert answer.choices


def test_openai_streamed():
    with openai.OpenAI(**OPENAI) as client:
        chunks = list(client.chat.completions.create(**HELLO, stream=True))
    assert len([chunk for chunk in chunks if chunk.choices[0].delta.content]) > 1


def test_openai_responses_streamed():
    with openai.OpenAI(**OPENAI) as client:
        events = list(
            client.responses.create(model="smol", input="Say hello.", max_output_tokens=12, stream=True)
        )
    assert "response.output_text.delta" in [event.type for event in events]


def test_openai_async_streamed_tool_call():
    async def ask():
        async with openai.AsyncOpenAI(**OPENAI) as client:
            stream = await client.chat.completions.create(**WEATHER, **OPENAI_TOOLS, stream=True)
            return [call async for chunk in stream for call in chunk.choices[0].delta.tool_calls or ()]

    fragments = [call.function.arguments or "" for call in asyncio.run(ask()) if call.index == 0]
    assert list(json.loads("".join(fragments))) == ["city"]


def test_anthropic():
    with anthropic.Anthropic(**ANTHROPIC) as client:
        assert client.messages.create(**HELLO).content[0].text


def test_anthropic_streamed():
    with anthropic.Anthropic(**ANTHROPIC) as client, client.messages.stream(**HELLO) as stream:
        assert len(list(stream.text_stream)) > 1


def test_anthropic_async_streamed_tool_call():
    async def ask():
        async with (
            anthropic.AsyncAnthropic(**ANTHROPIC) as client,
            client.messages.stream(**WEATHER, **ANTHROPIC_TOOLS) as stream,
        ):
            return await stream.get_final_message()

    call = next(block for block in asyncio.run(ask()).content if block.type == "tool_use")
    assert (call.name, list(call.input)) == ("get_weather", ["city"])
