"""`capture model`, against a loopback server that sends what the real model server once sent."""

import json
from pathlib import Path

import pytest

from fieldtape import cassettes, replay

RECORDED = Path(__file__).parents[3] / "examples/sdks/tests/cassettes/tests/test_sdks"
KEY = "k3y-of-the-test-0123"
HELLO = {"model": "latest", "messages": [{"role": "user", "content": "Say hello."}]}


@pytest.fixture
def capture_model(project, server):
    def answer_as(api):
        def route(handler):
            name = f"test_{api}{'_streamed' * json.loads(handler.body).get('stream', False)}.yaml"
            [real] = cassettes.load(RECORDED / name).interactions
            handler.reply(real.body, ("Content-Type", real.headers["content-type"]))

        return route

    server.routes |= {"/v1/chat/completions": answer_as("openai"), "/v1/messages": answer_as("anthropic")}

    def run(api, *flags):
        flags = ["--api", api, "--model", "latest", "--prompt", "Say hello.", *flags]
        variables = {
            f"{api.upper()}_API_KEY": KEY,
            f"{api.upper()}_BASE_URL": server.url + "/v1" * (api == "openai"),
        }
        done = project.fieldtape("capture", "model", "hello", *flags, env=variables)
        assert KEY in str(server.seen[0][2])
        assert KEY not in project.cassette("hello").read_text()
        assert f"smol at 127.0.0.1:{server.server_port}" in done.stderr
        server.stop()
        return done.stdout.removesuffix("\n")

    return run


@pytest.mark.parametrize("stream", [False, True])
def test_the_plain_openai_call_replays(project, server, capture_model, stream):
    text = capture_model("openai", *["--stream"] * stream)
    import openai  # it takes seconds, which only this worker need spend

    with replay.use("hello"), openai.OpenAI(base_url=f"{server.url}/v1", api_key="none") as client:
        if stream:
            chunks = client.chat.completions.create(**HELLO, stream=True)
            assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == text
        else:
            assert client.chat.completions.create(**HELLO).choices[0].message.content == text
    model = json.loads(project.fieldtape("show", "hello", "--json").stdout)["interactions"][0]["model"]
    assert (model["name"], model["text"], model["tool_calls"]) == ("smol", text, [])
    assert (
        f"    user\n    | Say hello.\n    answer from smol\n    | {text}"
        in project.fieldtape("show", "hello").stdout
    )


@pytest.mark.parametrize("stream", [False, True])
def test_the_plain_anthropic_call_replays_with_any_max_tokens(server, capture_model, stream):
    import anthropic

    text = capture_model("anthropic", *["--stream"] * stream)
    with replay.use("hello"), anthropic.Anthropic(base_url=server.url, api_key="none") as client:
        if stream:
            with client.messages.stream(**HELLO, max_tokens=77) as answer:
                assert answer.get_final_text() == text
        else:
            assert client.messages.create(**HELLO, max_tokens=77).content[0].text == text


def test_the_miss_is_the_cause_even_when_the_sdk_retried_and_wrapped_it(server, capture_model):
    import openai

    capture_model("openai")
    with (
        pytest.raises(replay.Miss) as caught,
        replay.use("hello"),
        openai.OpenAI(base_url=f"{server.url}/v1", api_key="none", max_retries=1) as client,
    ):
        client.chat.completions.create(model="latest", messages=[{"role": "user", "content": "Say goodbye."}])
    assert "body.messages[0].content:  - Say hello." in str(caught.value)
    assert "missed too" not in str(caught.value)


def test_a_missing_key_is_named_before_anything_is_sent(project):
    said = project.fieldtape(
        "capture", "model", "x", "--api", "anthropic", "--model", "m", "--prompt", "p", status=2
    )
    assert "ANTHROPIC_API_KEY is not set" in said.stderr


# fieldtape: claim source="OpenAI's refusal, as public reports quote it" date=2026-12-30
def test_the_limit_goes_by_the_name_that_the_server_takes_and_either_name_replays(project, server):
    import httpx

    [real] = cassettes.load(RECORDED / "test_openai.yaml").interactions
    refusal = b"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    server.routes["/chat/completions"] = lambda handler: (
        handler.reply(refusal, status=400) if b'"max_tokens"' in handler.body else handler.reply(real.body)
    )
    flags = ["--base-url", server.url, "--prompt", "Say hello.", "--max-tokens", "5"]
    for model, calls_so_far in (("o3", 1), ("latest", 3)):
        project.fieldtape("capture", "model", model, "--model", model, *flags)
        assert len(server.seen) == calls_so_far
    url = f"{server.url}/chat/completions"
    for name in ("max_tokens", "max_completion_tokens"):
        with replay.use("latest"):
            assert httpx.post(url, json={**HELLO, name: 5}).status_code == 200
    with pytest.raises(replay.Miss), replay.use("latest"):
        httpx.post(url, json={**HELLO, "max_tokens": 6})


def test_an_error_in_a_stream_does_not_replace_a_good_cassette(project, server):
    [real] = cassettes.load(RECORDED / "test_anthropic_streamed.yaml").interactions
    start = real.body.partition(b"event: content_block_stop")[0]
    bodies = [real.body, start + b'event: error\ndata: {"error": {"message": "Overloaded"}}\n\n', start]
    server.routes["/v1/messages"] = lambda handler: handler.reply(bodies.pop(0))
    flags = ["--api", "anthropic", "--base-url", server.url, "--model", "m", "--prompt", "Hi", "--stream"]
    project.fieldtape("capture", "model", "hello", *flags)
    good = project.cassette("hello").read_bytes()
    assert (
        "then an error: Overloaded" in project.fieldtape("capture", "model", "hello", *flags, status=1).stderr
    )
    project.fieldtape("reject", "hello")
    assert "ended before" in project.fieldtape("refresh", "--yes", status=1).stdout
    assert project.cassette("hello").read_bytes() == good
