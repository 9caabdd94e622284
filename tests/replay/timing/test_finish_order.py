import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import aiohttp
import freezegun
import httpx
import pytest
import requests
import trio

from fieldtape import capture, cassettes, replay
from fieldtape.cassettes._base import clock

DELAYS = ["0.3", "0", "0.15"]


@pytest.fixture
def url(project, server, monkeypatch):
    def slow(handler):
        time.sleep(float(handler.query["s"]))
        handler.reply(handler.query["s"].encode())

    def stream(handler):
        handler.stream([handler.query["s"].encode(), b" "], gap=float(handler.query["s"]) / 3)

    server.routes |= {"/slow": slow, "/stream": stream}
    project.write(
        "naps.py",
        """
        import asyncio, time

        def nap(delay):
            return time.sleep(float(delay)) or delay

        async def nap_async(delay):
            return await asyncio.sleep(float(delay), delay)
        """,
    )
    monkeypatch.syspath_prepend(project.root)
    yield server.url
    sys.modules.pop("naps", None)


def command(delay):
    return ["tool", f"sleep {delay}; printf {delay}"]


async def by_httpx(url, delay):
    async with httpx.AsyncClient() as client:
        return (await client.get(f"{url}/slow?s={delay}")).text


async def by_aiohttp(url, delay):
    async with aiohttp.ClientSession() as session:
        return await (await session.get(f"{url}/slow?s={delay}")).text()


async def by_child(_, delay):
    child = await asyncio.create_subprocess_exec(*command(delay), stdout=-1)
    return (await child.communicate())[0].decode()


def in_threads(call, workers=3):
    def run(url, delays=DELAYS):
        with ThreadPoolExecutor(workers) as pool:
            return [each.result() for each in as_completed([pool.submit(call, url, each) for each in delays])]

    return run


def in_tasks(call):
    async def run(url, delays):
        return [await each for each in asyncio.as_completed([call(url, each) for each in delays])]

    return lambda url, delays=DELAYS: asyncio.run(run(url, delays))


def in_trio(url):
    async def one(delay):
        done.append(await by_httpx(url, delay))

    async def run():
        async with trio.open_nursery() as nursery:
            for delay in DELAYS:
                nursery.start_soon(one, delay)

    done = []
    trio.run(run)
    return done


def by_requests(url, delay):
    return requests.get(f"{url}/slow?s={delay}").text


WAYS = {
    "requests": in_threads(by_requests),
    "streams": in_threads(lambda url, delay: requests.get(f"{url}/stream?s={delay}").text.strip()),
    "run": in_threads(lambda _, delay: subprocess.check_output(command(delay), text=True)),
    "function": in_threads(lambda _, delay: __import__("naps").nap(delay)),
    "httpx": in_tasks(by_httpx),
    "aiohttp": in_tasks(by_aiohttp),
    "child": in_tasks(by_child),
    "coroutine": in_tasks(lambda _, delay: __import__("naps").nap_async(delay)),
    "trio": in_trio,
}


@pytest.mark.parametrize("way", WAYS)
def test_calls_finish_in_their_recorded_order(url, way):
    with capture.record("it", functions=["naps.nap", "naps.nap_async"]):
        live = WAYS[way](url)
    for _ in range(2):
        with replay.use("it"):
            assert WAYS[way](url) == live


def test_the_order_holds_while_freezegun_stops_the_loops_timers(url):
    with capture.record("it"):
        live = WAYS["httpx"](url)
    with replay.use("it"), freezegun.freeze_time("2001-02-03"):
        assert WAYS["httpx"](url) == live


def test_code_that_no_longer_overlaps_its_calls_or_skips_one_goes_on(url, monkeypatch):
    with capture.record("it"):
        WAYS["requests"](url)
    with replay.use("it"):
        assert in_threads(by_requests, workers=1)(url)
    with replay.use("it", unused="ignore"):
        assert WAYS["requests"](url, ["0.3", "0.15"]) == ["0.15", "0.3"]
    with replay.use("it"):
        monkeypatch.setattr(clock, "sleep", None)  # With no other thread, there is nothing to wait for.
        assert [by_requests(url, delay) for delay in DELAYS] == DELAYS


def test_only_calls_that_overlapped_have_a_place(url):
    with capture.record("it"):
        by_requests(url, "0.01")
        live = WAYS["requests"](url, ["0.3", "0.1"])
    places = {call.body.decode(): call.outcome.finished for call in cassettes.load("it").interactions}
    assert places == {"0.01": None, live[0]: 1, live[1]: 2}


def test_jobs_that_ended_before_as_completed_was_called_come_in_their_order(url):
    def run():
        with ThreadPoolExecutor(8) as pool:
            futures = [pool.submit(by_requests, url, f"0.00{number}") for number in range(8)]
        return [future.result() for future in as_completed(futures)]

    with capture.record("it"):
        live = run()
    with replay.use("it"):
        assert run() == live


def test_a_task_that_was_done_before_its_sibling_started_still_comes_first(url):
    async def quick():
        return __import__("naps").nap("0")

    async def slow():
        return await __import__("naps").nap_async("0.01")

    async def run(*calls):
        return [await each for each in asyncio.as_completed([asyncio.create_task(call()) for call in calls])]

    with capture.record("it", functions=["naps.nap", "naps.nap_async"]):
        assert asyncio.run(run(quick, slow)) == ["0", "0.01"]
    with replay.use("it"):
        assert asyncio.run(run(slow, quick)) == ["0", "0.01"]
