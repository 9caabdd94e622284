"""One tool's side of the comparison, run by that tool's own Python: contender.py TOOL URL

It reads a workload's name and size on each line, and answers with the CPU seconds that it took.
The tool "floor" uses no tape: its HTTP is canned, and its processes really run.
"""

import contextlib
import gc
import io
import json
import resource
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import httpx
import requests
import urllib3

WORDS = "the quick brown fox jumps over a lazy dog " * 47
ANSWER = json.dumps({"id": "answer", "text": WORDS}).encode()
HEADERS = {"Authorization": "Bearer b3nchmark-k3y-0123456789"}
#: The CPU seconds after which a replay is stopped. Some grow with the square of the calls.
PATIENCE = 30


class TooSlow(BaseException):
    pass


class Canned(requests.adapters.HTTPAdapter):
    def send(self, request, **_):
        raw = urllib3.HTTPResponse(io.BytesIO(ANSWER), status=200, preload_content=False)
        return self.build_response(request, raw)


def tape(name: str, *, record: bool):
    if TOOL == "floor":
        return contextlib.nullcontext()
    if TOOL == "fieldtape":
        from fieldtape import capture, replay

        return capture.record(name) if record else replay.use(name, unused="ignore")
    if TOOL == "subprocess-vcr":
        from subprocess_vcr import SubprocessVCR

        return SubprocessVCR(Path(f"{name}.yaml"), mode="reset" if record else "replay")
    peer = __import__({"vcrpy": "vcr"}.get(TOOL, TOOL))
    mode = "all" if record else "none"
    return peer.use_cassette(f"{name}.yaml", record_mode=mode, match_on=["method", "uri", "body"])


def new_client(library: str):
    if library == "httpx":
        canned = httpx.MockTransport(lambda _: httpx.Response(200, content=ANSWER))
        return httpx.Client(transport=canned if TOOL == "floor" else None, verify=False, trust_env=False)
    session = requests.Session()
    session.trust_env = False
    if TOOL == "floor":
        session.mount("http://", Canned())
    return session


def posts(library: str, calls: int, *, record: bool) -> None:
    with tape(f"{library}{calls}", record=record), new_client(library) as client:
        for number in range(calls):
            body = {"model": "m", "messages": [{"role": "user", "content": f"{WORDS}{number}"}]}
            if len(client.post(URL, json=body, headers=HEADERS).content) < len(WORDS):
                raise SystemExit(f"{TOOL} served a wrong answer.")


def processes(_: str, calls: int, *, record: bool) -> None:
    with tape("true", record=record):
        for number in range(calls):
            subprocess.run(["true", str(number)], capture_output=True, check=True)


def secret_posts(_: str, calls: int, *, record: bool) -> None:
    with tape(f"secret{calls}", record=record), new_client("httpx") as client:
        for number in range(calls) if record else reversed(range(calls)):
            client.post(URL, json={"api_key": "b3nchmark-k3y-0123456789", "text": f"{WORDS}{number}"})


def one_body(redaction: str, megabytes: int, *, record: bool) -> None:
    """A large JSON body with a few secrets in it. With redaction "off", it is stored as it is."""
    from fieldtape.cassettes.redaction.redactor import Redactor

    if redaction == "off":
        Redactor.interactions = lambda _, real: list(real)
    rows = [{"id": f"{n * 2654435761 % 16**8:08x}", "text": WORDS[:170]} for n in range(megabytes * 5000)]
    for number in range(10):
        rows[number * len(rows) // 10]["access_token"] = f"b3nchmark/t0ken+{number}-0123456789"
    with tape(f"body{megabytes}", record=record), new_client("httpx") as client:
        client.post(URL, json=rows, headers=HEADERS)


def convert(source: str, target: str) -> str:
    return f"{source} is now {target}"


def temporary_paths(_: str, calls: int, *, record: bool) -> None:
    """Each call names a file in a folder that all share, and a new folder of its own."""
    from fieldtape import capture, replay

    name = f"paths{calls}"
    block = capture.record(name, functions=[f"{__name__}.convert"]) if record else replay.use(name)
    with block, tempfile.TemporaryDirectory() as shared:
        for number in range(calls):
            with tempfile.TemporaryDirectory() as own:
                if convert(f"{shared}/{number}", own) != f"{shared}/{number} is now {own}":
                    raise SystemExit(f"{TOOL} served a wrong answer.")


def made_values(_: str, calls: int, *, record: bool) -> None:
    """The calls differ only in a new id and the time."""
    from fieldtape import capture, replay

    name = f"made{calls}"
    with capture.record(name, functions=[f"{__name__}.convert"]) if record else replay.use(name):
        for _number in range(calls):
            job, at = str(uuid.uuid4()), str(time.time())
            if convert(job, at) != f"{job} is now {at}":
                raise SystemExit(f"{TOOL} served a wrong answer.")


def entering(which: str, times: int, *, record: bool) -> None:
    """The "same" cassette each time, or "another", as a suite whose tests each have their own does."""
    for number in range(times if which == "another" or not record else 1):
        with tape(f"{which}{number * (which == 'another')}", record=record):
            if record:
                with new_client("httpx") as client:
                    client.post(URL, content=b"a")


def cpu() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def give_up(*_: object) -> None:
    raise TooSlow


def answer(mode: str, workload: str, variant: str, size: str) -> float | str:
    gc.collect()
    signal.setitimer(signal.ITIMER_PROF, PATIENCE * (mode == "replay"), 1)
    start = cpu()
    try:
        globals()[workload](variant, int(size), record=mode == "record")
        return cpu() - start
    except TooSlow:
        return -PATIENCE
    except Exception as error:
        return type(error).__name__
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    TOOL, URL = sys.argv[1:]
    signal.signal(signal.SIGPROF, give_up)
    for line in sys.stdin:
        print(json.dumps(answer(*line.split())), flush=True)
