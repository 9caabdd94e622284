"""Processes started from asyncio, uvloop, anyio and trio."""

import asyncio
import signal
from subprocess import PIPE, STDOUT

import anyio
import pytest
import trio
import uvloop


@pytest.fixture(params=[asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
def on_loop(request, same_three_times):
    return lambda scenario: same_three_times(lambda: request.param(scenario()))


@pytest.fixture(params=["asyncio", "trio"])
def on_anyio(request, same_three_times):
    return lambda scenario: same_three_times(lambda: anyio.run(scenario, backend=request.param))


def test_readline_until_the_end(on_loop):
    async def scenario():
        child = await asyncio.create_subprocess_exec("tool", "seq 2; printf end; exit 3", stdout=PIPE)
        lines = [await child.stdout.readline() for _ in range(4)]
        return lines, child.stdout.at_eof(), await child.wait()

    assert on_loop(scenario) == ([b"1\n", b"2\n", b"end", b""], True, 3)


def test_communicate_through_a_shell(on_loop):
    async def scenario():
        line = "tool 'tr a-z A-Z; echo err >&2'"
        child = await asyncio.create_subprocess_shell(line, stdin=PIPE, stdout=PIPE, stderr=STDOUT)
        return await child.communicate(b"abc" * 100_000)

    assert on_loop(scenario) == (b"ABC" * 100_000 + b"err\n", None)


def test_equal_commands_with_different_input_at_once(on_loop):
    async def one(word):
        child = await asyncio.create_subprocess_exec("tool", "rev", stdin=PIPE, stdout=PIPE)
        return (await child.communicate(word))[0]

    async def scenario():
        return await asyncio.gather(*map(one, [b"abc\n", b"abd\n", b"xyz\n"]))

    assert on_loop(scenario) == [b"cba\n", b"dba\n", b"zyx\n"]


def test_a_timeout_and_then_a_kill(on_loop):
    async def scenario():
        child = await asyncio.create_subprocess_exec("tool", "exec sleep 30")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(child.wait(), 0.1)
        child.kill()
        return await child.wait()

    assert on_loop(scenario) == -signal.SIGKILL


def test_a_missing_program(on_loop):
    async def scenario():
        with pytest.raises(FileNotFoundError) as caught:
            await asyncio.create_subprocess_exec("no-such-program")
        return caught.value.errno

    assert on_loop(scenario) == 2


def test_anyio_run_process(on_anyio):
    async def scenario():
        done = await anyio.run_process(["tool", "cat; echo err >&2; exit 1"], input=b"in", check=False)
        return done.returncode, done.stdout, done.stderr

    assert on_anyio(scenario) == (1, b"in", b"err\n")


def test_anyio_dialog(on_anyio):
    async def scenario():
        script = 'while read -r word; do echo "got $word"; done'
        async with await anyio.open_process(["tool", script], start_new_session=True) as child:
            heard = []
            for word in (b"one\n", b"two\n"):
                await child.stdin.send(word)
                heard.append(await child.stdout.receive())
            await child.stdin.aclose()
            return heard, await child.wait()

    assert on_anyio(scenario) == ([b"got one\n", b"got two\n"], 0)


def test_trio_cancels_a_process(same_three_times):
    async def scenario():
        with trio.move_on_after(0.3) as scope:
            await trio.run_process(["tool", "exec sleep 30"])
        return scope.cancelled_caught

    assert same_three_times(lambda: trio.run(scenario))
