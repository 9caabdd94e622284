"""The clients that are served through vcrpy's stubs, each for real on loopback."""

import asyncio
import subprocess
import sys
from contextlib import closing
from functools import partial
from importlib.metadata import version

import httpx
import httpx2
import httpx_curl_cffi
import pytest
import vcr
from pyreqwest.compatibility import httpx as pyreqwest
from tornado.curl_httpclient import CurlAsyncHTTPClient

import clients
import web
from fieldtape import capture, cassettes, replay

HAS_TRANSPORT_STUBS = [int(part) for part in version("vcrpy").split(".")[:2]] >= [8, 2]


def by_transport(module, transport, url, method="GET", body=None, headers=None, timeout=10):
    with module.Client(transport=transport(), timeout=timeout) as client:
        response = client.request(method, url, content=body, headers=headers)
    return response.status_code, response.headers.get_list("x-twice"), response.content


def by_async_transport(transport, url, method="GET", body=None, headers=None, timeout=10):
    async def fetch():
        async with httpx.AsyncClient(transport=transport(), timeout=timeout) as client:
            return await client.request(method, url, content=body, headers=headers)

    response = asyncio.run(fetch())
    return response.status_code, response.headers.get_list("x-twice"), response.content


def by_tornado(url, timeout=10, **options):
    async def fetch():
        with closing(CurlAsyncHTTPClient(force_instance=True)) as client:
            return await client.fetch(url, raise_error=False, request_timeout=timeout, **options)

    response = asyncio.run(fetch())
    return response.code, response.headers.get_list("x-twice"), response.body


CLIENTS = {
    "tornado-curl": by_tornado,
    "curl-cffi": partial(by_transport, httpx, httpx_curl_cffi.CurlTransport),
    "curl-cffi-httpx2": partial(by_transport, httpx2, httpx_curl_cffi.CurlTransport),
    "curl-cffi-async": partial(by_async_transport, httpx_curl_cffi.AsyncCurlTransport),
    "pyreqwest": partial(by_transport, httpx, pyreqwest.SyncHttpxTransport),
    "pyreqwest-async": partial(by_async_transport, pyreqwest.HttpxTransport),
}


@pytest.fixture(params=CLIENTS)
def fetch(request):
    if request.param != "tornado-curl" and not HAS_TRANSPORT_STUBS:
        pytest.skip("this vcrpy has no stub for httpx transports")
    return CLIENTS[request.param]


def test_responses_are_the_same_live_recording_and_replaying(same_three_times, server, fetch):
    def scenario():
        paths = ("/numbers", "/packed?as=gzip", "/status?code=404", "/events?gap=0", "/redirect")
        responses = [fetch(server.url + path) for path in paths]
        return [*responses, fetch(f"{server.url}/echo", method="POST", body=b"\xff\x00")]

    numbers, packed, missing, events, _, echo = same_three_times(scenario, then=server.stop)
    assert numbers == (200, ["b", "a"], web.NUMBERS)
    assert (packed[2], missing[0], events[2]) == (web.NUMBERS, 404, b"".join(web.EVENTS))
    assert echo[2] == b"\xff\x00"


@pytest.mark.parametrize("path", ["/hangup", "/silent", "refused"])
def test_a_network_failure_replays_as_the_same_error(same_three_times, server, fetch, path):
    def scenario():
        with pytest.raises(Exception) as caught:
            fetch(f"{server.url}/{path.strip('/')}", timeout=0.1 if path == "/silent" else 10)
        assert not isinstance(caught.value, cassettes.FieldtapeError)
        return caught.type, getattr(caught.value, "errno", None)

    if path == "refused":
        server.stop()
    same_three_times(scenario)
    assert cassettes.load("scenario").interactions[0].outcome.error


def test_a_torn_stream_is_stored_or_fails_the_recording(request, same_three_times, server, fetch):
    def scenario():
        with pytest.raises(Exception) as caught:
            fetch(f"{server.url}/torn")
        return caught.type

    if "curl-cffi" in request.node.name:  # this transport lets curl_cffi's own exception through
        with pytest.raises(cassettes.FieldtapeError, match="raised IncompleteRead, which cannot be replayed"):
            same_three_times(scenario)
    else:
        same_three_times(scenario, then=server.stop)
        assert cassettes.load("scenario").interactions[0].outcome.error


def test_secrets_are_redacted_and_another_request_is_a_miss(project, server, fetch):
    with capture.record("c"):
        fetch(f"{server.url}/reflect", headers={"Authorization": "Bearer s3cr3t-t0ken-12345"})
    assert "s3cr3t-t0ken" not in project.cassette("c").read_text()
    with pytest.raises(replay.Miss, match="No recording matches"), replay.use("c"):
        fetch(f"{server.url}/other")
    assert len(server.seen) == 1


def test_cassettes_are_shared_with_other_clients(project, server, fetch):
    url = f"{server.url}/packed?as=gzip"
    with capture.record("stub"):
        fetch(url)
    with capture.record("requests"):
        clients.fetch("requests", url)
    server.stop()
    with replay.use("stub"):
        assert clients.fetch("requests", url).content == web.NUMBERS
    with replay.use("requests"):
        assert fetch(url)[2] == web.NUMBERS


def test_passthrough_is_not_recorded(project, server, fetch):
    with capture.record("c", passthrough=["127.0.0.1"]) as tape:
        assert fetch(f"{server.url}/numbers")[0] == 200
    assert not tape.calls


# fieldtape: claim source="none: a mock on purpose, which must not be stored" date=2026-12-30
def test_what_vcrpy_or_a_mock_answers_is_not_stored(project, server, monkeypatch):
    for _ in range(2):
        with vcr.use_cassette(str(project.root / "old.yaml")), capture.record("c"):
            assert by_tornado(f"{server.url}/count")[2] == b"1"
    assert not cassettes.load("c").interactions
    if HAS_TRANSPORT_STUBS:
        monkeypatch.setattr(httpx_curl_cffi.CurlTransport, "handle_request", lambda *_: httpx.Response(418))
        with capture.record("mocked"):
            assert CLIENTS["curl-cffi"](server.url)[0] == 418
        assert not cassettes.load("mocked").interactions


def test_a_call_without_a_stub_is_refused(project, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "vcr.stubs.httpx_stubs", None)
    with pytest.raises(replay.Miss, match=r"has no stub(?s:.*)pip install -U vcrpy"), capture.record("c"):
        CLIENTS["curl-cffi"](server.url)
    with pytest.raises(replay.Miss, match="no streaming or header callbacks"), capture.record("c"):
        by_tornado(server.url, streaming_callback=print)
    assert server.connections == 0


def test_an_error_that_cannot_be_replayed_fails_the_recording(project, server):
    def broken(_curl):
        raise LookupError

    refusal = pytest.raises(cassettes.FieldtapeError, match="raised LookupError")
    with refusal, capture.record("c"), pytest.raises(LookupError):
        by_tornado(server.url, prepare_curl_callback=broken)


@pytest.mark.cold
def test_vcrpy_is_imported_only_by_a_call(project, server):
    script = f"""
import sys, tornado.curl_httpclient, tornado.httpclient
from fieldtape import capture
with capture.record("c"):
    client = tornado.httpclient.HTTPClient(tornado.curl_httpclient.CurlAsyncHTTPClient)
    assert "vcr" not in sys.modules
    client.fetch("{server.url}/numbers")
"""
    subprocess.run([sys.executable, "-c", script], cwd=project.root, check=True)
    assert [call.body for call in cassettes.load("c").interactions] == [web.NUMBERS]
