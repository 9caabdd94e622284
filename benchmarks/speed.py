"""fieldtape beside a floor or a peer: interleaved, and the least CPU time of several rounds.

It prints the rows of the table in docs/speed.md. Arguments name the functions below to run.
"""

import gc
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import requests
import urllib3

from fieldtape import capture, replay

WORDS = "the quick brown fox jumps over a lazy dog " * 47
ANSWER = json.dumps({"id": "answer", "text": WORDS}).encode()
HEADERS = {"Authorization": "Bearer b3nchmark-k3y-0123456789"}
PEERS = Path(os.environ.get("FIELDTAPE_PARTS", Path.home() / ".cache/fieldtape"), "peers")
Row = tuple[str, str, float, float]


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


class Canned(requests.adapters.HTTPAdapter):
    def send(self, request, **_):
        return self.build_response(
            request, urllib3.HTTPResponse(io.BytesIO(ANSWER), status=200, preload_content=False)
        )


def cpu(work: Callable[[], object]) -> float:
    """Seconds of this process and of its children."""
    gc.collect()
    start = time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    work()
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def least(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    return [min(each) for each in zip(*([cpu(work) for work in works] for _ in range(rounds)), strict=True)]


def under(tape, work: Callable[[], object]) -> Callable[[], None]:
    def run() -> None:
        with tape:
            work()

    return run


def posts(client, calls: int) -> Callable[[], None]:
    def work() -> None:
        for number in range(calls):
            body = {"model": "m", "messages": [{"role": "user", "content": f"{WORDS}{number}"}]}
            if client.post(URL, json=body, headers=HEADERS).content != ANSWER:
                raise SystemExit("A wrong answer was served.")

    return work


def python(*arguments: str, **options) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True, **options)


def http() -> Iterator[Row]:
    real, session, canned = httpx.Client(trust_env=False), requests.Session(), requests.Session()
    session.trust_env = canned.trust_env = False
    canned.mount("http://", Canned())
    mock = httpx.MockTransport(lambda _: httpx.Response(200, content=ANSWER))
    under(capture.record("posts"), posts(real, 1000))()
    for name, ours, floor in (
        ("httpx", real, httpx.Client(transport=mock, trust_env=False)),
        ("requests", session, canned),
    ):
        times = least(posts(floor, 1000), under(replay.use("posts"), posts(ours, 1000)))
        yield f"Load and replay 1,000 body-matched 2 KB POSTs, {name}", "a canned transport", *times


def scale() -> Iterator[Row]:
    client = httpx.Client(trust_env=False)
    for name, tape, rounds in (("recorded", capture.record, 1), ("replayed", replay.use, 2)):
        few, many = least(*(under(tape(f"n{n}"), posts(client, n)) for n in (1000, 10_000)), rounds=rounds)
        yield f"One of 10,000 POSTs, {name}", "one of 1,000", few / 1000, many / 10_000


ENTER = """
import sys, time, httpx, {module} as peer
def cassette(mode): return peer.use_cassette("{module}.yaml", record_mode=mode)
with cassette("once"): httpx.post(sys.argv[1], content=b"a")
start = time.process_time()
for _ in range(300):
    with cassette("none"): pass
print((time.process_time() - start) / 300)
"""


def entering() -> Iterator[Row]:
    under(capture.record("one"), lambda: httpx.post(URL, content=b"a"))()
    once = under(replay.use("one", unused="ignore"), lambda: None)
    for peer, module in (("cassetter", "cassetter"), ("vcrpy", "vcr")):
        theirs = python("-c", ENTER.format(module=module), URL, env={**os.environ, "PYTHONPATH": str(PEERS)})
        rounds = [(float(theirs().stdout), cpu(lambda: [once() for _ in range(300)]) / 300) for _ in range(3)]
        yield "Enter and leave a cassette with one interaction", peer, *map(min, zip(*rounds, strict=True))


def processes() -> Iterator[Row]:
    def work() -> None:
        for number in range(300):
            subprocess.run(["true", str(number)], capture_output=True, check=True)

    under(capture.record("true"), work)()
    yield (
        "Load and replay 300 `subprocess.run` calls",
        "running `true`",
        *least(work, under(replay.use("true"), work)),
    )


def starting() -> Iterator[Row]:
    Path("test_plain.py").write_text(
        "import pytest\n@pytest.mark.parametrize('n', range(1000))\ndef test(n): ..."
    )
    pytest, alone = ("-m", "pytest", "-q"), {"env": {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}}
    times = least(python(*pytest, **alone), python(*pytest, "-p", "fieldtape.replay.plugin", **alone))
    yield "1,000 tests that do not use the plugin", "pytest without it", *times
    command = str(Path(sys.executable).with_name("fieldtape"))
    yield (
        "`fieldtape --help`",
        "`import click`",
        *least(python("-c", "import click"), python(command, "--help"), rounds=15),
    )


LARGE = """
import re, subprocess
from fieldtape import capture, replay
with {tape}("mb{size}"):
    subprocess.run("seq 99999999 | head -c {size}000000", shell=True, stdout=subprocess.DEVNULL)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def large() -> Iterator[Row]:
    for name, tape in (("Capture", "capture.record"), ("Replay", "replay.use")):
        results = []
        for size in (5, 50):
            start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            peak = 1024 * int(python("-c", LARGE.format(tape=tape, size=size))().stdout)
            results.append((sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start) / size)
        yield (
            f"{name} of 50 MB, for each MB (peak memory {peak / 50e6:.1f} times the output)",
            "of 5 MB",
            *results,
        )


def shown(seconds: float) -> str:
    return f"{seconds * 1e6:.0f} µs" if seconds < 0.002 else f"{seconds * 1e3:.0f} ms"


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    URL = f"http://127.0.0.1:{server.server_port}/v1/chat"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for rows in (http, scale, entering, processes, starting, large):
            for work, against, floor, ours in (
                rows() if rows.__name__ in (sys.argv[1:] or [rows.__name__]) else ()
            ):
                print(
                    f"| {work} | {against}, {shown(floor)} | {shown(ours)} | {ours / floor:.2f} |", flush=True
                )
