"""Traffic that no hook serves is refused before it leaves, and other local services keep working."""

import asyncio
import contextlib
import ctypes
import errno
import os
import socket
import socketserver
import ssl
import struct
import threading
from concurrent.futures import ThreadPoolExecutor

import curl_cffi
import httpcore
import pycurl
import pytest
import requests
import uvloop
import websockets.sync.client
import websockets.sync.server
from pyreqwest.client import SyncClientBuilder

from fieldtape import capture, cassettes, replay
from fieldtape.capture.kinds import socket_guard
from fieldtape.capture.kinds.socket_guard import native, protocols

REQUEST = b"GET /count HTTP/1.1\r\nHost: x\r\n\r\n"


def by_socket(port, pieces=(REQUEST,)):
    with socket.create_connection(("127.0.0.1", port)) as sock:
        for piece in pieces:
            sock.sendall(piece)
        return sock.recv(999)


async def by_stream(port, data=REQUEST, **tls):
    reader, writer = await asyncio.open_connection("127.0.0.1", port, **tls)
    try:
        writer.write(data)
        return await reader.read(999)
    finally:
        writer.transport.abort()
        await writer.wait_closed()


def by_pycurl(url):
    with contextlib.closing(pycurl.Curl()) as curl:
        curl.setopt(pycurl.URL, url)
        return curl.perform_rb()


def by_pyreqwest(url):
    with SyncClientBuilder().build() as client:
        return client.get(url).build().send().status


def url(port):
    return f"http://127.0.0.1:{port}/count"


NATIVE = {
    "curl_cffi": lambda port: curl_cffi.get(url(port)).content,
    "pycurl": lambda port: by_pycurl(url(port)),
    "pyreqwest": lambda port: by_pyreqwest(url(port)),
}
CLIENTS = {
    "socket": by_socket,
    "byte by byte": lambda port: by_socket(port, [bytes([byte]) for byte in REQUEST]),
    "asyncio": lambda port: asyncio.run(by_stream(port)),
    "uvloop": lambda port: uvloop.run(by_stream(port)),
    "httpcore": lambda port: httpcore.request("GET", url(port)).content,
    **NATIVE,
}


@pytest.fixture
def empty(project):
    with capture.record("empty"):
        pass


@contextlib.contextmanager
def refused(tape, match="passthrough="):
    """The code swallows its error, and the block still fails."""
    with pytest.raises(replay.Miss, match=match), tape, contextlib.suppress(Exception):
        yield


@pytest.fixture
def echo(authority):
    """The port of a service that is not HTTP. It speaks TLS to a client that starts with that."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)

    def serve(sock, *_):
        if sock.recv(1, socket.MSG_PEEK) == b"\x16":
            sock = context.wrap_socket(sock, server_side=True)
        with sock, contextlib.suppress(OSError):
            while data := sock.recv(999):
                sock.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), serve) as service:
        service.daemon_threads = True
        threading.Thread(target=service.serve_forever, args=(0.01,)).start()
        yield service.server_address[1]
        service.shutdown()


@pytest.mark.parametrize("client", CLIENTS)
def test_http_with_no_hook_is_neither_live_on_replay_nor_an_empty_recording(project, empty, server, client):
    with refused(replay.use("empty")):
        CLIENTS[client](server.server_port)
    with refused(capture.record("new"), "cannot be recorded(?s:.*)functions="):
        CLIENTS[client](server.server_port)
    assert (server.seen, project.stored()) == ([], ["empty.yaml"])
    for options in ({"passthrough": ["127.0.0.1"]}, {"allow_hosts": ["loopback"]}):
        with replay.use("empty", **options):
            assert CLIENTS[client](server.server_port)
    assert CLIENTS[client](server.server_port)
    assert len(server.seen) == 3


@pytest.mark.parametrize("client", ["httpcore", *NATIVE])
def test_a_known_client_misses_even_if_the_server_is_down(empty, server, client):
    server.stop()
    with refused(replay.use("empty")):
        CLIENTS[client](server.server_port)


@pytest.mark.parametrize("client", NATIVE)
def test_native_clients_are_refused_by_name_on_other_systems(empty, server, client, monkeypatch):
    monkeypatch.setattr(socket_guard, "_native_guard", lambda: None)
    with refused(replay.use("empty"), f"from {client}"):
        NATIVE[client](server.server_port)
    assert server.connections == 0
    with replay.use("empty", passthrough=["127.0.0.1"]):
        assert NATIVE[client](server.server_port)


def over_tls(way, port, data, authority):
    context = ssl.create_default_context(cafile=authority.file)
    if way == "asyncio":
        return asyncio.run(by_stream(port, data, ssl=context))
    plain = socket.create_connection(("127.0.0.1", port))
    with context.wrap_socket(plain, server_hostname="127.0.0.1") as sock:
        sock.sendall(data)
        return sock.recv(999)


@pytest.mark.parametrize("way", ["socket", "asyncio"])
def test_tls_is_judged_by_its_plain_text(empty, tls_server, echo, authority, way):
    with refused(replay.use("empty")):
        over_tls(way, tls_server.server_port, b"GET / HTTP/1.0\r\n\r\n", authority)
    assert tls_server.seen == []
    with replay.use("empty"):
        assert over_tls(way, echo, b"PING\r\n", authority) == b"PING\r\n"


def test_other_protocols_on_loopback_are_let_through(empty, echo):
    with socket.create_connection(("127.0.0.1", echo)) as older:
        for tape in (replay.use("empty"), capture.record("new")):
            with tape:
                older.sendall(b"GET key\r\n")
                assert older.recv(99) == by_socket(echo, [b"GET key\r\n"]) == b"GET key\r\n"
                assert uvloop.run(by_stream(echo, b"PING")) == b"PING"
        with refused(replay.use("empty", allow_hosts=[]), "opened before the tape"):
            older.sendall(b"GET key\r\n")


@pytest.mark.parametrize("make", [httpcore.ConnectionPool, curl_cffi.Session])
def test_a_connection_that_was_kept_alive_is_refused(empty, server, make):
    with make() as client:
        client.request("GET", url(server.server_port))
        with refused(replay.use("empty"), "opened before the tape"):
            client.request("GET", url(server.server_port))
    assert len(server.seen) == 1


def test_a_hooked_client_records_over_an_older_connection(project, server):
    with requests.Session() as session:
        session.get(url(server.server_port))
        with capture.record("kept"):
            session.get(url(server.server_port))
    assert (cassettes.load("kept").interactions[0].body, server.connections) == (b"2", 1)


def test_an_older_websocket_may_ping_but_not_send(empty):
    seen = []
    with websockets.sync.server.serve(seen.extend, "127.0.0.1", 0) as service:
        threading.Thread(target=service.serve_forever).start()
        with websockets.sync.client.connect(f"ws://127.0.0.1:{service.socket.getsockname()[1]}") as client:
            with replay.use("empty"):
                assert client.ping().wait(30)
            with refused(replay.use("empty"), "opened before the tape"):
                client.send("refund")
    assert seen == []


def test_a_server_and_a_socket_pair_may_send_anything(empty):
    with (
        socket.create_server(("127.0.0.1", 0)) as listening,
        socket.create_connection(listening.getsockname()) as client,
        listening.accept()[0] as accepted,
        replay.use("empty", allow_hosts=[]),
    ):
        for sender, receiver in ((accepted, client), socket.socketpair()):
            with sender, receiver:
                sender.sendall(REQUEST)
                assert receiver.recv(99) == REQUEST


def fetch_in_a_pool(client, port):
    with ThreadPoolExecutor() as pool:
        return bool(pool.submit(CLIENTS[client], port).result())


@pytest.mark.parametrize("client", ["httpcore", "pyreqwest"])
def test_naming_the_function_records_such_a_call(project, server, client):
    for tape in (capture.record, replay.use):
        with tape("named", functions=[f"{__name__}:fetch_in_a_pool"]):
            assert fetch_in_a_pool(client, server.server_port)
    assert len(server.seen) == 1


def test_native_libraries_are_left_as_they_were(empty):
    def targets():
        return [(redirect.slot.word.value, redirect.gate.address) for redirect in native._redirects]

    before = targets()
    with replay.use("empty"):
        assert any(target == gate for target, gate in targets())
    assert targets() == before
    assert not any(target == gate for target, gate in before)


def test_a_native_thread_does_not_wait_for_ever_for_the_gil():
    late = threading.Event()
    gate = native.Gate("getpid", lambda *_: True, late.set)

    def call_in_a_thread(libc):
        thread, result = ctypes.c_void_p(), ctypes.c_long()
        libc.pthread_create(ctypes.byref(thread), None, ctypes.c_void_p(gate.address), None)
        libc.pthread_join(thread, ctypes.byref(result))
        return result.value

    assert call_in_a_thread(ctypes.CDLL(None)) == os.getpid()
    assert call_in_a_thread(ctypes.PyDLL(None)) == -1  # PyDLL keeps the GIL
    assert late.wait(30)


def test_a_refused_native_call_sets_errno():
    gate = native.Gate("close", lambda *_: False, print)
    assert ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, use_errno=True)(gate.address)(-1) == -1
    assert ctypes.get_errno() == errno.EACCES


@pytest.mark.parametrize("size", [0, 1, 120, 125, 129, 252, 257, 300, 33_000])
def test_database_packets_are_not_taken_for_frames(size):
    text = b"SELECT 1".ljust(size)
    postgres = b"Q" + struct.pack(">I", len(text) + 4) + text
    mysql = (len(text) + 1).to_bytes(3, "little") + b"\0\3" + text
    mongo = struct.pack("<4I", len(text) + 16, 1, 0, 2013) + text
    kafka = struct.pack(">IHHI", len(text) + 8, 0, 1, 1) + text
    assert not any(map(protocols.is_http, (postgres, mysql, mongo, kafka)))


def test_http2_is_known_by_its_preface_and_by_its_frames():
    assert protocols.is_http(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
    assert protocols.is_http(b"\0\0\3\1\5\0\0\0\3\x82\x86\x84")
