"""The real MCP client gets its own ids back, over stdio and over streamable HTTP."""

import json
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio
import httpx
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from fieldtape import capture, replay

SERVER = Path(__file__).parents[1] / "support/mcp_server.py"


@contextmanager
def shop(project, transport):
    if transport == "stdio":
        project.install("shop", f"exec {sys.executable} {SERVER} 2>/dev/null")
        yield StdioServerParameters(command="shop")
        project.uninstall()
        return
    with subprocess.Popen([sys.executable, SERVER, transport], stdout=subprocess.PIPE) as child:
        try:
            yield f"http://127.0.0.1:{int(child.stdout.readline())}/mcp"
        finally:
            child.kill()


async def visit(address, mode, order, *, streams):
    seen, words = {}, ["two", "one"]

    async def reply(_context, _params):
        return ElicitResult(action="accept", content={"word": words.pop()})

    async def slow(name):
        async def heard(_done, _total, message):
            seen[f"progress of {name}"] = message

        result = await client.call_tool("slow", {"name": name, "seconds": 0.1}, progress_callback=heard)
        seen[name] = result.content[0].text

    async def together():
        async with anyio.create_task_group() as group:
            for name in order:
                group.start_soon(slow, name)

    async def ask():
        if streams or mode != "legacy":
            seen["asked"] = (await client.call_tool("ask_twice")).content[0].text

    async def listen():
        if mode != "legacy":
            async with client.listen(resource_subscriptions=["shop://stock"]) as news:
                await client.call_tool("restock")
                seen["news"] = (await anext(news)).uri

    steps = {"a": together, "b": ask, "c": listen}
    with anyio.fail_after(60):
        async with Client(address, mode=mode, elicitation_callback=reply) as client:
            for name in order:
                await steps[name]()
            await client.list_tools()
    return seen


@pytest.mark.parametrize("transport", ["stdio", "sse", "json"])
def test_calls_in_another_order(project, transport):
    def run(mode, order):
        return anyio.run(lambda: visit(address, mode, order, streams=transport != "json"))

    live = {}
    with shop(project, transport) as address:
        for mode in ("auto", "legacy"):
            with capture.record(mode):
                live[mode] = run(mode, "abc")
    assert (live["auto"]["asked"], live["auto"]["news"]) == ("one two", "shop://stock")
    for mode in live:
        with replay.use(mode, unused="fail") as tape:
            assert run(mode, "cba") == live[mode]
        assert tape.tool_calls.names.count("ask_twice") == ("asked" in live[mode])


def test_sessions_in_another_order_keep_their_own_state(project):
    async def session(*calls):
        async with Client(address, mode="legacy") as client:
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    def run(*calls):
        return anyio.run(session, *calls)

    one, two, sell = ("add", {"a": 0, "b": 1}), ("add", {"a": 0, "b": 2}), ("sell", {"item": "apples"})
    with shop(project, "sse") as address, capture.record("two"):
        assert (run(one, sell), run(two, sell)) == (["1", "2"], ["2", "1"])
    with replay.use("two", unused="fail"):
        assert (run(two, sell), run(one, sell)) == (["2", "1"], ["1", "2"])
    with pytest.raises(replay.Miss), replay.use("two"), suppress(Exception):
        run(one, two)


def request(id, word, **more):
    return {"jsonrpc": "2.0", "id": id, "method": "echo", "params": {"word": word, **more}}


def answers(batch):
    return [{"jsonrpc": "2.0", "id": each["id"], "result": each["params"]["word"]} for each in batch]


def test_a_batch_over_http_in_another_order(project, server):
    def as_event(handler):
        lines = json.dumps(answers(json.loads(handler.body)), indent=1, ensure_ascii=False).split("\n")
        handler.reply("".join(f"data: {line}\r\n" for line in lines).encode() + b"\r\n")

    server.routes["/events"] = as_event
    server.routes["/json"] = lambda handler: handler.reply(
        json.dumps(answers(json.loads(handler.body))).encode()
    )
    with capture.record("batch"):
        for path in ("/events", "/json"):
            httpx.post(server.url + path, json=[request(1, "å"), request(2, "b")])
    batch = [request(1, "b"), request("a longer id", "å")]
    with replay.use("batch"):
        for path in ("/events", "/json"):
            text = httpx.post(server.url + path, json=batch).text
            assert json.loads(text.replace("data: ", "")) == answers(batch)[::-1]


def test_a_batch_on_stdio_in_another_order(project):
    project.install(
        "rpc", f"cat >/dev/null; echo '{json.dumps(answers([request(1, 'a'), request(2, 'b')]))}'"
    )
    with capture.record("batch"):
        subprocess.check_output("rpc", input=json.dumps([request(1, "a"), request(2, "b")]).encode())
    batch = [request(1, "b"), request(7, "a")]
    with replay.use("batch"):
        assert (
            json.loads(subprocess.check_output("rpc", input=json.dumps(batch).encode()))
            == answers(batch)[::-1]
        )


def test_cancelling_another_request_is_a_miss(project):
    def send(first, second, cancelled):
        cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": cancelled}}
        lines = map(json.dumps, (request(first, "a"), request(second, "b"), cancel))
        subprocess.run(["cat"], input="\n".join(lines), text=True, capture_output=True, check=True)

    with capture.record("cancel"):
        send(1, 2, 1)
    with replay.use("cancel"):
        send(5, 6, 5)
    with pytest.raises(replay.Miss), replay.use("cancel"):
        send(1, 2, 2)


def test_another_id_is_a_miss_where_the_answer_comes_on_another_stream(project, server):
    server.routes["/messages"] = lambda handler: handler.reply(b"Accepted", status=202)
    with capture.record("older"):
        httpx.post(f"{server.url}/messages", json=request(1, "a"))
    with pytest.raises(replay.Miss, match="answers on another stream"), replay.use("older"):
        httpx.post(f"{server.url}/messages", json=request(2, "a"))
