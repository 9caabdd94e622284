"""Every scenario on every client: live, recording, and replaying with the server gone."""

import asyncio
import gzip
import socket
import time
from concurrent import futures
from functools import partial

import aiohttp
import httpx
import pytest

import clients
import web
from fieldtape import capture, cassettes, replay

EVERY = list(clients.CLIENTS)
STREAMING = [name for name in EVERY if name != "httplib2"]
DECODING = [name for name in EVERY if name not in ("urllib", "http.client", "botocore")]
each = partial(pytest.mark.parametrize, "client")


@pytest.fixture
def seen(same_three_times, server, client):
    def run(path, at=server, **options):
        url = path if "://" in path else at.url + path
        return same_three_times(lambda: clients.fetch(client, url, **options), then=at.stop)

    return run


def recorded():
    return cassettes.load("scenario").interactions


@each(EVERY)
def test_the_body_is_exact_and_repeated_headers_keep_their_order(seen):
    it = seen("/numbers")
    assert (it.status, it.content, it.twice, it.error) == (200, web.NUMBERS, "b,a", None)
    [stored] = recorded()
    assert (stored.status, stored.body, stored.headers.get_all("x-twice")) == (200, web.NUMBERS, ["b", "a"])


@each(EVERY)
def test_https(seen, tls_server, authority):
    assert seen("/numbers", tls_server, ca=authority.file).content == web.NUMBERS
    assert recorded()[0].url == f"{tls_server.url}/numbers"


@each(EVERY)
@pytest.mark.parametrize("body", [b"\xff\xc7\x00", bytes(range(256)) * 2000], ids=["small", "large"])
def test_a_binary_upload_and_download(seen, body):
    assert seen("/echo", method="PUT", body=body).content == body
    assert recorded()[0].sent == body


@each(EVERY)
@pytest.mark.parametrize(
    ("method", "path", "status", "content"),
    [
        ("GET", "/status?code=503", 503, b"sorry"),
        ("GET", "/status?code=204", 204, b""),
        ("HEAD", "/numbers", 200, b""),
        ("GET", "/untilclosed", 200, web.NUMBERS),
        ("GET", "/redirect", 302, b"moved"),
    ],
)
def test_responses_of_every_framing(seen, method, path, status, content):
    it = seen(path, method=method)
    assert (it.status, it.content, it.error) == (status, content, None)
    assert [stored.outcome.closed_early for stored in recorded()] == [False]


@each([name for name in EVERY if name not in ("http.client", "botocore")])
def test_each_redirect_hop_is_stored(seen):
    assert seen("/redirect", follow=True).content == web.NUMBERS
    assert [stored.status for stored in recorded()] == [302, 200]


@each(STREAMING)
def test_chunks_keep_their_borders(seen, client, server):
    seen("/events")
    with replay.use("scenario"):
        assert clients.fetch(client, f"{server.url}/events").chunks == web.EVENTS


@each(STREAMING)
def test_a_stream_is_passed_on_as_it_arrives(seen, server):
    assert seen("/lockstep", at_chunk=server.go_on.set).content == b"".join(web.EVENTS[:2])


@each([name for name in STREAMING if name != "tornado"])
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_stream_that_stays_open_is_stored_as_closed_early(seen):
    assert seen("/open", at_chunk=lambda: True).content == web.EVENTS[0]
    assert recorded()[0].outcome.closed_early


@each(DECODING)
@pytest.mark.parametrize("path", ["/packed?as=gzip", "/packedevents"])
def test_compressed_bodies_are_stored_readable(seen, project, path):
    assert seen(path).content in (web.NUMBERS, b"".join(web.EVENTS))
    assert "base64" not in project.cassette("scenario").read_text()


@each(["urllib", "http.client"])
def test_a_client_that_does_not_decompress_gets_the_gzip_that_was_sent(project, server, client):
    with capture.record("raw"):
        recording = clients.fetch(client, f"{server.url}/packed?as=gzip").content
    with replay.use("raw"):
        assert clients.fetch(client, f"{server.url}/packed?as=gzip").content == recording
    assert gzip.decompress(recording) == cassettes.load("raw").interactions[0].body == web.NUMBERS


@each(EVERY)
def test_a_refused_connection(seen):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert seen(f"http://127.0.0.1:{closed.getsockname()[1]}/").error
    assert recorded()[0].outcome.error == "refused"


@each(EVERY)
def test_an_untrusted_certificate(seen, tls_server):
    assert seen("/numbers", tls_server).error
    assert recorded()[0].outcome.error == "tls"


@each(EVERY)
@pytest.mark.parametrize(
    ("path", "error"),
    [
        ("/silent", "timeout"),
        ("/open", "timeout"),
        ("/torn", "dropped"),
        ("/short", "dropped"),
        ("/hangup", "dropped"),
        ("/reset", "reset"),
    ],
)
def test_failures_come_back_as_the_clients_own_exception(seen, path, error):
    it = seen(path, timeout=0.4 if error == "timeout" else 10)
    assert it.error
    assert not issubclass(it.error, cassettes.FieldtapeError)
    assert recorded()[0].outcome.error == error


@each(EVERY)
def test_a_cassette_from_one_client_replays_with_every_other(project, server, client):
    def scenario(name):
        posted = clients.fetch(name, f"{server.url}/a%20b?q=%C3%A9&r=1", method="POST", body=b'{"a": 1}')
        return (
            posted,
            clients.fetch(name, f"{server.url}/events"),
            clients.fetch(name, f"{server.url}/numbers"),
        )

    with capture.record("shared"):
        recording = scenario(client)
    server.stop()
    for other in EVERY:
        with replay.use("shared"):
            assert scenario(other) == recording, other


@each(EVERY)
def test_a_miss_is_raised_and_nothing_is_sent(project, server, client):
    with capture.record("one"):
        clients.fetch(client, f"{server.url}/numbers")
    with pytest.raises(replay.Miss, match="path:  - /numbers"), replay.use("one"):
        assert clients.fetch(client, f"{server.url}/other").error
    assert server.connections == 1


@each(EVERY)
def test_passthrough_is_live_and_not_recorded(project, server, client):
    url = f"http://localhost:{server.server_port}/count"
    with capture.record("none", passthrough=["localhost"]):
        clients.fetch(client, url)
    with replay.use("none", passthrough=["localhost"], allow_hosts=[]) as tape:
        assert clients.fetch(client, url).content == b"2"
    assert tape.calls == []


@each(STREAMING)
def test_a_pace_brings_back_the_gaps_and_so_the_timeouts(project, server, client):
    url = f"{server.url}/events?gap=0.15"
    with capture.record("slow"):
        clients.fetch(client, url)
    live_timeout = clients.fetch(client, url, timeout=0.05).error
    with replay.use("slow", pace=1.0, repeat=True):
        start = time.monotonic()
        assert clients.fetch(client, url).content == b"".join(web.EVENTS)
        assert time.monotonic() - start > 0.4
        assert clients.fetch(client, url, timeout=0.05).error is live_timeout is not None


@each(["requests", "httpx", "aiohttp"])
def test_a_time_out_that_left_the_request_running_fires_again(project, server, client):
    server.routes["/"] = lambda handler: server.go_on.wait() and handler.reply(b"late")
    for block in (capture.record, replay.use):
        with block("late") as tape, futures.ThreadPoolExecutor() as pool:
            answer = pool.submit(clients.fetch, client, server.url)
            while not (tape.calls and server.seen):
                time.sleep(0.01)
            waiting = futures.wait([answer], 0.1).not_done
            server.go_on.set()
            assert (waiting, answer.result().content) == ({answer}, b"late")


@each([name for name in EVERY if name != "httpx2-trio"])  # which leaks a generator even when live
def test_a_body_that_only_claims_to_be_gzip(seen, server):
    server.routes["/false"] = lambda handler: handler.reply(b"not gzip at all", ("Content-Encoding", "gzip"))
    it = seen("/false")
    assert it.error or it.content == b"not gzip at all"


def test_aiohttp_with_more_requests_than_connections(same_three_times, server):
    async def scenario():
        timeout = aiohttp.ClientTimeout(total=20, sock_read=0.5)
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=1), timeout=timeout) as session:

            async def get():
                return await (await session.get(f"{server.url}/events")).read()

            return set(await asyncio.gather(*(get() for _ in range(8))))

    assert same_three_times(lambda: asyncio.run(scenario()), then=server.stop) == {b"".join(web.EVENTS)}


@each(EVERY)
@pytest.mark.parametrize(
    "rest",
    [b"Content-Length: 2\r\nContent-Length: 3\r\n\r\nhi!", b"Transfer-Encoding: chunked\r\n", b"X-Cut: he"],
    ids=["two lengths", "cut after a line", "cut in a line"],
)
def test_a_broken_head_has_the_effect_that_it_had(seen, server, rest):
    def answer(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n" + rest)
        handler.close_connection = True

    server.routes["/broken"] = answer
    seen("/broken")


def test_aiohttp_reads_a_body_after_its_session_has_closed(same_three_times, server):
    async def scenario():
        async with aiohttp.ClientSession() as session:
            response = await session.get(f"{server.url}/whole")
        return await response.read()

    server.routes["/whole"] = lambda handler: handler.wfile.write(
        b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi"
    )
    assert same_three_times(lambda: asyncio.run(scenario()), then=server.stop) == b"hi"


@pytest.mark.parametrize("limit", ["total", "wait_for"])
def test_an_async_caller_that_gives_up(same_three_times, server, limit):
    async def scenario():
        timeout = aiohttp.ClientTimeout(total=0.3 if limit == "total" else None, sock_read=5)
        async with aiohttp.ClientSession(timeout=timeout) as session, httpx.AsyncClient() as client:
            with pytest.raises(TimeoutError) as caught:
                await (
                    session.get(f"{server.url}/silent")
                    if limit == "total"
                    else asyncio.wait_for(client.get(f"{server.url}/silent"), 0.3)
                )
        return caught.type

    assert same_three_times(lambda: asyncio.run(scenario()), then=server.stop) is TimeoutError
