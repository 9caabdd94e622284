import asyncio
import datetime as dt
import json
import multiprocessing
import os
import subprocess
import time
import urllib.request
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from email.utils import formatdate
from http.cookiejar import CookieJar
from pathlib import Path
from unittest import mock

import aiohttp
import freezegun
import jwt
import pytest
import time_machine

from fieldtape import capture, cassettes, replay
from fieldtape.cassettes._base import clock

THEN = dt.datetime(2024, 3, 5, 12, tzinfo=dt.UTC).timestamp()
KEY = "k" * 32


@contextmanager
def long_ago(moment=THEN):
    """Move the machine's own date, which fieldtape reads too."""
    with time_machine.travel(moment), mock.patch.object(clock, "seconds", time.time):
        yield


def tool(script="echo hi"):
    return subprocess.run(["tool", script], capture_output=True, text=True).stdout


def is_then():
    return THEN - 1 <= time.time() < THEN + 600


def is_real():
    return abs(time.time() - clock.seconds()) < 0.5 and not time_machine.escape_hatch.is_travelling()


@pytest.fixture
def old(project):
    project.configure('max_age = "99999d"')
    with long_ago(), capture.record("old"):
        tool()


@pytest.fixture
def login(server, old):
    def issue(handler):
        now, life = time.time(), int(handler.query.get("life", 60))
        token = jwt.encode({"iat": int(now), "exp": int(now) + life}, KEY)
        cookie = f"visit=yes; Expires={formatdate(now + life, usegmt=True)}"
        handler.reply(json.dumps({"access_token": token}).encode(), ("Set-Cookie", cookie))

    server.routes["/login"] = issue
    return f"{server.url}/login"


def claims(token):
    return jwt.decode(token, options={"verify_signature": False, "verify_exp": True, "verify_iat": True})


def test_code_sees_the_recorded_time_tick_from_the_start_of_the_tape(old):
    with replay.use("old"):
        first = time.time()
        assert is_then()
        assert dt.datetime.now(dt.UTC).date() == dt.date(2024, 3, 5)
        tool()
        assert time.time() > first
        assert clock.now().year > 2024
    assert is_real()


def test_a_token_and_a_cookie_of_then_are_valid(login):
    def visit():
        jar = CookieJar()
        with urllib.request.build_opener(urllib.request.HTTPCookieProcessor(jar)).open(login) as answer:
            issued = claims(json.load(answer)["access_token"])["iat"]
        return issued, [cookie.expires for cookie in jar], asyncio.run(visit_async())

    async def visit_async():
        async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
            await (await session.get(login)).read()
            return len(session.cookie_jar)

    with long_ago(), capture.record("login"):
        live = visit()
    with replay.use("login"):
        assert visit() == live


def test_a_token_that_the_recording_saw_expire_expires(login, server):
    def slow(handler):
        handler.reply(b"done")

    def visit():
        with urllib.request.urlopen(login) as answer:
            token = json.load(answer)["access_token"]
        claims(token)
        traveller and traveller.shift(90)
        urllib.request.urlopen(f"{server.url}/slow").close()
        with pytest.raises(jwt.ExpiredSignatureError):
            claims(token)

    server.routes["/slow"] = slow
    with long_ago(), time_machine.travel(THEN) as traveller, capture.record("login"):
        visit()
    traveller = None
    with replay.use("login"):
        visit()


def test_the_clock_starts_with_the_tape_and_passes_each_call_as_it_did(old):
    with long_ago(THEN + 0.9), capture.record("slow"):
        start = time.time()
        time.sleep(0.2)
        tool("sleep 0.3")
        end = time.time()
    with replay.use("slow"):
        assert time.time() < start + 0.2
        tool("sleep 0.3")
        assert time.time() >= min(start + 0.5, end)


def test_the_real_clock_is_a_setting_and_an_option(project, old):
    with replay.use("old", clock="real"):
        assert tool() and is_real()
    with long_ago(), capture.record("real", clock="real"):
        tool()
    with replay.use("real"):
        assert tool() and is_real()
    project.configure('max_age = "99999d"\nclock = "real"')
    with replay.use("old"):
        assert tool() and is_real()
    with replay.use("real", clock="recorded"):
        assert tool() and is_then()
    with pytest.raises(cassettes.FieldtapeError, match="clock"), replay.use("old", clock="frozen"):
        pass


def test_a_released_cassette_keeps_the_real_clock_unless_asked(old):
    folder = Path(__file__).parents[2] / "cassettes" / "format-1"
    path = next(path for path in sorted(folder.glob("*.yaml")) if "kind: process" in path.read_text())
    with replay.use(path, unused="ignore"):
        assert is_real()
    with replay.use(path, unused="ignore", clock="recorded"):
        assert dt.datetime.now(dt.UTC).date() == cassettes.load(path).captured_at.date()


def test_a_tape_with_no_call_or_with_a_live_child_keeps_the_real_clock(old):
    with long_ago(), capture.record("empty"):
        pass
    with replay.use("empty"):
        assert is_real()
    with long_ago(), capture.record("child", passthrough=["true"]):
        tool(), subprocess.run(["true"])
    with replay.use("child", passthrough=["true"]):
        assert tool() and is_real()


def test_a_recording_inside_a_replay_has_the_real_date(old):
    with replay.use("old"):
        with capture.record("inner"):
            assert tool() and is_real()
        assert tool() and is_then()
    assert cassettes.load("inner").captured_at.year > 2024


USERS_CLOCKS = {
    "freezegun": lambda: freezegun.freeze_time("2001-02-03"),
    "time-machine": lambda: time_machine.travel(dt.date(2001, 2, 3), tick=False),
}


@pytest.mark.parametrize("own_ends_first", [True, False])
@pytest.mark.parametrize("own_begins_first", [True, False])
@pytest.mark.parametrize("library", USERS_CLOCKS)
def test_the_users_own_clock_is_left_alone(old, library, own_begins_first, own_ends_first):
    own, tape = USERS_CLOCKS[library](), replay.use("old")
    for each in (own, tape) if own_begins_first else (tape, own):
        each.__enter__()
    frozen = time.time()
    tool()
    assert time.time() == frozen and dt.date.today().year == 2001
    if own_ends_first:
        own.__exit__(None, None, None)
        assert is_real() if own_begins_first else is_then()
    tape.__exit__(None, None, None)
    if not own_ends_first:
        assert time.time() == frozen
        own.__exit__(None, None, None)
    assert is_real()


@pytest.mark.cold
def test_a_mocked_clock_is_left_alone_and_time_machine_is_not_imported(project, old):
    code = """if 1:
        import sys, time
        from unittest import mock
        from fieldtape import replay
        with mock.patch("time.time", lambda: 3.0), replay.use("old", unused="ignore"):
            assert time.time() == 3 and "time_machine" not in sys.modules
    """
    project.python("-c", code)


def test_a_new_file_is_as_old_as_it_is(project, old):
    before = project.write("before", "").stat().st_mtime - 5
    os.utime("before", (before, before))
    with replay.use("old"):
        written = project.write("new", "").stat().st_mtime
        tool()
        assert -0.1 < time.time() - written < 600
        assert os.path.getmtime("new") == written
        assert os.path.getmtime("before") == before
        os.utime("new", (THEN - 50, THEN - 50))
        assert os.path.getmtime("new") == THEN - 50
    assert os.path.getctime("new") > before


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_process_sees_the_same_time(old, method):
    with replay.use("old"), ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        tool()
        assert time.time() <= pool.submit(time.time).result() <= time.time() + 0.1


def test_fixtures_share_the_time_and_pytest_keeps_the_real_one(project):
    project.configure('max_age = "99999d"')
    project.write(
        "conftest.py",
        f"""
        import os, time, pytest, time_machine
        from fieldtape.cassettes._base import clock

        if os.environ.get("LONG_AGO"):
            time_machine.travel({THEN}).start()
            clock.seconds = time.time

        def pytest_runtest_logreport(report):
            assert os.environ.get("LONG_AGO") or report.stop >= report.start > {THEN} + 600
        """,
    )
    project.write(
        "test_it.py",
        f"""
        import subprocess, time, pytest
        pytestmark = pytest.mark.fieldtape
        seen = [{THEN}]

        def look(script=None):
            script and subprocess.run(["tool", script])
            seen.append(time.time())
            assert seen[-2] <= seen[-1] < {THEN} + 600

        @pytest.fixture(scope="module")
        def wide():
            look(), look("sleep 0.1")
            yield
            look(), look("echo end")

        @pytest.fixture(scope="module")
        def derived(wide):
            look()

        @pytest.fixture
        def narrow():
            look()
            yield
            look()

        def test_with_no_call(derived, narrow):
            look()

        def test_with_a_call(wide, narrow):
            del seen[1:]
            look("sleep 0.2")
        """,
    )
    project.pytest("--fieldtape=missing", env={"LONG_AGO": "1"})
    assert "2 passed" in project.pytest()
