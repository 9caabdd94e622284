import asyncio
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import httpx
import pytest
import requests
from mcp import Client, MCPError, StdioServerParameters

import clients
import shop
import web
from fieldtape import capture, cassettes, replay
from fieldtape.replay import faults

SERVER = Path(__file__).parents[2] / "support/mcp_server.py"


@pytest.fixture
def url(project, server):
    with capture.record("c"):
        httpx.get(url := f"{server.url}/numbers")
    server.stop()
    return url


@pytest.mark.parametrize("client", ["httpx", "requests", "urllib", "aiohttp"])
@pytest.mark.parametrize(
    ("fault", "check"),
    [
        (faults.status(503, times=1), lambda seen: seen.status == 503),
        (faults.refuse(on="*/numbers", times=1), lambda seen: seen.error),
        (faults.cut(after=5, times=1), lambda seen: seen.error and web.NUMBERS[:5].startswith(seen.content)),
        (
            faults.corrupt(times=1),
            lambda seen: seen.content != web.NUMBERS and len(seen.content) == len(web.NUMBERS),
        ),
    ],
    ids=["status", "refuse", "cut", "corrupt"],
)
def test_a_fault_and_then_the_real_answer(project, url, client, fault, check):
    stored = project.cassette("c").read_bytes()
    with replay.use("c", faults=[fault], unused="fail"):
        assert check(clients.fetch(client, url))
        assert clients.fetch(client, url).content == web.NUMBERS
    assert project.cassette("c").read_bytes() == stored


def test_a_hang_ends_at_the_callers_timeout(project, url):
    async def with_a_deadline():
        async with httpx.AsyncClient() as client:
            await asyncio.wait_for(client.get(url), 0.05)

    project.configure('patience = "0.3s"')
    with replay.use("c", faults=[faults.hang()]):
        with pytest.raises(requests.ReadTimeout):
            requests.get(url, timeout=0.05)
        with pytest.raises(TimeoutError):
            asyncio.run(with_a_deadline())
    with (
        pytest.raises(replay.Miss, match="Give the call a time-out"),
        replay.use("c", faults=[faults.hang()]),
    ):
        requests.get(url)


def test_commands(project):
    project.capture("c", "tool", "echo 0123456789")

    def run(fault, **options):
        with replay.use("c", faults=[fault]):
            done = subprocess.run(["tool", "echo 0123456789"], capture_output=True, **options)
        return done.returncode, done.stdout

    assert run(faults.exit_code(3, on="tool echo*")) == (3, b"0123456789\n")
    assert run(faults.cut(after=4)) == (0, b"0123")
    assert run(faults.corrupt()) == run(faults.corrupt()) == (0, b"01234\xff\0\xfe#\xff\n")
    with pytest.raises(subprocess.TimeoutExpired, match=r"hang\(\) fired 1 time"):
        run(faults.hang(), timeout=0.1)
    with pytest.raises(replay.Unused, match=r"on='git \*'\) never fired"):
        run(faults.exit_code(1, on="git *"))
    program = ["sh", "-c", "tool 'echo 0123456789' || tool 'echo 0123456789'"]
    done = project.fieldtape("replay", "run", "c", "--fault", "exit_code=1,on=tool *,times=1", "--", *program)
    assert done.stdout == "0123456789\n" * 2
    assert (
        "never fired"
        in project.fieldtape(
            "replay", "run", "c", "--fault", "status=500", "--", *program[:2], ":", status=1
        ).stderr
    )


def test_a_function(project):
    with capture.record("c", functions=["shop.lookup"]):
        shop.lookup("bytes")
    with replay.use("c", functions=["shop.lookup"], faults=[faults.refuse(on="lookup", times=1)]):
        with pytest.raises(ConnectionRefusedError):
            shop.lookup("bytes")
        assert shop.lookup("bytes") == shop.VALUES["bytes"]


def test_an_mcp_tool(project):
    async def add(times):
        seen = []
        with suppress(MCPError):
            async with Client(StdioServerParameters(command="shop")) as client:
                for _ in range(times):
                    try:
                        seen.append(
                            (await client.call_tool("add", {"a": 20, "b": 3}, read_timeout_seconds=0.5))
                            .content[0]
                            .text
                        )
                    except MCPError as error:
                        seen.append(error.message)
        return seen

    def under(fault, times=2):
        with replay.use("c", faults=[fault], unused="fail"):
            return anyio.run(add, times)

    project.install("shop", f"exec {sys.executable} {SERVER} 2>/dev/null")
    with capture.record("c"):
        anyio.run(add, 1)
    assert under(faults.status(500, on="add", times=1)) == ["status 500", "23"]
    assert under(faults.corrupt(on="add", times=1)) == ["2\ufffd", "23"]
    assert under(faults.hang(on="add", times=1))[1] == "23"
    assert (
        under(faults.cut(after=9, on="add"), 1)
        == under(faults.exit_code(1, on="add"), 1)
        == ["Connection closed"]
    )
    size = len(cassettes.load("c").interactions[0].stdout.partition(b"\n")[0])
    assert under(faults.cut(after=size + 9), 1) == ["Connection closed"]
    endless = replay.use("c", faults=[faults.status(500, on="add")], max_calls=5)
    with pytest.raises(replay.Miss, match="endless loop"), endless:
        anyio.run(add, 8)


def test_a_loop_that_catches_everything_is_ended(url):
    with pytest.raises(replay.Miss, match="more than 5 calls"), replay.use("c", repeat=True, max_calls=5):
        while True:
            with suppress(Exception):
                httpx.get(url)
    with (
        pytest.raises(replay.Miss, match="endless loop"),
        replay.use("c", faults=[faults.status(500)]),
        httpx.Client() as client,
    ):
        while client.get(url).is_error:
            pass


@pytest.mark.parametrize("names", ["", "'happy', 'fallback', "])
def test_the_path_after_a_fault_is_recorded_live(project, server, names):
    project.fieldtape("capture", "http", "happy", f"{server.url}/first")
    test = f"""
        import httpx, pytest
        from fieldtape import replay

        @pytest.mark.fieldtape({names}faults=[replay.faults.status(500, on="*/first")])
        def test_it():
            assert httpx.get("{server.url}/first").status_code == 500
            assert httpx.get("{server.url}/second").text.startswith("GET /second")
    """
    project.write("tests/test_it.py", test)
    project.pytest("--fieldtape=missing")
    shown = json.loads(
        project.fieldtape("show", "fallback" if names else "tests/test_it/test_it", "--json").stdout
    )
    assert (shown["faults"], len(shown["interactions"])) == (["status(500, on='*/first')"], 1)
    assert [path for _, path, _, _ in server.seen] == ["/first", "/second"]
    server.stop()
    project.pytest()
    project.write("tests/test_it.py", test.replace("== 500", "== 200"))
    assert "Faults: status(500, on='*/first') fired 1 time." in project.pytest(status=1)
