"""A value that the run made matches its recorded twin, and one that a person typed does not."""

import base64
import datetime as dt
import email.utils
import json
import multiprocessing
import os
import random
import re
import secrets
import string
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random, choice
from uuid import uuid4
from zoneinfo import ZoneInfo

import freezegun
import httpx
import pytest
import time_machine
from websockets.sync.client import connect
from websockets.sync.server import serve

import web
from fieldtape import capture, replay

THEN = dt.datetime(2031, 9, 30, 23, 7, 9, 250, dt.UTC)
LATER = THEN + dt.timedelta(days=96, hours=11, seconds=1000, microseconds=-250)


@contextmanager
def recording(**options):
    with time_machine.travel(THEN.timestamp(), tick=False), capture.record("c", **options):
        yield


@contextmanager
def replaying(**options):
    with time_machine.travel(LATER.timestamp(), tick=False), replay.use("c", **options):
        yield


def run(*argv, **options):
    return subprocess.run(argv, text=True, capture_output=True, **({"input": ""} | options)).stdout.strip()


def tool(**arguments):
    return arguments


def now(days=0, **more):
    return dt.datetime.now(dt.UTC) + dt.timedelta(days, **more)


def temporary_name():
    with tempfile.NamedTemporaryFile(dir=".", prefix="job", suffix="x.txt") as file:
        return os.path.basename(file.name)


def uuid7():
    return uuid.UUID(f"{time.time_ns() // 10**6:012x}7abc8def{Random(time.time()).getrandbits(48):012x}")


def ulid():
    number = time.time_ns() // 10**6 << 80 | Random(time.time()).getrandbits(80)
    return "".join("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[number >> shift & 31] for shift in range(125, -1, -5))


FORMATS = [
    *("%Y-%m-%d %H:%M", "%Y%m%d_%H%M", "%Y%m%dT%H%M%SZ", "%Y-%m-%d_%H-%M-%S", "%Y%m%d%H%M%S%f", "%Y/%m/%d"),
    *("%A, %B %d, %Y", "%A %d %B %Y at %I:%M %p", "%b %-d, %Y", "%d.%m.%Y", "%m/%d/%Y", "%x", "%c", "%A"),
    *(
        "%a %b %-d %H:%M:%S %Y %z",
        "%d/%b/%Y:%H:%M:%S %z",
        "%F %T %Z",
        "%H:%M",
        "%B %Y",
        "%Y",
        "%Y-%m",
        "%B %-d",
    ),
    *("%Y-%m-%dT00:00:00Z", "%Y-%m-%dT23:09:07Z", "%y%m%d", "%H%M%S", "%F (%a)"),
]
MAKERS = [
    *(lambda form=form: now().strftime(form) for form in FORMATS),
    lambda: now().isoformat(),
    lambda: dt.datetime.now(),
    lambda: dt.date.today(),
    lambda: dt.datetime.now(ZoneInfo("Australia/Adelaide")),
    lambda: dt.datetime.now(ZoneInfo("Pacific/Honolulu")).strftime("%F %H:%M"),
    lambda: email.utils.formatdate(usegmt=True),
    lambda: time.time(),
    lambda: int(time.time() * 1000),
    lambda: time.time_ns(),
    lambda: int(time.time()) + 300,
    lambda: now(-1).date(),
    lambda: now(30).date(),
    lambda: now(-7).isoformat(),
    lambda: now(hours=2).isoformat(timespec="seconds"),
    lambda: f"log-{now():%Y%m%d}-{os.getpid()}.txt",
    lambda: f"{now():%F} {now()}",
    lambda: f"{now(-1):%F}_{now():%F}",
    lambda: uuid4(),
    lambda: f"job{uuid4().hex}",
    lambda: str(uuid4()).upper(),
    lambda: uuid4().hex[:8],
    uuid7,
    lambda: secrets.token_hex(8),
    lambda: f"run_{secrets.token_urlsafe(9)}",
    temporary_name,
    lambda: "user" + "".join(random.choices(string.ascii_lowercase, k=9)) + "x",
    lambda: "".join(choice(string.ascii_letters) for _ in range(10)),
    lambda: "_".join("".join(secrets.choice(string.ascii_uppercase) for _ in range(8)) for _ in "ab"),
    lambda: "".join(Random().sample(string.ascii_letters, 12)),
    lambda: f"order-{random.randint(10**7, 10**8)}",
    lambda: uuid.UUID(int=random.getrandbits(128), version=4),
    lambda: random.randbytes(8).hex(),
    lambda: base64.b64encode(os.urandom(12)).decode(),
    lambda: uuid4().int,
    ulid,
]


def test_each_sort_and_spelling_matches_and_comes_back(project):
    def echo_all():
        texts = [f"number {number} is {make()}." for number, make in enumerate(MAKERS)]
        assert [tool(text=text)["text"] for text in texts] == texts

    with recording(functions=[f"{__name__}.tool"]):
        echo_all()
    with replaying():
        echo_all()


def test_every_place_of_a_call_takes_this_runs_values(project, server, tmp_path_factory):
    def handle(connection):
        for message in connection:
            connection.send(message)

    def calls(port):
        text = f"{uuid4()} at {now().isoformat()}"
        folder = tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp())
        assert run("echo", text) == run("cat", input=text) == text
        assert run("printenv", "AT", env=os.environ | {"AT": text}) == text
        with tempfile.TemporaryDirectory() as private:
            assert run("basename", private) == os.path.basename(private)
        assert run("pwd", cwd=folder) == folder
        for path in (f"{folder}/message", "message"):
            with open(path, "w") as file:
                file.write(text := f"{uuid4()} at {now()}")
            assert run("cat", path) == text
        item = uuid4()
        seen = httpx.post(
            f"{server.url}/reflect/{item}",
            params={"at": (at := str(now()))},
            headers={"X-Job": (job := uuid4().hex), "X-Request-Id": (request := str(uuid4()))},
            json={"text": text, "at": time.time()},
        ).json()
        assert seen["path"].startswith(f"/reflect/{item}?") and json.loads(seen["body"])["text"] == text
        assert httpx.URL(seen["path"]).params["at"] == at
        assert (seen["headers"]["X-Job"], seen["headers"]["X-Request-Id"]) == (job, request)
        moved = httpx.get(f"{server.url}/redirect", params={"to": f"/items/{item}"})
        assert moved.headers["location"] == f"/items/{item}"
        with connect(f"ws://127.0.0.1:{port}") as socket:
            for message in (json.dumps({"id": str(uuid4())}), f"it is {now()}"):
                socket.send(message)
                assert socket.recv() == message
        message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "m", "params": {"job": str(uuid4())}})
        assert run("cat", input=message + "\n") == message
        assert tool(id=item, at=(at := now())) == {"id": item, "at": at}

    with serve(handle, "127.0.0.1", 0) as sockets, ThreadPoolExecutor() as pool:
        pool.submit(sockets.serve_forever)
        port = sockets.socket.getsockname()[1]
        try:
            with recording(functions=[f"{__name__}.tool"]):
                calls(port)
        finally:
            sockets.shutdown()
    with replaying():
        calls(port)


def test_an_answer_may_cut_an_id_into_deltas_or_respell_it(project, server):
    def stream(handler):
        text = f"It is é{(job := handler.body.decode())}, or {uuid.UUID(job).hex.upper()}."
        deltas = ({"delta": {"content": text[at : at + 5]}} for at in range(0, len(text), 5))
        handler.stream([b"data: %s\n\n" % json.dumps(each).encode() for each in deltas], gap=0)

    def ask():
        job = uuid4()
        lines = httpx.post(f"{server.url}/chat", content=str(job)).text.split("data: ")[1:]
        text = "".join(json.loads(line)["delta"]["content"] for line in lines)
        assert text == f"It is é{job}, or {job.hex.upper()}."
        assert httpx.post(f"{server.url}/echo", content=text).text == text

    server.routes["/chat"] = stream
    with recording():
        ask()
    with replaying():
        ask()


@pytest.mark.parametrize(
    ("recorded", "asked"),
    [
        (lambda: typed_id(1), lambda: typed_id(2)),
        (lambda: typed_id(1), uuid4),
        (uuid4, lambda: typed_id(2)),
        (lambda: THEN.date(), lambda: THEN.date() + dt.timedelta(1)),
        (lambda: "2031-10-02", lambda: "2032-01-07"),  # Each is two days after its run.
        (now, lambda: now(-1)),
        (lambda: now(30).date(), lambda: now(31).date()),
        (lambda: now(minutes=5), lambda: now(minutes=4)),
        (now, lambda: now().isoformat()),
        (lambda: "localhost:45678", lambda: "localhost:45679"),
        (
            lambda: f"localhost:{30000 + 1 + 2**15}",
            lambda: f"localhost:{30000 + 2 + 2**15}",
        ),  # As from a file.
        (lambda: Random(1).randint(1, 10**9), lambda: Random(2).randint(1, 10**9)),
        (
            lambda: "".join(Random(1).choices("abcdef", k=9)),
            lambda: "".join(Random(2).choices("abcdef", k=9)),
        ),
    ],
)
def test_a_typed_value_or_another_way_to_make_one_misses(project, recorded, asked):
    with recording(functions=[f"{__name__}.tool"]):
        tool(text=str(recorded()))
    with pytest.raises(replay.Miss), replaying():
        tool(text=str(asked()))


def typed_id(seed):
    return uuid.UUID(int=Random(seed).getrandbits(128), version=4)


def test_ids_are_paired_one_to_one(project):
    def copy(order):
        ids = [str(uuid4()), str(uuid4()), str(uuid4())]
        run("echo", "first", ids[0]), run("echo", "second", ids[1])
        run("echo", "copy", *(ids[at] for at in order))

    with recording():
        copy([0, 1])
    for order in ([1, 0], [0, 0], [0, 2]):
        with pytest.raises(replay.Miss, match="in another way"), replaying():
            copy(order)


def test_an_id_that_the_tests_own_server_made_must_come_back(project, server):
    server.routes["/new"] = lambda handler: handler.reply(str(uuid4()).encode())
    with recording():
        httpx.get(f"{server.url}/items/{httpx.post(f'{server.url}/new').text}")
    with pytest.raises(replay.Miss), replaying():
        httpx.post(f"{server.url}/new"), httpx.get(f"{server.url}/items/{uuid4()}")


def test_a_server_may_get_another_port_and_a_child_another_pid(project):
    def calls():
        with web.Server() as server:
            assert httpx.get(f"{server.url}/redirect?to={server.url}").headers["location"] == server.url
            port = str(server.server_port)
            assert run("printenv", "APP_PORT", env=os.environ | {"APP_PORT": port}) == port
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
            assert run("echo", f"pid={child.pid}") == f"pid={child.pid}"

    with capture.record("c"):
        calls()
    with replay.use("c"):
        calls()


def test_one_recorded_server_does_not_stand_for_another(project):
    with web.Server() as one, web.Server() as other, capture.record("c"):
        httpx.get(f"{one.url}/read"), httpx.get(f"{other.url}/write")
    with pytest.raises(replay.Miss), replay.use("c"):
        httpx.get(f"{one.url}/write")


def test_readings_of_a_frozen_clock_and_of_the_real_one_before_it(project):
    for tape, frozen_at in ((capture.record, THEN), (replay.use, LATER)):
        before = now()
        with freezegun.freeze_time(frozen_at) as frozen, tape("c"):
            first = now()
            frozen.tick(5)
            assert run("echo", text := f"{before}, {first}, {now()}") == text


def test_an_sdks_random_field_is_known(project, server):
    for tape, seed in ((recording, 1), (replaying, 2)):
        with tape():
            httpx.post(server.url, json={"prompt_cache_key": f"sdk:{typed_id(seed).hex}"})


def test_a_secret_that_was_made_in_the_run_leaves_no_note(project, server):
    with capture.record("c"):
        httpx.get(server.url, headers={"Authorization": f"Bearer key{(secret := uuid4().hex)}"})
    assert secret not in project.cassette("c").read_text()


def test_ids_from_imports_and_fixtures_under_pytest(project):
    project.write(
        "tests/test_ids.py",
        """
        import datetime, os, subprocess
        from uuid import uuid1, uuid4
        import pytest

        TEXT = f"{uuid4()} {uuid1()} {datetime.datetime.now()} {os.getpid()}"
        pytestmark = pytest.mark.fieldtape

        @pytest.fixture(scope="module")
        def job():
            subprocess.run(["sh", "-c", f"echo {(job := uuid4())} > job"])
            return str(job)

        def test_ids(job):
            assert subprocess.check_output(["echo", TEXT], text=True) == TEXT + "\\n"
            assert subprocess.check_output(["cat", "job"], text=True) == job + "\\n"
        """,
    )
    project.pytest("--fieldtape=missing")
    project.pytest()


def echo(text):
    return run("echo", text)


def new_id(_):
    return str(uuid4())


def test_an_id_may_be_made_in_one_process_and_sent_by_another(project):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for tape in (capture.record, replay.use):
            with tape("c"):
                own = new_id(0)
                assert pool.apply(echo, [own]) == own
                theirs = pool.apply(new_id, [0])
                assert echo(f"from a worker {theirs}") == f"from a worker {theirs}"


def test_the_watch_ends_in_a_program_that_opens_no_tape(project):
    project.write(
        "app.py",
        """
        import inspect, os, pickle, random
        from fieldtape import capture
        assert pickle.loads(pickle.dumps(random.choice))("a") == "a" and pickle.dumps(os.urandom)
        assert not inspect.isbuiltin(os.urandom)
        for _ in range(200_001):
            random.choice("ab")
        assert inspect.isbuiltin(os.urandom) and random.choice.__code__.co_filename == random.__file__
        """,
    )
    subprocess.run([sys.executable, "app.py"], check=True)


def test_an_id_from_before_fieldtape_was_imported(project):
    project.write(
        "app.py",
        """
        import socket, ssl, subprocess, sys, uuid
        from os import urandom
        JOB = {"id": uuid.uuid4()}
        real, socket.socket = socket.socket, lambda: None
        from fieldtape import capture, replay
        socket.socket = real
        with (capture.record if sys.argv[1:] else replay.use)("c"):
            subprocess.run(["echo", str(JOB["id"]), urandom(8).hex()])
        """,
    )
    for arguments in (["record"], []):
        subprocess.run([sys.executable, "app.py", *arguments], check=True, capture_output=True)


def test_a_miss_shows_only_what_a_person_changed(project):
    with recording():
        run("cat", input=f"job {uuid4()}\nat {now()}\nbe brief\n")
    with pytest.raises(replay.Miss) as caught, replaying():
        run("cat", input=f"job {uuid4()}\nat {now()}\nbe kind\n")
    assert re.findall(r" [-+] (\w+ \w+)", str(caught.value)) == ["be brief", "be kind"]
    assert "ignore=" not in str(caught.value)


@pytest.mark.parametrize(
    "call",
    [
        lambda url, dice: httpx.post(
            url, json={"meta": {"id": str(typed_id(dice.random()))}, "at": str(now())}
        ),
        lambda url, dice: httpx.post(
            url, json={"prompt": f"Job {dice.getrandbits(48):x} took {dice.random()} s"}
        ),
        lambda url, dice: httpx.get(f"{url}/jobs/{dice.getrandbits(40)}", params={"n": dice.getrandbits(40)}),
        lambda url, dice: run("echo", f"--name=job-{dice.getrandbits(48):x}"),
        lambda url, dice: run(
            "cat", input=f"built {dt.datetime.fromtimestamp(dice.getrandbits(27) + 10**9)}"
        ),
        lambda url, dice: run("true", env=os.environ | {"SEED": str(dice.getrandbits(40))}),
        lambda url, dice: tool(job=f"{dice.getrandbits(48):x}"),
    ],
)
def test_a_volatile_looking_miss_offers_an_ignore_that_mends_it(project, server, call):
    with recording(functions=[f"{__name__}.tool"]):
        call(server.url, Random(1))
    with pytest.raises(replay.Miss) as caught, replaying():
        call(server.url, Random(2))
    with replaying(ignore=json.loads(re.search(r"ignore=(\[.*\])", str(caught.value))[1])):
        call(server.url, Random(3))


def test_made_ids_may_be_the_keys_of_an_object(project):
    def call(last):
        return tool(rows={f"{uuid4()}": number for number in (1, 2, 3, 4, last)} | {"b": 0})

    with recording(functions=[tool]):
        call(5)
    with replaying():
        assert list(call(5)["rows"].values()) == [1, 2, 3, 4, 5, 0]
    with pytest.raises(replay.Miss), replaying():
        call(6)
