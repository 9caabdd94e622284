"""A dry run shows the calls of a real wrapper, and leaves no trace."""

import asyncio
import ctypes
import json
import mmap
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest import mock

import aiohttp
import anthropic
import httpx
import openai
import pytest
import requests

import openai_server
from fieldtape import capture, replay
from fieldtape.replay.doubles.comparing import compare
from fieldtape.replay.doubles.observation import Observation, Value
from fieldtape.replay.doubles.observing.describing import describe
from fieldtape.replay.doubles.observing.wrappers import dry_run, dry_runs, may_cross_a_boundary

pytestmark = pytest.mark.usefixtures("project")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines native code")
QUESTION = {"model": "small", "messages": [{"role": "user", "content": "hello"}]}


def nothing(_call):
    return None


def recorded(function):
    """Return a `find` that knows the calls of one real run."""
    with capture.record("real") as tape:
        function()
    calls = [call.interaction for call in tape.calls]
    return lambda asked: next((c for c in calls if (c.argv, c.url) == (asked.argv, asked.url)), None)


def run():
    return subprocess.run(["tool", "cat"], input="hi", capture_output=True, text=True).stdout


def piped():
    with subprocess.Popen(["tool", "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        child.stdin.write("hi")
        child.stdin.close()
        return child.stdout.read()


async def awaited():
    child = await asyncio.create_subprocess_exec("tool", "cat", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    return (await child.communicate(b"hi"))[0].decode()


@pytest.mark.parametrize("wrapper", [run, piped, awaited])
def test_a_command_is_shown_with_its_input_and_served_from_a_recording(wrapper):
    (call,), real, obstacle = dry_run(wrapper, nothing)
    assert (call.argv, call.stdin, real, obstacle) == (["tool", "cat"], b"hi", None, None)
    assert dry_run(wrapper, recorded(run))[1:] == (Value("text", "hi"), None)


def test_it_stops_at_the_first_call_without_a_recording_and_runs_none():
    def wrapper():
        name = run()
        time.sleep(1000)
        for _ in range(3):
            os.system(f"touch {name}")

    calls, real, obstacle = dry_run(wrapper, recorded(run))
    assert (obstacle, real, [call.argv[-1] for call in calls]) == (None, None, ["cat", "touch hi"])
    assert not Path("hi").exists()


def test_a_generator_with_much_output_is_read():
    def lines():
        with subprocess.Popen(["tool", "seq 30000"], stdout=subprocess.PIPE) as child:
            yield from child.stdout

    assert dry_run(lines, recorded(lambda: list(lines()))).real.items[1] == Value("bytes", "2\n")


@pytest.mark.parametrize("stream", [False, True])
def test_an_sdk_gives_its_own_objects_to_hold_a_mock_against(stream):
    with openai_server.Server() as server:
        create = openai.OpenAI(base_url=server.url, api_key="none").chat.completions.create
        call = partial(create, **QUESTION, stream=stream)
        find = recorded(lambda: list(call()))
    calls, real, _ = dry_run(call, find)
    assert json.loads(calls[0].sent)["model"] == "small"

    def status(typed):
        seen = Observation((), "create", calls, describe(iter([typed]) if stream else typed), real)
        return compare(seen, [find(calls[0])]).status

    honest = mock.MagicMock(model="small")
    honest.choices[0].index = 0
    assert status(honest) == "confirmed"
    assert status(mock.Mock(text="hi")) == status({"model": "small"}) == "contradicted"


def test_a_missing_key_does_not_hide_the_request(server):
    def stream():
        return anthropic.Anthropic(base_url=server.url).messages.stream(**QUESTION, max_tokens=5)

    def chat():
        return openai.AsyncOpenAI(base_url=server.url).chat.completions.create(**QUESTION)

    made_earlier = partial(anthropic.Anthropic(base_url=server.url).messages.create, **QUESTION, max_tokens=5)
    for wrapper in (stream, chat, made_earlier):
        assert dry_run(wrapper, nothing).calls[0].url.startswith(server.url)
    assert not server.connections


def test_it_works_in_a_running_loop_under_a_tape_with_a_session_of_that_loop(server):
    url = f"{server.url}/page"
    find = recorded(lambda: requests.get(url))

    async def main():
        async with aiohttp.ClientSession() as session:

            async def wrapper():
                async with session.get(url) as response:
                    await asyncio.sleep(1000)
                    return await response.text()

            result = dry_run(wrapper, find)
            await asyncio.sleep(0)
            return result

    with replay.use("real") as tape:
        assert asyncio.run(main()).real.text == requests.get(url).text
    assert (len(tape.calls), len(server.seen)) == (1, 1)


def test_a_log_and_an_older_thread_pool_are_no_obstacle():
    def wrapper():
        Path("logs").mkdir()
        with open("logs/calls", "a") as log:
            log.write("called")
        return pool.submit(run).result()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        assert dry_run(wrapper, recorded(run)).real == Value("text", "hi")
    assert not Path("logs").exists()


def test_the_tests_own_patches_see_nothing():
    find = recorded(run)
    with mock.patch("builtins.open") as opened, mock.patch("os.unlink") as removed:
        real = dry_run(run, find).real
    assert (real, opened.mock_calls, removed.mock_calls) == (Value("text", "hi"), [], [])


# fieldtape: claim source="none: typed on purpose, to be judged" date=2026-12-30
def test_a_typed_response_is_judged_by_its_body(server):
    server.routes["/user"] = lambda handler: handler.reply(b'{"id": 7}')
    get = partial(httpx.get, f"{server.url}/user")
    calls, real, _ = dry_run(get, recorded(get))
    typed = (
        httpx.Response(200, json={"id": 1}),
        mock.Mock(headers={"etag": "a"}),
        httpx.Response(200, json=[1]),
    )
    statuses = [compare(Observation((), "get", calls, describe(each), real), []).status for each in typed]
    assert statuses == ["confirmed", "typed", "contradicted"]


def test_a_temporary_file_may_be_written_first():
    def wrapper():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in").write_text("hi")
        with tempfile.NamedTemporaryFile() as file:
            subprocess.run(["tool", file.name])

    assert not Path(dry_run(wrapper, nothing).calls[0].argv[1]).parent.exists()


@pytest.mark.parametrize(
    "change",
    [lambda file: file.write_text("new"), Path.unlink, lambda file: file.rename("other")],
)
def test_a_change_to_a_file_is_an_obstacle(change):
    (file := Path("kept")).write_text("old")
    assert "would change the file kept" in dry_run(partial(change, file), nothing).obstacle
    assert file.read_text() == "old"


def test_sockets_and_signals_are_obstacles(server):
    assert dry_run(lambda: socket.create_connection(server.server_address), nothing).obstacle
    assert "signal" in dry_run(partial(os.kill, os.getpid(), signal.SIGWINCH), nothing).obstacle
    assert not server.connections


@on_linux
def test_what_the_test_has_open_is_left_alone(capfd):
    Path("kept").write_text("old")
    ours, theirs = socket.socketpair()
    with ours, theirs, open("kept", "r+b", buffering=0) as file, mmap.mmap(file.fileno(), 0) as mapped:

        def wrapper():
            print("noise", flush=True)
            os.write(2, b"noise")
            os.write(ours.fileno(), b"noise")
            file.write(b"new")
            mapped[:1] = b"n"

        dry_run(wrapper, nothing)
        ours.send(b"first")
        assert (file.read(), theirs.recv(20), *capfd.readouterr()) == (b"old", b"first", "", "")


@on_linux
def test_native_code_changes_nothing_either(server):
    database, libc = sqlite3.connect("rows.db", isolation_level=None), ctypes.CDLL(None)
    database.execute("create table t (x)")
    address = b"\2\0" + server.server_port.to_bytes(2) + socket.inet_aton("127.0.0.1") + bytes(8)
    for wrapper in (
        lambda: database.execute("insert into t values (1)"),
        lambda: sqlite3.connect("rows.db", isolation_level=None).execute("insert into t values (1)"),
        lambda: libc.system(b"touch made"),
        lambda: libc.connect(libc.socket(2, 1, 0), address, 16),
    ):
        dry_run(wrapper, nothing)
    assert (database.execute("select * from t").fetchall(), server.connections) == ([], 0)
    assert not Path("made").exists()
    database.close()


def test_a_hang_ends_at_the_deadline(monkeypatch):
    monkeypatch.setattr(dry_runs, "DEADLINE", 1)
    assert "did not end" in dry_run(threading.Event().wait, nothing).obstacle


def test_a_typed_answer_below_the_wrapper_is_not_taken_for_real():
    def wrapper():
        return run(), dry_runs.stop_at_a_double()

    assert dry_run(wrapper, recorded(run))[1:] == (None, "another typed double answers inside it")


def test_runs_are_cached_and_a_place_gets_few():
    asked = []
    for word in ["same"] * 3 + list(map(str, range(20))):
        result = dry_run(partial(subprocess.run, ["tool", word]), asked.append, place="here")
    assert [call.argv[1] for call in asked] == ["same", *map(str, range(11))]
    assert "first few" in result.obstacle


def test_pure_functions_are_told_from_wrappers():
    class Api:
        def user(self):
            return self.session.get("/user")

    assert all(map(may_cross_a_boundary, (run, awaited, lambda: run().strip(), Api().user, requests.get)))
    assert not any(map(may_cross_a_boundary, (json.loads, time.sleep, nothing, Path.exists, 3)))


def test_describing_a_value_runs_none_of_its_code():
    class Touchy:
        def __init__(self):
            self.me, self.size = self, 1

        def __getattr__(self, name):
            pytest.exit(name)

    items, double = iter([1, 2]), mock.Mock()
    double.json.return_value, _ = "a", double.untouched
    assert describe(Touchy()).fields == (("me", Value("unknown")), ("size", Value("number", "1")))
    assert (len(describe(items).items), list(items)) == (2, [1, 2])
    assert (describe(double).fields, double.mock_calls) == ((("json()", Value("text", "a")),), [])
