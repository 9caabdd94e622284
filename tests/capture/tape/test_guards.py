"""No connection gets past a replay, and no mock's answer gets a seal."""

import asyncio
import contextlib
import socket
import subprocess
from pathlib import Path
from unittest import mock

import gevent.socket
import httpcore
import httpx
import pytest
import requests
import responses
import respx
import trio
import uvloop

import clients
from fieldtape import capture, cassettes, replay


async def _open(host, port):
    _, writer = await asyncio.open_connection(host, port)
    writer.close()
    await writer.wait_closed()


async def _open_with_trio(host, port):
    await (await trio.open_tcp_stream(host, port)).aclose()


def _connect_ex(host, port):
    with socket.socket() as sock:
        sock.connect_ex((host, port))


def _connect_with_gevent(host, port, data=b""):
    with gevent.socket.socket() as sock:
        sock.connect((host, port))
        sock.sendall(data)


async def _send_with_trio(host, port, data):
    async with await trio.open_tcp_stream(host, port) as stream:
        await stream.send_all(data)


def _datagram(host, port):
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        sock.sendto(b"x", (host, port))


WAYS = {
    "socket": lambda *address: socket.create_connection(address).close(),
    "connect_ex": _connect_ex,
    "datagram": _datagram,
    "asyncio": lambda *address: asyncio.run(_open(*address)),
    "uvloop": lambda *address: uvloop.run(_open(*address)),
    "trio": lambda *address: trio.run(_open_with_trio, *address),
    "gevent": _connect_with_gevent,
    "httpcore": lambda host, port: httpcore.request("GET", f"http://{host}:{port}"),
}


@pytest.fixture
def empty(project):
    with capture.record("empty"):
        pass


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_connection_that_no_hook_handled_is_a_miss_unless_allowed(empty, server, way, host):
    with (
        pytest.raises(replay.Miss, match=rf"passthrough=\['{host}'\]|passthrough=\['127"),
        replay.use("empty", allow_hosts=[]),
        contextlib.suppress(Exception),
    ):
        WAYS[way](host, server.server_port)
    assert server.connections == 0
    by_default = {"allow_hosts": ["loopback"]} if way == "httpcore" else {}  # the default stops HTTP
    for options in (by_default, {"allow_hosts": [], "passthrough": [host]}):
        with replay.use("empty", **options):
            WAYS[way](host, server.server_port)


@pytest.mark.parametrize("send", [_connect_with_gevent, lambda *args: trio.run(_send_with_trio, *args)])
def test_a_request_through_another_librarys_socket_class_is_a_miss_on_loopback(empty, server, send):
    with pytest.raises(replay.Miss, match="not HTTP from a known client"), replay.use("empty"):
        send("127.0.0.1", server.server_port, b"GET / HTTP/1.0\r\n\r\n")
    assert server.seen == []


def test_unix_sockets_are_allowed_unless_the_settings_say_otherwise(project, empty):
    def connect():
        with replay.use("empty"), socket.socket(socket.AF_UNIX) as client:
            client.connect("db.sock")

    with socket.socket(socket.AF_UNIX) as database:
        database.bind("db.sock")
        database.listen()
        connect()
        project.configure("allow_hosts = []")
        with pytest.raises(replay.Miss, match=r"db\.sock"):
            connect()


def _wsgi(_, start_response):
    start_response("200 OK", [])
    return [b"typed"]


async def _asgi(scope, receive, send):
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": b"typed"})


def by_asgi(url):
    async def get():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(_asgi)) as client:
            return (await client.get(url)).text

    return asyncio.run(get())


def by_wsgi(url):
    return httpx.Client(transport=httpx.WSGITransport(_wsgi)).get(url).text


# fieldtape: claim source="httpx's manual" date=2026-12-25
def by_mock_transport(url):
    return (
        httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, text="typed"))).get(url).text
    )


# fieldtape: claim source="the README of responses" date=2026-12-25
def by_responses(url):
    with responses.RequestsMock() as mocked:
        mocked.get(url, body="typed")
        return requests.get(url).text


# fieldtape: claim source="respx's manual" date=2026-12-25
def by_respx(url):
    with respx.mock:
        respx.get(url).respond(text="typed")
        return httpx.get(url).text


# fieldtape: claim source="the unittest.mock manual" date=2026-12-25
def by_patched_subprocess(_):
    with mock.patch("subprocess.Popen") as popen:
        popen.return_value.communicate.return_value = "typed", None
        return subprocess.Popen(["echo"]).communicate()[0]


@pytest.mark.parametrize(
    "double", [by_asgi, by_wsgi, by_mock_transport, by_responses, by_respx, by_patched_subprocess]
)
def test_a_double_is_left_alone_and_never_sealed(project, server, double):
    with capture.record("mocked"):
        assert double(server.url) == "typed"
    with replay.use("mocked"):
        assert double(server.url) == "typed"
    assert cassettes.load("mocked").interactions == ()


def test_a_patch_below_our_hook_is_never_sealed(project, server):
    answer = httpcore.Response(200, content=b"typed")
    with (
        mock.patch.object(httpcore.ConnectionPool, "handle_request", return_value=answer),
        capture.record("mocked"),
    ):
        assert httpx.get(server.url).text == "typed"
    assert cassettes.load("mocked").interactions == ()


@pytest.mark.parametrize(
    ("client", "connect"),
    [("httpx", "socket"), ("urllib", "socket"), ("requests", "urllib3.util.connection")],
)
def test_a_typed_refusal_is_never_sealed(project, server, client, connect):
    with (
        mock.patch(f"{connect}.create_connection", side_effect=ConnectionRefusedError),
        capture.record("mocked"),
    ):
        assert clients.fetch(client, server.url).error
    assert cassettes.load("mocked").interactions == ()


@pytest.mark.parametrize("client", ["tornado", "aiohttp", "requests"])
def test_a_redirect_out_of_a_passthrough_host_is_a_miss(empty, server, client):
    url = f"http://localhost:{server.server_port}/redirect?to={server.url}/numbers"
    with pytest.raises(replay.Miss), replay.use("empty", passthrough=["localhost"]):
        clients.fetch(client, url, follow=True)
    assert len(server.seen) == 1


def test_a_recording_inside_a_replay_holds_the_real_answer(project, server):
    with capture.record("old"):
        httpx.get(f"{server.url}/count")
    with replay.use("old", unused="ignore"), capture.record("new"):
        httpx.get(f"{server.url}/count")
    assert cassettes.load("new").interactions[0].body == b"2"


def test_a_client_is_imported_only_by_the_test_and_is_covered_even_then(project, server):
    with capture.record("count"):
        httpx.get(f"{server.url}/count")
    script = f"""if True:
        import asyncio, sys
        from fieldtape import replay
        with replay.use("count", repeat=True):
            assert not {{"httpx", "httpx2", "urllib3", "aiohttp", "http.client"}} & set(sys.modules)
            import clients
            print({{clients.fetch(name, "{server.url}/count").content for name in clients.CLIENTS}})
        print(clients.fetch("requests", "{server.url}/count").content)
    """
    tests = str(Path(__file__).parents[2] / "support")
    assert project.python("-c", script, env={"PYTHONPATH": tests}).stdout == "{b'1'}\nb'2'\n"
