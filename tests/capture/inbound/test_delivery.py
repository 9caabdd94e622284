import asyncio
import hashlib
import hmac
from contextlib import asynccontextmanager

import fastapi
import flask
import httpx
import pytest
import stripe
from slack_sdk.signature import SignatureVerifier

from fieldtape import cassettes, replay

BODY = '{"id": "evt_1", "from": "+15551234567", "n": 1.10}'


@pytest.fixture
def hooks(listening):
    with listening() as capture:
        for header in ("X-Hub-Signature-256", "Stripe-Signature", "X-Slack-Signature"):
            headers = {header: "0123456789abcdef", "Content-Type": "application/json"}
            httpx.post(f"{capture.url}/in/a%20b?k=1", content=BODY, headers=headers)
    return cassettes.load("hooks").interactions


def verify(body, headers):
    if "stripe-signature" in headers:
        return stripe.WebhookSignature.verify_header(body.decode(), headers["stripe-signature"], "test", 300)
    if "x-slack-signature" in headers:
        return SignatureVerifier("test").is_valid_request(body, dict(headers.items()))
    return headers["x-hub-signature-256"] == "sha256=" + hmac.new(b"test", body, hashlib.sha256).hexdigest()


def asgi_app():
    @asynccontextmanager
    async def lifespan(_):
        yield {"started": True}

    app = fastapi.FastAPI(lifespan=lifespan)

    @app.post("/in/{name}")
    async def receive(name: str, k: int, request: fastapi.Request):
        return [name, k, request.state.started and verify(await request.body(), request.headers)]

    return app


def wsgi_app():
    app = flask.Flask("app")

    @app.post("/in/<name>")
    def receive(name):
        return [name, int(flask.request.args["k"]), verify(flask.request.data, flask.request.headers)]

    return app


def test_every_target_gets_messages_that_the_vendors_verifiers_accept(project, hooks, server):
    async def inside_a_loop(tape):
        return [
            *tape.deliver(asgi_app(), secret="test"),
            *await tape.deliver_async(asgi_app(), secret="test"),
        ]

    with replay.use("hooks", unused="fail") as tape:
        for answers in (tape.deliver(wsgi_app(), secret="test"), asyncio.run(inside_a_loop(tape))):
            assert {(each.status, *each.json) for each in answers} == {(200, "a b", 1, True)}
        assert tape.deliver(verify, secret="test") == [True] * 3
        assert tape.deliver(lambda message: message["n"]) == [1.1] * 3
        assert (
            tape.deliver(lambda _, headers: headers["x-mine"], sign=lambda *_: {"X-Mine": "a"}) == ["a"] * 3
        )
        assert [each.body for each in tape.deliver(f"{server.url}/echo")] == [each.body for each in hooks]
    server.seen.clear()
    project.fieldtape("replay", "deliver", "hooks", server.url, "--secret", "S", env={"S": "test"})
    assert [(path, verify(body, headers)) for _, path, headers, body in server.seen] == [
        ("/in/a%20b?k=1", True)
    ] * 3
    assert (
        "refused 3"
        in project.fieldtape("replay", "deliver", "hooks", f"{server.url}/status?code=401", status=1).stderr
    )
    server.stop()
    assert (
        "Check that the app is up"
        in project.fieldtape("replay", "deliver", "hooks", server.url, status=2).stderr
    )


def test_delivering_nothing_is_an_error(project):
    project.capture("c", "tool", "true")
    with pytest.raises(cassettes.FieldtapeError, match="no inbound messages"), replay.use("c") as tape:
        tape.deliver(print)


def test_one_case_for_each_message_with_a_cassette_for_its_own_calls(project, audit):
    project.fieldtape("capture", "inbound", "m", "--lines", input='"a"\n"b"\n')
    project.write(
        "tests/test_it.py",
        """
        import subprocess, pytest
        from fieldtape import replay

        @replay.each_message("m")
        def test_plain(message, tape):
            assert tape.deliver(str.upper) == [message.message.upper()]

        @pytest.mark.fieldtape
        @replay.each_message("m")
        def test_calling(message):
            said = subprocess.check_output(["tool", f"echo {message.message}"], text=True)
            assert said[0] == message.message

        @replay.each_message("absent")
        def test_absent(message): ...
        """,
    )
    project.pytest("--fieldtape=missing", "-k", "not absent")
    project.uninstall()
    said = project.pytest(status=1)
    assert ("4 passed, 1 error" in said, "No cassette tests/cassettes/absent.yaml" in said) == (True, True), (
        said
    )
    assert audit().of("orphan") == []
