"""Three clients, each live, recording and replaying."""

import asyncio
import gc
import socket
import ssl
import threading
from contextlib import asynccontextmanager, suppress

import aiohttp
import pytest
import websockets
from websockets.asyncio.client import connect
from websockets.sync.client import connect as connect_sync
from websockets.sync.server import serve

from fieldtape import capture, replay

ODD = ["", "two\nlines 100%0A", "\\close 1000 ", "é" * 70_000, b"", b"\xff\0\n"]


def handler(connection):
    connection.send("hello")
    with suppress(websockets.ConnectionClosed):
        for message in connection:
            if message == "close":
                connection.close(4001, "asked for")
            elif message == "bad gateway":
                connection.close(1014, "no upstream")
            elif message == "drop":
                connection.socket.shutdown(socket.SHUT_RDWR)
            else:
                connection.ping()
                connection.send([message[:1], message[1:]] if len(message) > 1 else message)


def turn_away(connection, request):
    return connection.respond(403, "no entry") if request.path == "/private" else None


@pytest.fixture(params=["ws", "wss"])
def peer(request, authority, monkeypatch):
    context = None
    if request.param == "wss":
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        context.maximum_version = ssl.TLSVersion.TLSv1_2  # the threads of the sync client race on 1.3
        monkeypatch.setenv("SSL_CERT_FILE", authority.file)
    with serve(handler, "127.0.0.1", 0, ssl=context, process_request=turn_away) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.url = f"{request.param}://127.0.0.1:{server.socket.getsockname()[1]}"
        yield server


def with_sync(url, messages):
    with connect_sync(url) as connection:
        heard = [connection.recv()]
        with suppress(websockets.ConnectionClosed):
            for message in messages:
                connection.send(message)
                heard.append(connection.recv())
    return heard, connection.close_code


async def with_async(url, messages):
    async with connect(url) as connection:
        heard = [await connection.recv()]
        with suppress(websockets.ConnectionClosed):
            for message in messages:
                await connection.send(message)
                heard.append(await connection.recv())
    return heard, connection.close_code


@asynccontextmanager
async def aiohttp_connection(url):
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(url, compress=15, ssl=ssl.create_default_context()) as connection,
    ):
        yield connection


async def with_aiohttp(url, messages):
    async with aiohttp_connection(url) as connection:
        heard = [(await connection.receive()).data]
        for message in messages:
            await (connection.send_str if isinstance(message, str) else connection.send_bytes)(message)
            if (answer := await connection.receive()).type not in (
                aiohttp.WSMsgType.TEXT,
                aiohttp.WSMsgType.BINARY,
            ):
                return heard, answer.data if answer.type is aiohttp.WSMsgType.CLOSE else 1006
            heard.append(answer.data)
    return heard, connection.close_code


CLIENTS = {
    "sync": with_sync,
    "async": lambda *given: asyncio.run(with_async(*given)),
    "aiohttp": lambda *given: asyncio.run(with_aiohttp(*given)),
}
if int(websockets.__version__.partition(".")[0]) < 17:  # a tape refuses it: see test_misfits.py
    del CLIENTS["sync"]


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning"
)  # aiohttp leaves a TLS shutdown to a loop that has ended
@pytest.mark.parametrize("client", CLIENTS)
def test_the_caller_sees_the_same(same_three_times, peer, client):
    def failure(url):
        with pytest.raises((OSError, websockets.InvalidStatus, aiohttp.ClientError)) as caught:
            CLIENTS[client](url, [])
        return caught.type

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))

        def scenario():
            talks = [CLIENTS[client](peer.url, messages) for messages in (ODD, ["a", "close"], ["a", "drop"])]
            return talks, failure(f"{peer.url}/private"), failure(f"ws://127.0.0.1:{unused.getsockname()[1]}")

        talks, _, _ = same_three_times(scenario, then=peer.shutdown)
    gc.collect()
    assert talks == [(["hello", *ODD], 1000), (["hello", "a"], 4001), (["hello", "a"], 1006)]


@pytest.mark.parametrize("peer", ["ws"], indirect=True)
@pytest.mark.parametrize("client", CLIENTS)
def test_json_matches_by_value_and_anything_else_is_a_miss(project, peer, client):
    with capture.record("ws"):
        CLIENTS["async"](f"{peer.url}/?token=abc123def456ghi789", ['{"a": 1, "password": "Tr0ub4dor&3"}'])
    assert not any(each in project.cassette("ws").read_text() for each in ("abc123", "Tr0ub"))
    url = f"{peer.url}/?token=other"
    with replay.use("ws"):
        assert CLIENTS[client](url, ['{"password": "x", "a": 1}'])[1] == 1000
    with pytest.raises(replay.Miss, match=r"message 1.a: +- 1\n +\+ 2"), replay.use("ws"):
        CLIENTS[client](url, ['{"a": 2, "password": "x"}'])
    with pytest.raises(replay.Miss, match="path:"), replay.use("ws"):
        CLIENTS[client](f"{peer.url}/other", [])


@pytest.mark.parametrize("peer", ["ws"], indirect=True)
def test_the_newest_registered_close_code(same_three_times, peer):
    talk = same_three_times(lambda: CLIENTS["async"](peer.url, ["bad gateway"]), then=peer.shutdown)
    assert talk == (["hello"], 1014)
