"""Where a hook does not fit its library, a call is refused and never goes live."""

import asyncio
import re
import subprocess
import sys
import threading
import types
from pathlib import Path

import aiohttp
import grpc
import httpx
import pexpect
import pytest
import tornado.simple_httpclient
import uvloop
import websockets.asyncio.client
import websockets.sync.client

import clients
from fieldtape import capture, cassettes, replay
from fieldtape.capture.kinds.clients import CLIENTS, PROJECTS


async def spawn():
    await asyncio.create_subprocess_exec("tool", "touch ran")


async def open_websocket(url):
    await websockets.asyncio.client.connect(url.replace("http", "ws"))


def fetching(client):
    def fetch(url):
        if (it := clients.fetch(client, url)).error:
            raise it.exception

    return fetch


USES = {
    "httpx": (httpx, "__version__", fetching("httpx")),
    "httpx-async": (httpx, "__version__", fetching("httpx-async")),
    "aiohttp": (aiohttp, "__version__", fetching("aiohttp")),
    "tornado": (tornado, "version", fetching("tornado")),
    "websockets": (websockets, "__version__", lambda url: asyncio.run(open_websocket(url))),
    "websockets-sync": (
        websockets,
        "__version__",
        lambda url: websockets.sync.client.connect(url.replace("http", "ws")).__enter__(),
    ),
    "grpc": (grpc, "__version__", lambda url: grpc.insecure_channel(url.removeprefix("http://"))),
    "pexpect": (pexpect, "__version__", lambda _: pexpect.run("tool 'touch ran'")),
    "uvloop": (uvloop, "__version__", lambda _: uvloop.run(spawn())),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("mode", ["record", "replay"])
def test_a_version_that_is_too_old_is_refused(project, server, monkeypatch, mode, use):
    package, attribute, call = USES[use]
    with capture.record("c"):
        pass
    monkeypatch.setattr(package, attribute, "0.1.2")
    tape = capture.record("c") if mode == "record" else replay.use("c")
    with (
        pytest.raises(replay.Miss, match=rf"this is 0\.1\.2(?s:.*)pip install -U {package.__name__}"),
        tape,
    ):
        call(server.url)
    assert (server.connections, (project.root / "ran").exists()) == (0, False)


def test_a_private_part_that_has_gone_refuses_only_that_library(project, server, monkeypatch):
    monkeypatch.delattr(tornado.simple_httpclient._HTTPConnection, "run")
    with capture.record("c"):
        clients.fetch("requests", server.url)
    with (
        pytest.raises(replay.Miss, match=r"tornado .* is not built as fieldtape expects .*'run'"),
        replay.use("c"),
    ):
        clients.fetch("tornado", server.url)
    assert server.connections == 1


def test_passthrough_of_a_shell_lines_first_word_does_not_let_the_rest_run(project, monkeypatch):
    async def run():
        await asyncio.create_subprocess_shell("echo a && touch ran")

    monkeypatch.setattr(uvloop, "__version__", "0.1.2")
    with pytest.raises(replay.Miss, match="needs uvloop"), capture.record("c", passthrough=["echo"]):
        uvloop.run(run())


def test_old_httpx_is_refused_only_where_it_would_reach_the_network(project, server, monkeypatch):
    monkeypatch.setattr(httpx, "__version__", "0.1.2")
    with pytest.raises(replay.Miss, match="needs httpx"), capture.record("c"):
        app = httpx.WSGITransport(lambda _, start: start("200 OK", []) and [b"from the app"])
        assert httpx.Client(transport=app).get("http://app.test").text == "from the app"
        httpx.HTTPTransport().handle_request(httpx.Request("GET", server.url))
    assert server.connections == 0


def test_a_module_that_only_shares_a_name_does_no_harm(project, monkeypatch):
    for name in ("httpx", "aiohttp", "uvloop", "pexpect"):
        monkeypatch.setitem(sys.modules, name, types.ModuleType(name))
    with capture.record("c") as tape:
        subprocess.run(["true"], input=b"")
    assert len(tape.calls) == 1


def test_passthrough_lets_a_refused_library_run(project, server, monkeypatch):
    monkeypatch.setattr(aiohttp, "__version__", "0.1.2")
    with capture.record("c", passthrough=["127.0.0.1"]):
        assert clients.fetch("aiohttp", server.url).status == 200


def test_no_tape_opens_if_nothing_could_refuse(project, monkeypatch):
    monkeypatch.delattr(aiohttp.BaseConnector, "connect")
    with pytest.raises(cassettes.FieldtapeError, match="No tape can cover aiohttp"), capture.record("c"):
        pass
    assert subprocess.Popen._execute_child.__module__ == "subprocess"


def test_a_tape_that_could_not_open_leaves_the_next_all_its_hooks(project, server, monkeypatch):
    done, real = threading.Event(), aiohttp.BaseConnector.connect
    with capture.record("c"):
        (older := threading.Thread(target=lambda: done.wait())).start()
    try:
        aiohttp.BaseConnector.connect = real  # so that the next tape installs its hooks anew
        with monkeypatch.context() as patch:
            patch.delattr(aiohttp.BaseConnector, "connect")
            with pytest.raises(cassettes.FieldtapeError, match="cover aiohttp"), capture.record("c"):
                pass
        with capture.record("c") as tape:
            clients.fetch("tornado", server.url)
        assert len(tape.calls) == 1
    finally:
        done.set()
        older.join()


@pytest.mark.parametrize("part", ["_execute_child", "_check_timeout"])
def test_no_tape_opens_on_another_popen(project, monkeypatch, part):
    monkeypatch.delattr(subprocess.Popen, part)
    with pytest.raises(cassettes.FieldtapeError, match=f"this Python.*{part}"), capture.record("c"):
        pass


def test_the_oldest_versions_are_those_that_are_tested_and_documented():
    root = Path(__file__).parents[2]
    tested = dict(re.findall(r"(?m)^(\w+)==(\d+\.\d+)", (root / "tests/oldest.txt").read_text()))
    manual = (root / "docs/reference/versions.md").read_text()
    for module, client in CLIENTS.items():
        package = module.partition(".")[0]
        package = PROJECTS.get(package, package)
        if client.oldest:
            assert re.search(rf"(?m)^\| {package}\b.*\b{client.oldest}\b", manual), module
            # These two have a run of their own in `make test-oldest`.
            assert module in ("httpx2", "websockets.sync.client") or tested[package] == client.oldest
