"""Damage real inputs at random, and feed them to each of our parsers. Only our own errors may come out.

Usage: fuzz.py [SECONDS FOR EACH PARSER] [SEED] [PARSER...]

FIELDTAPE_CORPUS may name a folder with more of other tools' cassettes.
"""

import datetime as dt
import hashlib
import json
import os
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from fieldtape import cassettes
from fieldtape.capture.kinds.function import values
from fieldtape.capture.kinds.http import wire
from fieldtape.cassettes._base import files
from fieldtape.cassettes._base.text import to_text
from fieldtape.cassettes.foreign import exporting
from fieldtape.cassettes.format import golden_set, line_reader
from fieldtape.cassettes.kinds import KINDS, mcp
from fieldtape.cassettes.model import UNDATED, Event, Interaction, Metadata, ProcessRequest, Source, Step
from fieldtape.cassettes.model.claims import Claim
from fieldtape.cassettes.protocols import framing, jsonrpc, websocket
from fieldtape.cassettes.protocols.http import codings
from fieldtape.cassettes.redaction.masking import Masker
from fieldtape.cassettes.redaction.redactor import Redactor
from fieldtape.cassettes.settings import Settings, load_settings
from fieldtape.cassettes.settings.ignore import Ignore
from fieldtape.cassettes.shape import layout, outputs
from fieldtape.cassettes.shape.distinct import Distinct
from fieldtape.cassettes.store import names
from fieldtape.cassettes.store.editing import journal
from fieldtape.replay.audit import baseline, scan
from fieldtape.replay.audit.formats import FORMATS
from fieldtape.replay.drift.comparison import compare
from fieldtape.replay.faults.fault import Fault
from fieldtape.replay.player import Player

ROOT = Path(__file__).parents[1]
NOW = dt.datetime(2030, 1, 1, tzinfo=dt.UTC)
FILES = [*ROOT.glob("tests/cassettes/**/*.yaml"), *ROOT.glob("examples/*/tests/cassettes/**/*.yaml")]
PIECES = [
    *(bytes([each]) for each in b"{}[]()\"'\\\n\r\0\xff:,-@%|=*"),
    *(b"\x1b[9", b"null", b"-1", b"1e999", b"\\ud800", "²٣".encode(), b"9" * 30, b"9" * 5000, b"[" * 2000),
]
# These take the place of a whole value, so that the text around it still parses.
VALUES = [
    *(b"null", b"true", b"-1", b"1e999", b"NaN", b"[]", b"{}", b"[[]]", b'[{"a": 1}]', b'{"a": []}', b'""'),
    *(b'"\\ud800"', b'"\\u0000"', b'"("', b'"a{99999999999}"', b'"~nobody"', b"9" * 5000, b"2026-02-03"),
    *(b"[" * 600 + b"]" * 600, b"!!binary /w==", b"&a [a]", b"*a", '"²"'.encode()),
]
VALUE = re.compile(rb'"(?:[^"\\\n]|\\.)*+"|\b\d+\b|\[[^][\n]*\]|\{[^{}\n]*\}|(?<=: )[\w/].*')


def damaged(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        if chance.random() < 0.5 and (value := VALUE.search(data, at)):
            data = data[: value.start()] + chance.choice(VALUES) + data[value.end() :]
        else:
            piece = chance.choice([*PIECES, b"", data[at : at + 30]])
            data = data[:at] + piece + data[at + chance.choice([0, 1, 9]) :]
    return data


def saved(name: str, data: bytes) -> Path:
    (path := Path(name).absolute()).write_bytes(data)
    return path


def call(kind: str, request: dict, **streams: bytes) -> Interaction:
    events = tuple(Event(0, *each) for each in streams.items())
    asked = KINDS[kind].request_type(**request)
    return Interaction(kind, asked, events, KINDS[kind].no_outcome, UNDATED, Source())


def a_cassette(data: bytes) -> None:
    # With a claim in place of its seal, a damaged one gets past the door.
    data = re.sub(rb"(?m)^seal: .*", b"claim: {source: a, date: 2020-01-01}", data)
    cassette, settings = cassettes.load(saved("c.yaml", data)), load_settings()
    Player([cassette], settings)
    compare(cassette.interactions, cassette.interactions[:1], settings, count_is_shape=True)
    for each in cassette.interactions:
        list(KINDS[each.kind].surprises(each)), each.rows, each.screen, mcp.tools_called(each)


def a_settings_file(data: bytes) -> None:
    saved("fieldtape.toml", data)
    scan.audit([], load_settings(), NOW)


def a_test_file(data: bytes) -> None:
    saved("test_a.py", data)
    ledger = scan.audit([], load_settings(), NOW)
    for module in FORMATS.values():
        import_module(f"fieldtape.replay.audit.formats.{module}").render(ledger).encode()


def a_journal(data: bytes) -> None:
    # Its lines get their checksums after the damage, or none would be read.
    lines = (b"%s %s" % (hashlib.sha256(each).hexdigest()[:16].encode(), each) for each in data.split(b"\n"))
    saved(f".c.{'0' * 16}.journal", b"\n".join(lines))
    (path := Path("c.yaml").absolute()).unlink(missing_ok=True)
    if journal.recover(path, load_settings()):
        cassettes.load(path)


def a_dialog(data: bytes) -> None:
    for each in jsonrpc.messages(data):
        each.key(Ignore(["id", "a+"])), each.is_housekeeping, each.id and each.span(["id"])
    list(jsonrpc.differences(to_text(data[: len(data) // 2]), to_text(data)))
    [each.text for each in mcp.tools_called(call("process", {"argv": ("a",)}, stdin=data, stdout=data))]


def a_stream(data: bytes) -> None:
    framing.messages(data), websocket.messages(data)
    for kind in KINDS.values():
        kind.input_key(ProcessRequest(("a",)), data, Ignore())
        kind.input_key(ProcessRequest(("a",), terminal="80x24"), data, Ignore(["id", "a+"]))


def a_model_call(data: bytes) -> None:
    url, sent, body, *_ = *data.split(b"\f"), b"", b""
    if model := call("http", {"method": "POST", "url": to_text(url)}, sent=sent, body=body).model:
        model.openai_messages()


def a_message(data: bytes) -> None:
    message, redactor = call("inbound", {}, body=data), Redactor(Settings(ROOT, ROOT))
    Distinct().news(Masker(["id", "content"], b"key").message(redactor.interactions([message])[0]))


def an_output(data: bytes) -> None:
    outputs.changes([layout.of(data[: len(data) // 2])], layout.of(data), "stdout")


def a_request(data: bytes) -> None:
    with suppress(wire.NotHttp):
        (reader := wire.RequestReader("http://a")).feed(data), reader.body_size


def a_compressed_body(data: bytes) -> None:
    for coding in ("gzip", "deflate", "br", "zstd"):
        with suppress(codings.Undecodable):
            codings.decoder(coding, 2**20)(data)


def a_value(data: bytes) -> None:
    with suppress(values.Unstorable):
        values.read(framing.json_value(data))


def a_claim(data: bytes) -> None:
    if claim := Claim.in_comment(to_text(data)):
        claim.fault(NOW)


def parsers() -> dict:
    """Each parser, with whole inputs for it."""
    sys.path.insert(0, str(ROOT / "tests/support"))
    from web import PACKERS

    def small(paths):
        return [data for path in sorted(paths) if path.is_file() and len(data := path.read_bytes()) < 20_000]

    loaded = [cassettes.load(file) for file in sorted(FILES) if file.stat().st_size < 20_000]
    every = [each for cassette in loaded for each in cassette.interactions]
    streams = [data for each in every for name in KINDS[each.kind].streams if (data := each.stream(name))]
    models = [b"\f".join((each.url.encode(), each.sent, each.body)) for each in every if each.model]
    foreign = [
        exporting.export(cassette, name)[0].encode()
        for cassette in loaded
        for name, form in exporting.FORMATS.items()
        if name != "asciicast" and cassette.interactions[0].kind == form.HOLDS
    ]
    foreign += small(Path(corpus).rglob("*.*")) if (corpus := os.environ.get("FIELDTAPE_CORPUS")) else []
    tests = small([*ROOT.glob("examples/*/tests/*.py"), *ROOT.glob("tests/replay/audit/*.py")])
    tests += re.findall(rb"(?s)```python\n(.*?)```", (ROOT / "docs/guides/audit.md").read_bytes())
    defaults = re.findall(rb"(?m)^\| `(\w+)` \| `(.*?)`", (ROOT / "docs/reference/settings.md").read_bytes())
    settings = [b"%s = %s\n" % (key, value.replace(b"[]", b'["a.*"]')) for key, value in defaults]
    with files.locked(path := Path("c.yaml").absolute(), ""):
        writer = journal.Journal(path, load_settings(), Step(capture="inbound"), Metadata(note="a"), add=True)
    writer.append(next(each for each in every if each.kind == "inbound")), writer.close_after_fork()
    entries = re.sub(rb"(?m)^\w+ ", b"", names.journals_of(path)[0].read_bytes())
    findings = json.dumps({"version": 1, "findings": [{"path": "a.py", "rule": "typed", "id": "0f"}]})
    head = b"POST /a?b=1 HTTP/1.1\r\nHost: a\r\n"
    requests = [b"Content-Length: 1\r\n\r\na", b"Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n"]
    value = values.write([{1: (b"a", NOW)}, {0.5}, OSError(2, "a"), Path("a"), Claim("a", "b")], "")
    return {
        "cassette": (a_cassette, small(FILES)),
        "shortcut": (lambda data: line_reader.read(data, 32), small(FILES)),
        "foreign": (a_cassette, foreign),
        "settings": (a_settings_file, settings),
        "baseline": (lambda data: baseline.read(saved("baseline", data)), [findings.encode()]),
        "claim": (a_claim, [b'# fieldtape: claim source="gh 2.4" date=2020-01-02T03:04+05:00']),
        "python": (a_test_file, tests),
        "journal": (a_journal, [entries]),
        "json-rpc": (a_dialog, [each for each in streams if b"jsonrpc" in each]),
        "stream": (a_stream, streams),
        "model": (a_model_call, models),
        "message": (a_message, streams),
        "shape": (an_output, streams),
        "screen": (cassettes.cleaned, [each for each in streams if b"\r" in each]),
        "request": (a_request, [head + each for each in requests]),
        "coding": (a_compressed_body, [pack(streams[0] * 9) for pack in PACKERS.values()]),
        "value": (a_value, [json.dumps(value).encode()]),
        "fault": (lambda data: Fault.parse(to_text(data)), [b"status=500,on=*/chat/*,times=1", b"cut=9"]),
        "cases": (
            lambda data: [each.line for each in golden_set.read_cases(saved("cases", data))],
            [b'{"id": 1, "prompt": "a"}\n{"messages": [{"role": "user"}], "request": {}, "expected": 2}\n'],
        ),
    }


def main(seconds: float = 30, seed: int = 0, *chosen: str) -> int:
    faults: dict[str, bytes] = {}
    warnings.simplefilter("ignore")
    for name, (parser, samples) in parsers().items():
        if chosen and name not in chosen:
            continue
        for left in Path().iterdir():
            left.unlink()
        chance, deadline, tries = random.Random(int(seed)), time.monotonic() + float(seconds), 0
        while not tries or time.monotonic() < deadline:
            tries, data = tries + 1, damaged(chance.choice(samples), chance)
            try:
                with suppress(cassettes.FieldtapeError):
                    parser(data)
            except Exception as error:
                ours = [each for each in traceback.extract_tb(error.__traceback__) if str(ROOT) in each[0]]
                fault = f"{name}: {type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}"
                faults[fault] = min(faults.get(fault, data), data, key=len)
        print(f"{name}: {tries:,} inputs", flush=True)
    for fault, data in sorted(faults.items()):
        print(f"{fault}\n  {data[:200]!r}")
    print(f"{len(faults)} errors that are not ours came out.")
    return bool(faults)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(main(*sys.argv[1:]))
