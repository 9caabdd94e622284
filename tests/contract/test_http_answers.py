"""A replayed response gives all that the real one gave."""

import asyncio
import base64
import gzip
import os
import re
import struct
import subprocess
import sys

import aiohttp
import httpx
import pytest
import requests

import clients
import web
from fieldtape import capture, cassettes, replay
from fieldtape.capture.kinds.http import response_recorder


def raw_requests(url):
    with requests.get(url, stream=True) as response:
        return response.headers["Content-Encoding"], response.raw.read()


def raw_httpx(url):
    with httpx.stream("GET", url, verify=False) as response:
        return response.headers["Content-Encoding"], b"".join(response.iter_raw())


def raw_aiohttp(url):
    async def get():
        async with aiohttp.ClientSession(auto_decompress=False) as session, session.get(url) as response:
            return response.headers["Content-Encoding"], await response.read()

    return asyncio.run(get())


@pytest.mark.parametrize("read", [raw_requests, raw_httpx, raw_aiohttp])
@pytest.mark.parametrize("coding", web.PACKERS)
def test_a_raw_read_gets_the_compressed_body_from_a_readable_cassette(
    same_three_times, project, server, read, coding
):
    packed = web.PACKERS[coding](web.NUMBERS)
    server.routes["/"] = lambda handler: handler.reply(packed, ("Content-Encoding", coding))
    if coding == "zstd":  # whose frames differ by library
        with capture.record("scenario"):
            assert read(server.url) == (coding, packed)
        with replay.use("scenario"):
            name, body = read(server.url)
        assert (name, web.zstd.decompress(body)) == (coding, web.NUMBERS)
    else:
        assert same_three_times(lambda: read(server.url), then=server.stop) == (coding, packed)
    assert "base64" not in project.cassette("scenario").read_text()


def test_a_body_that_redaction_changed_is_still_gzip(project, server, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "k3y-0f-the-Sh0p-12345")
    packed = gzip.compress(b"it is k3y-0f-the-Sh0p-12345")
    server.routes["/"] = lambda handler: handler.reply(packed, ("Content-Encoding", "gzip"))

    def read():
        with requests.get(server.url, stream=True) as response:
            return gzip.GzipFile(fileobj=response.raw).read()

    with capture.record("packed"):
        assert read() == b"it is k3y-0f-the-Sh0p-12345"
    with replay.use("packed"):
        assert re.fullmatch(rb"it is [A-Za-z]{6}A+", read())


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize(
    "last",
    [
        b"data: [DONE]\n\n",
        b'event: message_stop\ndata: {"type": "message_stop"}\n\n',
        b'data: {"type": "response.completed", "response": {}}\n\n',
        b'{"model": "m", "done": true}\n',
    ],
    ids=["chat", "anthropic", "responses", "ollama"],
)
def test_a_stream_that_was_read_to_its_last_event_is_complete(project, server, monkeypatch, last, is_older):
    server.routes["/"] = lambda handler: handler.stream([b"data: {}\n\n", last], gap=0.01)
    if is_older:
        monkeypatch.setattr(response_recorder, "ends_its_protocol", lambda *_: False)
    with capture.record("stream"), httpx.stream("GET", server.url, verify=False) as response:
        assert any(last in chunk for chunk in response.iter_bytes())
    assert cassettes.load("stream").interactions[0].outcome.closed_early == is_older
    for client in ("httpx", "requests", "aiohttp"):
        with replay.use("stream"):
            it = clients.fetch(client, server.url)
        assert (it.content, it.error) == (b"data: {}\n\n" + last, None)


def test_a_chat_stream_that_the_sdk_read_replays_through_httpx(project, server):
    import openai

    events = [b'data: {"choices": [{"delta": {"content": "hi"}}]}\n\n', b"data: [DONE]\n\n"]
    server.routes["/chat/completions"] = lambda handler: handler.stream(events)
    body = {"model": "m", "messages": [], "stream": True}
    with capture.record("chat"), openai.OpenAI(api_key="made-up", base_url=server.url) as client:
        list(client.chat.completions.create(**body))
    with replay.use("chat"):
        response = httpx.post(
            f"{server.url}/chat/completions", json=body, headers={"Authorization": "Bearer x"}
        )
    assert response.content == b"".join(events)


def ntlm(handler):
    """Take NTLM's three steps, which count only on one connection."""
    token = base64.b64decode(handler.headers.get("Authorization", "NTLM ")[5:])
    if token[8:9] == b"\3" and getattr(handler, "was_challenged", False):
        return handler.reply(b"welcome")
    handler.was_challenged = token[8:9] == b"\1"
    challenge = struct.pack("<8sIHHII8s8xHHI4x", b"NTLMSSP", 2, 0, 0, 48, 0xA0888201, os.urandom(8), 4, 4, 48)
    offer = f"NTLM {base64.b64encode(challenge).decode()}" if handler.was_challenged else "NTLM"
    return handler.reply(b"who?", ("WWW-Authenticate", offer), status=401)


@pytest.mark.parametrize("secure", [False, True])
def test_ntlm_takes_its_three_steps(same_three_times, server, tls_server, authority, secure):
    from requests_ntlm import HttpNtlmAuth

    at = tls_server if secure else server
    at.routes["/"] = ntlm

    def log_in():
        response = requests.get(at.url, auth=HttpNtlmAuth("shop\\ann", "made-up"), verify=authority.file)
        return response.text, len(response.history)

    assert same_three_times(log_in, then=at.stop) == ("welcome", 2)


@pytest.mark.parametrize(
    "get",
    [
        lambda url: requests.get(url, auth=requests.auth.HTTPDigestAuth("ann", "made-up")),
        lambda url: httpx.get(url, auth=httpx.DigestAuth("ann", "made-up"), verify=False),
    ],
    ids=["requests", "httpx"],
)
def test_digest_auth_takes_its_two_steps(same_three_times, server, get):
    def digest(handler):
        if 'response="' in handler.headers.get("Authorization", ""):
            return handler.reply(b"welcome")
        offer = f'Digest realm="shop", qop="auth", nonce="{os.urandom(16).hex()}"'
        return handler.reply(b"who?", ("WWW-Authenticate", offer), status=401)

    server.routes["/"] = digest
    assert same_three_times(lambda: get(server.url).text, then=server.stop) == "welcome"


GREENLETS = """
import sys
url, tls_url, ca, order = sys.argv[1:]
if order == "after":
    from fieldtape import capture, replay
    import fieldtape.capture.kinds.listener
    capture.record, replay.use
from gevent import monkey
monkey.patch_all()
import gevent, requests, subprocess
from fieldtape import capture, replay

def slow():
    with gevent.Timeout(0.1, False):
        return requests.get(url + "/silent")

def scenario():
    urls = [url + "/events", url + "/a", url + "/b", tls_url + "/c"]
    jobs = [gevent.spawn(lambda each: requests.get(each, verify=ca).text, each) for each in urls]
    return [*(job.get() for job in jobs), slow()]

with capture.record("green"):
    recorded = scenario()
with replay.use("green", unused="fail"):
    assert scenario() == recorded
with capture.record("child", passthrough=["sh"], upstream={"URL": url}):
    subprocess.run(["sh", "-c", "true; true"])
print(len(recorded), recorded[-1])
"""


@pytest.mark.cold
@pytest.mark.parametrize("order", ["before", "after"])
def test_requests_in_greenlets(project, server, tls_server, authority, order):
    command = [sys.executable, "-c", GREENLETS, server.url, tls_server.url, authority.file, order]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stdout == "5 None\n", done.stderr
    assert (server.connections, tls_server.connections) == (4, 1)


def test_a_client_that_takes_early_hints_for_the_answer_does_so_on_replay(same_three_times, server):
    answer = b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
    server.routes["/"] = lambda handler: handler.wfile.write(answer)
    same_three_times(lambda: requests.get(server.url).status_code, then=server.stop)


def test_another_protocols_greeting_fails_the_recording(project, server):
    server.routes["/"] = lambda handler: handler.wfile.write(b"SSH-2.0-x\r\n")
    with (
        pytest.raises(cassettes.FieldtapeError, match=r"not valid HTTP \(it starts with b'SSH"),
        capture.record("greeting"),
        pytest.raises(requests.ConnectionError),
    ):
        requests.get(server.url)
    assert not project.cassette("greeting").exists()
