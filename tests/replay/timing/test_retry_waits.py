"""Each wait here is an hour long on replay, or is counted, so nothing depends on the machine's speed."""

import asyncio
import pickle
import threading
import time
from contextlib import contextmanager
from time import sleep
from unittest import mock

import aiohttp
import anthropic
import anyio
import httpx
import openai
import pytest
import requests
import urllib3
import uvloop

from fieldtape import capture, replay

HOUR = 3600


@pytest.fixture
def limited(project, server):
    """Returns the URL of a route that gives these statuses in turn, each failure with these headers."""

    def route(*statuses, headers=(), path="/limited"):
        left = list(statuses)

        def answer(handler):
            status = left.pop(0)
            extra = headers if status != 200 else ()
            handler.reply(b'{"data": []}', ("Content-Type", "application/json"), *extra, status=status)

        server.routes[path] = answer
        return server.url + path

    return route


@contextmanager
def recording_without_waits():
    async def no_wait(_):
        pass

    with capture.record("it"), mock.patch("time.sleep"), mock.patch("anyio.sleep", no_wait):
        yield


def by_hand(url, wait, nap=sleep):
    while requests.get(url).status_code != 200:
        nap(wait)


async def with_httpx(url, wait):
    async with httpx.AsyncClient() as client:
        while (await client.get(url)).status_code != 200:
            await anyio.sleep(wait)


async def with_aiohttp(url, wait):
    async with aiohttp.ClientSession() as session:
        while True:
            async with session.get(url) as response:
                await response.read()
            if response.status == 200:
                return
            await asyncio.sleep(wait)


async def in_an_inner_task(url, wait):
    async with httpx.AsyncClient() as client:
        while (await asyncio.create_task(client.get(url))).status_code != 200:
            await asyncio.sleep(wait)


def with_tenacity(url, wait):
    tenacity = pytest.importorskip("tenacity")
    tenacity.retry(wait=tenacity.wait_fixed(wait))(lambda: requests.get(url).raise_for_status())()


WAYS = {
    "a reference to time.sleep": by_hand,
    "asyncio": lambda *args: asyncio.run(with_aiohttp(*args)),
    "an inner task": lambda *args: asyncio.run(in_an_inner_task(*args)),
    "uvloop": lambda *args: uvloop.run(with_httpx(*args)),
    "trio": lambda *args: anyio.run(with_httpx, *args, backend="trio"),
    "tenacity": with_tenacity,
}


@pytest.mark.parametrize("way", WAYS)
def test_a_wait_before_a_recorded_retry_is_skipped_and_the_clock_moves_on(limited, way):
    url = limited(429, 503, 200)
    with capture.record("it"):
        WAYS[way](url, 0)
    with replay.use("it"):
        start = time.time()
        WAYS[way](url, HOUR)
        assert time.time() - start > 2 * HOUR - 1


def test_urllib3_does_not_wait_for_retry_after(limited):
    url = limited(429, 200, headers=[("Retry-After", HOUR)])
    for tape in (recording_without_waits(), replay.use("it")):
        with tape, urllib3.PoolManager(retries=urllib3.Retry(2)) as pool:
            assert pool.request("GET", url).status == 200


@pytest.mark.parametrize("sdk", [openai, anthropic])
@pytest.mark.parametrize("is_async", [False, True])
def test_an_sdk_does_not_wait_even_when_it_gives_up(limited, server, sdk, is_async):
    path = "/models" if sdk is openai else "/v1/models"
    limited(*[429] * 9, headers=[("retry-after-ms", 50_000)], path=path)
    name = "Async" * is_async + ("OpenAI" if sdk is openai else "Anthropic")

    async def ask_async(client):
        async with client:
            await client.models.list()

    for tape in (recording_without_waits(), replay.use("it")):
        client = getattr(sdk, name)(api_key="none", base_url=server.url, max_retries=8)
        with tape, pytest.raises(sdk.RateLimitError):
            if is_async:
                asyncio.run(ask_async(client))
            else:
                with client:
                    client.models.list()


def test_tenacity_gives_up_at_its_deadline_as_it_did(limited):
    tenacity = pytest.importorskip("tenacity")
    url = limited(503, 503, 503)
    with capture.record("it"):
        [requests.get(url) for _ in range(3)]
    policy = tenacity.retry(wait=tenacity.wait_fixed(HOUR), stop=tenacity.stop_after_delay(1.5 * HOUR))
    with replay.use("it"), pytest.raises(tenacity.RetryError):
        policy(lambda: requests.get(url).raise_for_status())()


def is_slept(seconds=0.02):
    start = time.monotonic()
    sleep(seconds)
    return time.monotonic() - start >= seconds


def test_other_sleeps_are_slept(limited):
    url = limited(429, 200, 429, headers=[("Retry-After", 4)])
    with capture.record("it"):
        [requests.get(url) for _ in range(3)]
    with replay.use("it"):
        requests.get(url)
        elsewhere = []
        thread = threading.Thread(target=lambda: elsewhere.append(is_slept()))
        thread.start(), thread.join()
        assert elsewhere == [True]
        assert pickle.loads(pickle.dumps(sleep)) is sleep
        with pytest.raises(ValueError, match="non-negative"):
            sleep(-1)
        sleep(4)
        assert is_slept()
        requests.get(url)
        assert is_slept()
        requests.get(url)
        assert is_slept()
    assert sleep.__self__ is time


def test_pace_keeps_the_wait_and_a_users_patch_sees_it(limited):
    url = limited(429, 200)
    with capture.record("it"):
        by_hand(url, 0)
    slept = []
    with replay.use("it", pace=1):
        by_hand(url, 0.02, lambda seconds: slept.append(is_slept(seconds)))
    assert slept == [True]
    with replay.use("it"), mock.patch("time.sleep", wraps=sleep) as spy:
        by_hand(url, HOUR, time.sleep)
    spy.assert_called_once_with(HOUR)
