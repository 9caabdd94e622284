"""Each limit holds in a real child, under caps on memory and CPU time that only a blow-up would reach."""

import base64
import functools
import gzip
import json
import resource
import signal
import subprocess
import sys
import zlib
from contextlib import suppress
from pathlib import Path

import brotli
import httpx
import pytest

import web
from fieldtape import cassettes

MIB = 2**20
CODINGS = ["gzip", "deflate", "br", "zstd", "gzip, gzip"]
COMMANDS = """
import json, shlex, sys
from click.testing import CliRunner
from fieldtape.cli import main

runs = (CliRunner().invoke(main, shlex.split(line), catch_exceptions=False) for line in sys.argv[1:])
print(json.dumps([(each.exit_code, each.output[-2000:]) for each in runs]))
"""


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (400 * MIB, 400 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def assert_all_refused(project, refusals):
    """Run command lines in one capped child. Each must end with status 2, and say its text."""
    runs = json.loads(project.python("-c", COMMANDS, *refusals, preexec_fn=cap).stdout)
    for (line, text), (status, said) in zip(refusals.items(), runs, strict=True):
        assert (status, text in said) == (2, True), (line, said)


@functools.cache
def bomb(coding):
    """A gibibyte of zeros."""
    zeros = bytes(4 * MIB)
    if coding == "br":
        packer = brotli.Compressor(quality=5)
        first, later = (packer.process(zeros) + packer.flush() for _ in range(2))
        return first + later * 255
    if coding == "deflate":
        packer = zlib.compressobj()
        first, later = (packer.compress(zeros) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
        return first + later * 255
    return web.PACKERS["gzip"](bomb("gzip")) if "," in coding else web.PACKERS[coding](zeros) * 256


def test_a_bomb_in_a_response_is_refused(project, server):
    project.configure('max_stream = "1MiB"')
    for number, coding in enumerate(CODINGS):
        server.routes[f"/{number}"] = lambda to, name=coding: to.reply(bomb(name), ("Content-Encoding", name))
    assert_all_refused(project, {f"capture http c {server.url}{path}": "1 MiB" for path in server.routes})
    assert project.stored() == []


def test_a_bomb_in_a_request_is_refused(project, server):
    project.configure('max_stream = "1MiB"')
    for coding in CODINGS:
        Path(coding).write_bytes(bomb(coding))
    code = """if True:
        import sys, urllib.request
        from fieldtape import capture, cassettes
        for name in sys.argv[2:]:
            try:
                with capture.record("c"):
                    body, headers = open(name, "rb").read(), {"Content-Encoding": name}
                    urllib.request.urlopen(urllib.request.Request(sys.argv[1], body, headers)).read()
            except cassettes.FieldtapeError as error:
                print(error)
    """
    said = project.python("-c", code, server.url, *CODINGS, preexec_fn=cap).stdout
    assert (said.count("passed the limit of 1 MiB"), project.stored()) == (len(CODINGS), [])


def test_the_listener_holds_its_limits_and_unpacks_no_bomb(project):
    project.configure('max_message = "64KiB"\nmax_messages = 6')
    argv = [sys.executable, "-m", "fieldtape.cli", "capture", "inbound", "c", "--port", "0", "--no-mask"]
    with (
        subprocess.Popen(argv, stdout=-1, stderr=-1, text=True, preexec_fn=cap) as listener,
        httpx.Client(base_url=listener.stdout.readline().strip(), verify=False, timeout=100) as client,
    ):
        try:
            assert client.post("/", content=bytes(2**16 + 1)).status_code == 413
            assert client.post("/", headers={"A": "a" * 2**16}).status_code == 431
            for coding in CODINGS:
                packed = {"content": bomb(coding)[: 2**16], "headers": {"Content-Encoding": coding}}
                assert client.post("/", **packed).status_code == 413
            with suppress(httpx.TransportError):
                for _ in range(7):
                    client.post("/", content=b"a")
            assert "max_messages" in listener.communicate(timeout=100)[1]
        finally:
            listener.send_signal(signal.SIGKILL)
    assert [each.body for each in cassettes.load("c").interactions] == [b"a"] * 6


def test_the_bodies_of_another_tools_cassette_are_bounded_together(project):
    project.configure('max_file = "1MiB"')
    document = json.loads(har(gzip.compress(bytes(400_000)), "gzip"))
    document["log"]["entries"] *= 3
    with pytest.raises(cassettes.Unreadable, match="interaction 2 takes its bodies past 1 MiB"):
        cassettes.load(project.write("c.har", json.dumps(document)))


def har(body, coding):
    content = {"text": base64.b64encode(body).decode(), "encoding": "base64"}
    response = {"status": 200, "headers": [{"name": "Content-Encoding", "value": coding}], "content": content}
    return json.dumps({"log": {"entries": [{"request": {"url": "http://a.test/"}, "response": response}]}})


def test_a_file_that_would_blow_up_is_refused(project):
    project.configure('max_stream = "1MiB"')
    laughs = "a0: &a0 [a]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    stacked = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} {'[' * 99}*a{n}{']' * 99}\n" for n in range(200))
    files = {
        **{f"{n}.har": (har(bomb(name), name), "more than 1 MiB") for n, name in enumerate(CODINGS)},
        "our-aliases.yaml": (f"fieldtape: 1\n{laughs}", "has a YAML alias"),
        "aliases.yaml": (laughs, "once its YAML aliases are spelt out"),
        "stacked.yaml": (f"{stacked}? *a200\n: a", "Cannot read"),
        "our-depth.yaml": ("fieldtape: 1\na: " + "[" * MIB, "deeper than max_depth"),
        "our-steps.yaml": ("fieldtape: 1\n" + "".join(f"{'  ' * n}a:\n" for n in range(999)), "max_depth"),
        "depth.yaml": ("a: " + "[" * MIB, "Cannot read"),
        "depth.json": ("[" * MIB, "nested too deeply"),
    }
    for name, (text, _) in files.items():
        Path(name).write_text(text)
    assert_all_refused(project, {f"show ./{name}": text for name, (_, text) in files.items()})


def sparse(name, size):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with open(name, "wb") as file:
        file.truncate(size)


@pytest.mark.live
def test_each_size_holds_at_its_default(project):
    for name in ("huge.yaml", "watched/huge", "cases.jsonl"):
        sparse(name, 2**32)
    Path("many").mkdir()
    for number in range(10_001):
        Path("many", str(number)).touch()
    refusals = {
        "capture run c -- sh -c 'yes >&2'": "64 MiB",
        "show ./huge.yaml": "256 MiB",
        "capture run c --watch watched -- true": "16 MiB",
        "capture run c --watch many -- true": "10,000 files",
        "capture model c --base-url http://127.0.0.1:1 --model a --cases cases.jsonl": "64 MiB",
        "audit --baseline huge.yaml": "not a whole baseline",
    }
    assert_all_refused(project, refusals)
    assert project.stored() == []


def test_a_cassette_past_max_file_is_not_written(project):
    project.configure('max_file = "4KiB"')
    assert_all_refused(project, {"capture run c -- seq 2000": "larger than max_file"})
    assert project.stored() == []


def test_the_audit_passes_over_python_that_is_too_large_or_too_deep(project):
    sparse("test_huge.py", 2**32), sparse("huge.py", 2**32)
    project.write("test_deep.py", "def test(): " + "-" * 100_000 + "1")
    said = project.fieldtape("audit", status=1, preexec_fn=cap).stdout
    assert "larger than 4 MiB" in said and "nested too deeply" in said


@pytest.mark.live
def test_an_endless_loop_and_an_endless_line_end(project):
    project.capture("c", "true")
    code = """if True:
        import subprocess
        from fieldtape import replay
        with replay.use("c", repeat=True, max_calls=100):
            while True:
                try:
                    subprocess.run(["true"], input=b"")
                except Exception:
                    pass
    """
    assert "more than 100 calls" in project.python("-c", code, status=1, preexec_fn=cap).stderr
    with subprocess.Popen(["sh", "-c", f"head -c {500 * MIB} /dev/zero; echo; echo a"], stdout=-1) as line:
        argv = [sys.executable, "-m", "fieldtape.cli", "capture", "inbound", "d", "--lines"]
        said = subprocess.run(argv, stdin=line.stdout, capture_output=True, text=True, preexec_fn=cap).stderr
    assert "longer than max_message (8 MiB)" in said
    assert [each.body for each in cassettes.load("d").interactions] == [b"a"]


# Work that grew with the square of these would take minutes.
SLOW_TEXTS = r"""
import gzip
from fieldtape.cassettes import Event, Interaction, Source, cleaned, secrets
from fieldtape.cassettes.kinds import KINDS
from fieldtape.cassettes.model import ProcessOutcome, ProcessRequest
from fieldtape.cassettes.settings.ignore import Ignore
from fieldtape.cassettes.redaction.masking import details
from fieldtape.cassettes.protocols import jsonrpc
from fieldtape.cassettes.protocols.http import codings
from fieldtape.cassettes.secrets.places import context
from fieldtape.cassettes.shape import layout, outputs, tree

N = 200_000
assert len(list(context.in_data(b"password=1" * (N // 4)))) == 1
assert list(context.in_data(b"TOKEN=1." + b"1" * N)) == []
assert len(list(secrets.in_headers(b"cookie: a=a" + b" " * N + b"b\n" + b"hmac-" * N + b"!: a"))) == 2
assert list(secrets.in_arguments(["a", *["-p"] * N])) == []
assert list(details.by_key("\\" * 2 * N, [], is_headers=False)) == []
assert tree.Shape.of("[" + " " * 2 * N).types == {"string": 1}
assert outputs.changes([layout.of(b'{"a": 1}')], layout.of(b'{"a": 1}\n' + b"a" * N), "")
assert cleaned("a" + "\b\x1b[500@" * (N // 10)).strip() == "a"
assert codings.decoder("gzip", 9)(gzip.compress(b"") * 2 * N + gzip.compress(b"a")) == b"a"
paste = tuple(Event(0, name, b"a\n" * 10_000) for name in ("stdin", "stdout"))
typed = Interaction("process", ProcessRequest(("a",), terminal="80x24"), paste, ProcessOutcome(), 0, Source())
assert list(KINDS["process"].secrets(typed)) == []
deep = b'{"jsonrpc": ' + b"[" * 700 + b"]" * 700 + b"}"
assert jsonrpc.Message.of(deep).key(Ignore(["a+"])) == deep
"""


def test_text_that_is_made_to_be_slow_is_not(project):
    assert project.python("-c", SLOW_TEXTS, preexec_fn=cap).stderr == ""


@pytest.mark.live
def test_no_pattern_of_ours_slows_down_on_any_text():
    said = subprocess.run(
        [sys.executable, Path(__file__).with_name("slow_patterns.py")], capture_output=True, text=True
    ).stdout
    *slow, summary = said.splitlines()
    assert ("patterns" in summary, slow) == (True, [])
