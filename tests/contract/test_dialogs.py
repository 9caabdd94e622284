"""JSON-RPC dialogs, with the real MCP client and with a bare one."""

import json
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
from mcp import Client, ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import Implementation

from fieldtape import capture, replay

SERVER = Path(__file__).parents[1] / "support/mcp_server.py"
BARE = """
import json, sys
print("starting", flush=True)
for line in sys.stdin:
    asked = json.loads(line)
    if asked["method"] == "crash":
        sys.exit(3)
    if asked["method"] == "confirm":
        print('{"jsonrpc": "2.0", "id": "s1", "method": "sure?"}', flush=True)
        asked["params"] = json.loads(sys.stdin.readline())["result"]
    if "id" in asked:
        result, id = json.dumps(asked["params"]), json.dumps(asked["id"])
        print('{"result": {"id": 1.10, "got": %s},  "jsonrpc": "2.0", "id": %s}' % (result, id), flush=True)
"""


@pytest.fixture
def bare(project):
    project.install("bare", f"exec {sys.executable} {project.write('bare.py', BARE)}")


@asynccontextmanager
async def shop(version="1.0"):
    with open("/dev/null", "w") as log:
        async with (
            stdio_client(StdioServerParameters(command="shop"), log) as streams,
            ClientSession(*streams, client_info=Implementation(name="test", version=version)) as session,
        ):
            await session.initialize()
            yield session


async def three_at_once(order, version):
    answers, progress = {}, {}

    async def call(session, name, seconds):
        async def heard(_done, _total, message):
            progress[name] = message

        result = await session.call_tool("slow", {"name": name, "seconds": seconds}, progress_callback=heard)
        answers[name] = result.content[0].text

    async with shop(version) as session:
        async with anyio.create_task_group() as group:
            for name in order:
                group.start_soon(call, session, name, {"a": 0.2, "b": 0.1, "c": 0}[name])
        left = [(await session.call_tool("sell", {"item": "apples"})).content[0].text for _ in range(2)]
    return answers, progress, left


def talk(*messages):
    with subprocess.Popen(["bare"], stdin=-1, stdout=-1, text=True) as child:
        heard = [child.stdout.readline()]
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=child.stdin, flush=True)
            heard.append(child.stdout.readline())
    return heard, child.returncode


def test_the_real_client_in_another_order_and_version(project):
    project.install("shop", f"exec {sys.executable} {SERVER}")
    with capture.record("shop"):
        live = anyio.run(three_at_once, "abc", "1.0")
    assert live[1:] == ({name: f"{name} is half done" for name in "abc"}, ["2", "1"])
    project.uninstall()
    with replay.use("shop", unused="fail"):
        assert anyio.run(three_at_once, "cab", "2.0") == live
    assert 'sell({"item": "apples"}) -> 2' in project.fieldtape("show", "shop").stdout

    async def another_item():
        async with shop() as session:
            await session.call_tool("sell", {"item": "pears"})

    with pytest.raises(replay.Miss, match=r"arguments.item: +- apples\n +\+ pears"), replay.use("shop"):
        anyio.run(another_item)


def test_the_high_level_client(project, same_three_times):
    project.install("shop", f"exec {sys.executable} {SERVER} 2>/dev/null")

    async def scenario():
        async with Client(StdioServerParameters(command="shop")) as client:
            return (await client.call_tool("add", {"a": 2, "b": 3})).structured_content

    assert same_three_times(lambda: anyio.run(scenario)) == {"result": 5}


def test_only_the_id_changes_in_a_response(project, bare):
    with capture.record("bare"):
        talk({"id": 1, "method": "echo", "params": {"a": 1, "b": 2}})
    project.uninstall()
    with replay.use("bare"):
        heard, _ = talk({"params": {"b": 2, "a": 1}, "method": "echo", "id": "x"})
    assert heard[1] == '{"result": {"id": 1.10, "got": {"a": 1, "b": 2}},  "jsonrpc": "2.0", "id": "x"}\n'


def test_a_request_from_the_server_and_a_crash(bare, same_three_times):
    messages = {"id": 1, "method": "confirm"}, {"id": "s1", "result": "yes"}, {"method": "crash"}
    heard, code = same_three_times(lambda: talk(*messages))
    assert ('"got": "yes"' in heard[2], heard[3], code) == (True, "", 3)
    with pytest.raises(replay.Miss, match=r"response.result: +- yes\n +\+ no"), replay.use("scenario"):
        talk(messages[0], {"id": "s1", "result": "no"})


def test_requests_that_are_never_sent_are_unused_and_repeats_are_misses(project, bare):
    first, second = ({"id": n, "method": "echo", "params": [n]} for n in (1, 2))
    with capture.record("bare"):
        talk(first, second)
    with pytest.warns(replay.UnusedWarning, match="requests to bare unused: echo"), replay.use("bare"):
        talk(second)
    with pytest.raises(replay.Miss, match="more often than recorded"), replay.use("bare"):
        talk(first, first)
    with replay.use("bare", repeat=True):
        assert len(set(talk(first, first, second)[0])) == 3


def test_a_whole_input_has_its_ids_mapped_too(project, bare):
    line = '{"jsonrpc": "2.0", "id": %d, "method": "echo", "params": 1}\n'
    project.capture("bare", "bare", flags=["--stdin", "-"], input=line % 1)
    with replay.use("bare"):
        assert subprocess.check_output("bare", input=line % 77, text=True).endswith('"id": 77}\n')
