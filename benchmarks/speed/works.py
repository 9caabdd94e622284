"""What is measured. Each function runs in an empty project, and gives its rows of the table."""

import base64
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml
from node_tests import node_tests
from timing import RIVALS, Contender, Figure, Row, least, run

PYTHON, FIELDTAPE = sys.executable, Path(sys.executable).with_name("fieldtape")
ANSWER = b'{"id": "answer", "text": "%s"}' % (b"the quick brown fox jumps over a lazy dog " * 47)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(ANSWER)))
        self.end_headers()
        self.wfile.write(ANSWER)

    def log_message(self, *_: object) -> None:
        pass


@cache
def url() -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1/chat"


def race(tools: list[str], *order: object, rounds: int = 9) -> dict[str, Figure]:
    """Each tool records a workload from the real thing, and then they replay it in turns."""
    with ExitStack() as stack:
        contenders = {tool: stack.enter_context(Contender(tool, url())) for tool in tools}
        for tool, contender in contenders.items():
            if isinstance(error := contender("record", *order), str):
                raise SystemExit(f"{tool} could not record {order}: {error}")
        return least({tool: partial(each, "replay", *order) for tool, each in contenders.items()}, rounds)


def seconds(*argv: object, **options):
    return lambda: run(*argv, **options)[0]


def http() -> Iterator[Row]:
    for library in ("httpx", "requests"):
        times = race(["floor", "fieldtape", "cassetter", "vcrpy"], "posts", library, 1000)
        work = f"Load and replay 1,000 POSTs, {library}"
        yield Row(work, "A canned transport", times.pop("floor"), times.pop("fieldtape"), 2.5, times)


def node_http() -> Iterator[Row]:
    variables = {**os.environ, "PATH": f"{FIELDTAPE.parent}{os.pathsep}{os.environ['PATH']}"}
    script = Path(__file__).with_name("node_http.cjs")
    live, ours, nock = (
        float(subprocess.check_output(["node", script, tool, url()], env=variables))
        for tool in ("live", "fieldtape", "nock")
    )
    work = "Load and replay 300 POSTs, Node's fetch, in wall time"
    yield Row(work, "A loopback server", live, ours, None, {"nock": nock})


def processes() -> Iterator[Row]:
    times = race(["floor", "fieldtape", "subprocess-vcr"], "processes", "true", 300)
    work = "Load and replay 300 `subprocess.run` calls"
    yield Row(work, "Running `true`", times.pop("floor"), times.pop("fieldtape"), 1 / 6, times)


def entering() -> Iterator[Row]:
    for which, words in (("same", "the same one"), ("another", "another each time")):
        times = race(["fieldtape", "cassetter", "vcrpy"], "entering", which, 300)
        ours, cassetter, vcrpy = (each / 300 for each in times.values())
        yield Row(f"Enter and leave a cassette, {words}", "cassetter", cassetter, ours, 2, {"vcrpy": vcrpy})


def plugin() -> Iterator[Row]:
    Path("test_plain.py").write_text(
        "import pytest\n@pytest.mark.parametrize('n', range(1000))\ndef test(n): ..."
    )
    alone = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    runs = {
        "floor": [PYTHON],
        "fieldtape": [PYTHON, "fieldtape.replay.plugin"],
        "their floor": [RIVALS],
        "cassetter": [RIVALS, "cassetter.pytest_plugin"],
        "pytest-recording": [RIVALS, "pytest_recording.plugin"],
        "subprocess-vcr": [RIVALS, "subprocess_vcr.pytest_plugin"],
    }
    works = {
        name: seconds(python, "-m", "pytest", "-q", *(f"-p{each}" for each in plugins), env=alone)
        for name, (python, *plugins) in runs.items()
    }
    times = least(works, 7)
    floor, ours, theirs = times.pop("floor"), times.pop("fieldtape"), times.pop("their floor")
    peers = {name: each / theirs * floor for name, each in times.items()}
    yield Row("1,000 tests that do not use the plugin", "pytest without it", floor, ours, 1.05, peers)


def git() -> Iterator[Row]:
    shutil.copy(Path(__file__).with_name("git_suite.py"), "test_git.py")
    alone = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def pytest(*more: str, answers: str = "") -> float:
        with tempfile.TemporaryDirectory() as folder:  # No run pays for removing the files.
            argv = [PYTHON, "-m", "pytest", "-q", f"--basetemp={folder}/runs", *more]
            return run(*argv, env={**alone, "ANSWERS": answers})[0]

    replay = partial(pytest, "-pfieldtape.replay.plugin", "--fieldtape-all")
    pytest(answers="save")
    replay("--fieldtape=missing")
    times = least({"live": pytest, "canned": partial(pytest, answers="use"), "replay": replay}, 5)
    work = "Replay 100 tests that run git 800 times in `tmp_path`"
    yield Row(work, "Running git", times["live"], times["replay"], None)
    yield Row("The same replay", "Canned answers and no files", times["canned"], times["replay"], 1 / 0.9)


def scale() -> Iterator[Row]:
    # Each size has its own process, or the small one would pay for the large one's heap.
    with Contender("fieldtape", url()) as few, Contender("fieldtape", url()) as many:
        for mode, rounds in (("record", 1), ("replay", 5)):
            works = {
                "few": lambda mode=mode: sum(few(mode, "posts", "httpx", 1000) for _ in range(3)) / 3000,
                "many": lambda mode=mode: many(mode, "posts", "httpx", 10_000) / 10_000,
            }
            yield Row(
                f"{mode.title()} one of 10,000 POSTs", "One of 1,000", *least(works, rounds).values(), 1.3
            )


SHARING = """
import subprocess, pytest
@pytest.mark.fieldtape("shared{0}")
@pytest.mark.parametrize("n", range({0}))
def test(n): subprocess.run(["echo", str(n)], capture_output=True)
"""


def sharing() -> Iterator[Row]:
    for tests in (100, 1000):
        Path(f"test_{tests}.py").write_text(SHARING.format(tests))
    for verb, mode in (("Record", "missing"), ("Replay", "replay")):
        few, many = (
            run(PYTHON, "-m", "pytest", "-q", f"test_{tests}.py", f"--fieldtape={mode}")[0] / tests
            for tests in (100, 1000)
        )
        yield Row(f"{verb} one of 1,000 tests that share a cassette", "One of 100", few, many, 1.3)


def at_two_sizes(workload: str, words: str) -> Iterator[Row]:
    with Contender("fieldtape", url()) as few, Contender("fieldtape", url()) as many:
        for mode, rounds in (("record", 1), ("replay", 3)):
            works = {
                "few": lambda mode=mode: few(mode, workload, "-", 500) / 500,
                "many": lambda mode=mode: many(mode, workload, "-", 5000) / 5000,
            }
            yield Row(
                f"{mode.title()} one of 5,000 {words}", "One of 500", *least(works, rounds).values(), 1.3
            )


def secrets() -> Iterator[Row]:
    yield from at_two_sizes("secret_posts", "POSTs whose body holds a secret")


def redaction() -> Iterator[Row]:
    with Contender("fieldtape", url()) as plain, Contender("fieldtape", url()) as ours:
        works = {
            "plain": lambda: plain("record", "one_body", "off", 10),
            "large": lambda: ours("record", "one_body", "on", 10),
            "small": lambda: ours("record", "one_body", "on", 1),
        }
        floor, large, small = least(works, 3).values()
    yield Row("Record 10 MB of JSON with 10 secrets", "The same without redaction", floor, large, None)
    yield Row("Each MB of that", "Of 1 MB", small, large / 10, 1.3)


def temporary_paths() -> Iterator[Row]:
    yield from at_two_sizes("temporary_paths", "function calls with temporary paths")


def made_values() -> Iterator[Row]:
    yield from at_two_sizes("made_values", "function calls with a new id and the time")


def starting() -> Iterator[Row]:
    works = {"floor": seconds(PYTHON, "-c", "import click"), "ours": seconds(FIELDTAPE, "--help")}
    yield Row("`fieldtape --help`", "`import click`", *least(works, 15).values(), 1.5)

    run(FIELDTAPE, "capture", "run", "u", "uname")
    loops = {
        name: seconds(
            FIELDTAPE,
            "replay",
            "run",
            "u",
            "--repeat",
            "--",
            "sh",
            "-c",
            f"uname; for n in $(seq 100); do {command}; done",
        )
        for name, command in (
            ("none", ":"),
            ("floor", f"{os.path.realpath(PYTHON)} -IS -c pass"),
            ("ours", "uname"),
        )
    }
    none, *times = least(loops, 5).values()
    yield Row(
        "A replayed call through a shim", "`python -IS -c pass`", *((each - none) / 100 for each in times), 2
    )


LOOP = """
import glob, yaml
for file in glob.glob("tests/cassettes/*.yaml"):
    yaml.load(open(file, "rb"), yaml.CSafeLoader)
"""


BUSY = "import time\nwhile time.process_time() < 0.1: pass"
REFRESHED = """
import subprocess, pytest
@pytest.mark.parametrize("n", [pytest.param(n, marks=pytest.mark.fieldtape(str(n))) for n in range(200)])
def test(n): assert subprocess.check_output(["./app"])
"""


def refresh() -> Iterator[Row]:
    Path("test_app.py").write_text(REFRESHED)
    Path("app").write_text('#!/bin/sh\n. ./work\necho "job $$ is running"\n')
    Path("app").chmod(0o755)
    calls = "for n in $(seq 200); do ./app; done"
    for words, work in (("at once", ""), ("after 0.1 s of work", f"{PYTHON} -c '{BUSY}'\n")):
        Path("work").write_text(work)
        shutil.rmtree("tests", ignore_errors=True)
        run(FIELDTAPE, "capture", "run", "0", "--", "./app")
        for number in range(1, 200):
            shutil.copy("tests/cassettes/0.yaml", f"tests/cassettes/{number}.yaml")
        floor = run("sh", "-c", f"{calls}; {PYTHON} -m pytest -q")[0]
        title = f"Refresh 200 cassettes of a command that answers {words}"
        yield Row(title, "The calls and their tests", floor, run(FIELDTAPE, "refresh", "-y")[0], 1.2)


def audit() -> Iterator[Row]:
    line = '{"id": 4711, "name": "an ordinary line of output", "state": "open"}'
    run(FIELDTAPE, "capture", "run", "0", "--", "sh", "-c", f"yes '{line}' | head -n 30")
    peaks = []
    for have, want in ((1, 1000), (1000, 10_000)):
        for number in range(have, want):
            shutil.copy("tests/cassettes/0.yaml", f"tests/cassettes/{number}.yaml")
        peaks.append(run(FIELDTAPE, "audit")[1])
    times = least({"floor": seconds(PYTHON, "-c", LOOP), "ours": seconds(FIELDTAPE, "audit")}, 3)
    yield Row("Audit 10,000 cassettes of 3 KB", "A `yaml.CSafeLoader` loop", *times.values(), 1)
    yield Row("Its peak memory", "For 1,000", *peaks, None, unit="memory")


def foreign() -> Iterator[Row]:
    """Calls to a model as vcrpy stores them: mostly short, some streamed, and a few with a picture."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(3000)]

    def exchange(number: int) -> dict[str, object]:
        picture = (
            base64.b64encode(b"\x89PNG" + chance.randbytes(300_000)).decode() if number % 20 == 0 else ""
        )
        question = {"role": "user", "content": " ".join(chance.choices(words, k=200)), "image": picture}
        pieces = chance.choices(words, k=100)
        choice = {"message": {"content": " ".join(pieces)}}
        answer = json.dumps({"object": "chat.completion", "model": "m-1", "choices": [choice]})
        if number % 5 == 1:
            chunks = (
                {"object": "chat.completion.chunk", "choices": [{"delta": {"content": p}}]} for p in pieces
            )
            answer = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        headers = {f"x-header-{n}": [chance.randbytes(8).hex() if n < 3 else "usual"] for n in range(12)}
        request = {"method": "POST", "uri": "https://api.example.com/v1/chat/completions", "headers": headers}
        response = {"status": {"code": 200, "message": "OK"}, "headers": json.loads(json.dumps(headers))}
        return {
            "request": {**request, "body": json.dumps({"model": "m", "messages": [question]})},
            "response": {**response, "body": {"string": answer}},
        }

    os.makedirs("tests/cassettes")
    for number in range(1400):
        document = {"interactions": [exchange(number), exchange(number + 1)], "version": 1}
        Path(f"tests/cassettes/{number}.yaml").write_text(yaml.dump(document, Dumper=yaml.CSafeDumper))
    ours = seconds(FIELDTAPE, "audit", "--fail-on", "none")
    times = least({"floor": seconds(PYTHON, "-c", LOOP), "ours": ours}, 3)
    yield Row("Audit 1,400 of vcrpy's cassettes", "A `yaml.CSafeLoader` loop", *times.values(), 3)


REPLAY = """
import subprocess, sys
from fieldtape import replay
with replay.use(sys.argv[1]):
    assert len(subprocess.run(["cat", sys.argv[1]], capture_output=True).stdout) == int(sys.argv[2])
"""


def large() -> Iterator[Row]:
    chance = random.Random(0)
    makers = {
        "text": lambda: "".join(f"{chance.random()} ✓ passed\n" for _ in range(4000)).encode()[:100_000],
        "binary": lambda: chance.randbytes(100_000),
    }
    for sort, make in makers.items():
        figures = []
        for megabytes in (5, 50):
            with open(name := f"{sort}{megabytes}", "wb") as file:
                file.writelines(make() for _ in range(megabytes * 10))
            both = (
                run(FIELDTAPE, "capture", "run", name, "cat", name),
                run(PYTHON, "-c", REPLAY, name, megabytes * 10**6),
            )
            figures.append((sum(time for time, _ in both) / megabytes, max(peak for _, peak in both)))
        (few, _), (many, peak) = figures
        yield Row(f"Capture and replay 50 MB of {sort}, each MB", "Of 5 MB", few, many, 1.3)
        yield Row("Its peak memory", "The output", 50e6, peak, 5, unit="memory")


EVERY = (
    http,
    node_http,
    processes,
    entering,
    plugin,
    git,
    node_tests,
    scale,
    secrets,
    redaction,
    temporary_paths,
    made_values,
    sharing,
    starting,
    refresh,
    audit,
    foreign,
    large,
)
