"""What `git diff` shows when a cassette is recorded again."""

import asyncio
import datetime as dt
import json
import random
import subprocess
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import openai
import pytest
import time_machine

from fieldtape import capture, cassettes, replay
from fieldtape.cassettes.model import Step
from fieldtape.cassettes.redaction.redactor import Redactor
from fieldtape.cassettes.settings import load_settings
from fieldtape.cassettes.store import writing

PROMPT = "You are a polite agent.\n" + "".join(f'Rule {n}: check the "status" first.\n' for n in range(30))
# fieldtape: claim source="the chat API's reference; a loopback server sends it" date=2026-12-30
ANSWER = json.dumps(
    {"model": "m", "choices": [{"index": 0, "message": {"role": "assistant", "content": "ok"}}]}
)


def diff(project, name, again):
    """The lines that git shows as removed or added, after `again` has recorded."""
    before = project.write("before.yaml", project.cassette(name).read_text())
    again()
    shown = subprocess.run(
        ["git", "diff", "--no-index", before, project.cassette(name)], stdout=-1, text=True
    )
    return [line for line in shown.stdout.splitlines()[4:] if line[0] in "+-"]


def record(work, *arguments):
    with capture.record("c"):
        return work(*arguments)


@pytest.fixture
def model(server):
    """A server whose answers are equal, but for their date and their chunks."""
    chance = random.Random(0)

    def answer(handler):
        cut = chance.randrange(1, len(ANSWER))
        date = ("Date", f"Mon, 01 Jun 2020 10:00:{len(server.seen) % 60:02} GMT")
        handler.start(200, date, ("Transfer-Encoding", "chunked"), ("Content-Type", "application/json"))
        for chunk in (ANSWER[:cut], ANSWER[cut:], ""):
            handler.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk.encode()))

    server.routes["/chat/completions"] = answer
    with openai.OpenAI(base_url=server.url, api_key="none", max_retries=0) as client:
        yield client


def converse(client, prompt):
    messages = [{"role": "system", "content": prompt}]
    for turn in range(8):
        messages.append({"role": "user", "content": f"question {turn}"})
        answer = client.chat.completions.create(model="m", messages=messages).choices[0].message
        messages.append({"role": "assistant", "content": answer.content})


def test_an_equal_conversation_changes_only_its_date_and_an_edit_only_its_line(project, model):
    record(converse, model, PROMPT)
    assert len(diff(project, "c", lambda: record(converse, model, PROMPT))) <= 6
    edited = PROMPT.replace("Rule 7: check", "Rule 7: confirm")
    lines = diff(project, "c", lambda: record(converse, model, edited))
    assert [line[1:].strip() for line in lines if "Rule" in line] == [
        r"Rule 7: check the \"status\" first.\n",
        r"Rule 7: confirm the \"status\" first.\n",
    ]
    assert len(lines) <= 8
    with replay.use("c", unused="fail"):
        converse(model, edited)


def use_temporary_files(prefix):
    with tempfile.TemporaryDirectory(prefix=prefix) as folder:
        for _ in range(3):
            with tempfile.NamedTemporaryFile() as file:
                words = [folder, file.name, str(uuid.uuid4())]
                assert subprocess.check_output(["echo", *words], text=True).split() == words


def test_other_random_names_are_no_change_but_another_prefix_is(project):
    record(use_temporary_files, "old")
    assert len(diff(project, "c", lambda: record(use_temporary_files, "old"))) <= 6
    with replay.use("c"):
        use_temporary_files("old")
    record(use_temporary_files, "new")
    with replay.use("c"):
        use_temporary_files("new")


# A date that the source spells out would count as typed.
FIRST_DAY = dt.datetime.fromtimestamp(1_935_835_200, dt.UTC)


def on_day(days):
    return time_machine.travel(FIRST_DAY + dt.timedelta(days), tick=False)


@pytest.mark.parametrize("answer", ["{today}", "{today}T09:00", "made on {first}"])
def test_a_date_that_an_answer_has_by_itself_is_news(project, server, answer):
    def said():
        return answer.format(today=dt.date.today(), first=FIRST_DAY.date())

    def work():
        assert httpx.get(f"{server.url}/day").text == said()
        httpx.get(f"{server.url}/reflect/{dt.date.today()}")
        assert httpx.get(f"{server.url}/day").text == said()

    server.routes["/day"] = lambda handler: handler.reply(said().encode())
    for days in (0, 70):
        with on_day(days):
            record(work)
    with on_day(70), replay.use("c"):
        work()


def test_a_time_in_a_query_is_no_change(project, server):
    def work():
        httpx.get(f"{server.url}/numbers", params={"since": str(dt.datetime.now())})

    with on_day(0):
        record(work)
    with on_day(70.1):
        assert not [line for line in diff(project, "c", lambda: record(work)) if "since" in line]
    with on_day(140), replay.use("c"):
        work()


def test_an_answer_that_repeats_a_number_of_another_length_is_no_change(project, server):
    server.routes["/echo"] = lambda handler: handler.reply(handler.path.encode())

    def ask(digits):
        httpx.get(f"{server.url}/echo?n={random.randrange(10 ** (digits - 1), 10**digits)}")

    record(ask, 9)
    assert len(diff(project, "c", lambda: record(ask, 12))) <= 6
    with replay.use("c"):
        ask(10)


def test_a_name_stays_the_same_in_all_calls_when_one_of_them_has_changed(project):
    def work(word):
        use_temporary_files("apart")
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["tool", f"echo {folder} >where"], check=True)
            assert subprocess.check_output(["tool", f"cat wher[e] # {word}"], text=True).strip() == folder

    record(work, "one")
    assert not [line for line in diff(project, "c", lambda: record(work, "two")) if "apart" in line]
    with replay.use("c"):
        work("two")


def test_a_scratch_repository_is_equal_though_its_commits_have_other_times(project):
    project.write(
        "test_git.py",
        """
        import subprocess, pytest

        @pytest.mark.fieldtape("c")
        def test(tmp_path):
            (tmp_path / "file").write_text("text")
            git = lambda *words: subprocess.check_output(["git", *words], cwd=tmp_path, text=True).strip()
            git("init", "-q")
            git("add", "file")
            git("-c", "user.name=a", "-c", "user.email=a@example.test", "commit", "-m", "first")
            head = git("rev-parse", "HEAD")
            assert git("show", "-s", "--format=%h", head) == head[:7]
            assert head in [path.read_text().strip() for path in tmp_path.glob(".git/refs/heads/*")]
            (tmp_path / "pin").write_text(f"{tmp_path} at {head}")
            git("add", "pin")
            git("-c", "user.name=a", "-c", "user.email=a@example.test", "commit", "-m", "second")
            git("clone", "-q", ".", "copy")
            git("clone", "-q", f"file://{tmp_path}", "packed")
        """,
    )
    project.pytest("--fieldtape=record")
    assert ".git/index" in project.cassette("c").read_text()
    later = {"GIT_COMMITTER_DATE": f"{int(time.time()) + 60} +0000"}
    assert len(diff(project, "c", lambda: project.pytest("--fieldtape=record", env=later))) <= 6
    project.pytest()


def test_a_pid_and_a_fixtures_ids_are_no_change_unless_only_an_answer_tells_a_test_of_them(project):
    project.write(
        "test_ids.py",
        """
        import os, random, subprocess, uuid, pytest

        pytestmark = pytest.mark.fieldtape
        run = lambda *words: subprocess.check_output(words, text=True).strip()

        @pytest.fixture(scope="module")
        def sent():
            return run("echo", str(uuid.uuid4()))

        @pytest.fixture(scope="module")
        def stored():
            run("sh", "-c", "echo " + (name := "".join(random.choices("ghijklmnop", k=12))) + " > stored")
            return name

        def test_sent(sent, tmp_path):
            (tmp_path / "lock").write_text(f"{os.getpid()} {sent}")
            for _ in range(3):
                assert run("echo", f"{sent} {os.getpid()}") == f"{sent} {os.getpid()}"
                run("cat", str(tmp_path / "lock"))

        def test_stored(stored):
            assert run("cat", "stored") == stored
        """,
    )
    project.pytest("--fieldtape=record")
    before = {path: set(path.read_text().splitlines()) for path in project.root.rglob("*sent*.yaml")}
    project.pytest("--fieldtape=record")
    assert [len(lines - set(path.read_text().splitlines())) <= 3 for path, lines in before.items()] == [
        True
    ] * 2
    project.pytest()


def test_each_call_has_its_own_new_date_and_source(project):
    record(lambda: [subprocess.run([name], check=True) for name in ("true", "true", "sync")])
    settings, calls = load_settings(), cassettes.load("c").interactions

    def store(days, commit):
        start = dt.datetime(2020, 1, 1, tzinfo=dt.UTC) + dt.timedelta(days)
        moved = [
            replace(
                call,
                captured_at=start + dt.timedelta(0, days * n),
                source=replace(call.source, commit=commit),
            )
            for n, call in enumerate(calls)
        ]
        writing.save(project.cassette("c"), moved, Step(), Redactor(settings), settings)
        loaded = cassettes.load("c").interactions
        assert [(each.captured_at, each.source) for each in loaded] == [
            (c.captured_at, c.source) for c in moved
        ]

    store(1, "a1")
    assert len(diff(project, "c", lambda: store(7, "b2"))) == 6
    store(1000, None)


def test_an_edited_cassette_lends_nothing_to_the_next(project, model):
    record(converse, model, "hi")
    project.edit("c", "01 Jun 2020", "02 Jun 2020")
    record(converse, model, "hi")
    assert "02 Jun 2020" not in project.cassette("c").read_text()


def test_calls_that_raced_are_sorted_but_equal_ones_and_later_ones_keep_their_order(project, server):
    paths = ["/wait?b", "/wait?a", "/wait?b", "/wait?c"]
    together = threading.Barrier(len(paths), timeout=30)

    def wait(handler):
        number = len(server.seen)
        together.wait()
        handler.reply(b"%d" % number)

    async def work():
        async with httpx.AsyncClient(base_url=server.url) as client:
            tasks = []
            for path in paths:
                tasks.append(asyncio.create_task(client.get(path)))
                while len(server.seen) < len(tasks):
                    await asyncio.sleep(0.001)
            await asyncio.gather(*tasks)
            await client.get("/after")

    server.routes["/wait"] = wait
    record(lambda: asyncio.run(work()))
    stored = [(call.url.removeprefix(server.url), call.body) for call in cassettes.load("c").interactions]
    assert stored[:4] == [("/wait?a", b"2"), ("/wait?b", b"1"), ("/wait?b", b"3"), ("/wait?c", b"4")]


def test_a_pool_keeps_the_earlier_order_and_a_sequence_shows_its_new_one(project, server):
    together = threading.Barrier(2, timeout=30)
    server.routes["/wait"] = lambda handler: (together.wait(), handler.reply(b"done"))

    def in_pool(numbers):
        with httpx.Client(base_url=server.url) as client, ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda number: client.get(f"/wait?{number}"), numbers))

    record(in_pool, range(6))
    assert len(diff(project, "c", lambda: record(in_pool, range(5, -1, -1)))) <= 6
    for words in ("ab", "ba"):
        record(lambda words: [subprocess.check_output(["echo", word]) for word in words], words)
        assert "".join(call.argv[1] for call in cassettes.load("c").interactions) == words


def test_one_test_of_a_shared_cassette_is_recorded_again_in_its_place(project):
    project.write(
        "test_shared.py",
        """
        import subprocess, pytest

        @pytest.mark.fieldtape("c")
        @pytest.mark.parametrize("n", range(3))
        def test(n):
            subprocess.run(["echo", str(n)], capture_output=True)
        """,
    )
    project.pytest("--fieldtape=record")
    assert len(diff(project, "c", lambda: project.pytest("--fieldtape=record", "-k", "1"))) <= 6
