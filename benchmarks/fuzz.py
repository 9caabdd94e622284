"""Damage real inputs at random, and feed them to each of our parsers. Only our own errors may come out.

Usage: fuzz.py [SECONDS FOR EACH PARSER] [SEED]
"""

import datetime as dt
import os
import random
import re
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from fieldtape import cassettes
from fieldtape.cassettes import cases
from fieldtape.cassettes.masking import Masker
from fieldtape.cassettes.model import UNDATED, Event, Interaction, Source
from fieldtape.cassettes.protocols import KINDS, mcp
from fieldtape.cassettes.settings import load_settings
from fieldtape.cassettes.shape import layout, outputs
from fieldtape.cassettes.shape.distinct import Distinct
from fieldtape.replay.drift.comparison import compare
from fieldtape.replay.player import Player

ROOT = Path(__file__).parents[1]
FILES = [*ROOT.glob("tests/cassettes/**/*.yaml"), *ROOT.glob("examples/*/tests/cassettes/**/*.yaml")]
PIECES = [
    *(bytes([each]) for each in b'{}[]"\\\n\r\0\xff:,-@%|'),
    b"\x1b[9",
    b"null",
    b"-1",
    b"1e999",
    b"\\ud800",
    b"9" * 30,
]


def damaged(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        data = (
            data[:at]
            + chance.choice([*PIECES, b"", data[at : at + 30]])
            + data[at + chance.choice([0, 1, 9]) :]
        )
    return data


def a_cassette(data: bytes) -> None:
    # With a claim in place of its seal, a damaged one gets past the door.
    claim = f"claim: {{source: a, date: {dt.datetime.now(dt.UTC):%F}}}".encode()
    Path("c.yaml").write_bytes(re.sub(rb"(?m)^seal: .*", claim, data))
    cassette, settings = cassettes.load(Path("c.yaml")), load_settings()
    Player([cassette], settings)
    compare(cassette.interactions, cassette.interactions[:1], settings, calls_count=True)
    for each in cassette.interactions:
        list(KINDS[each.kind].surprises(each)), each.rows, each.screen, mcp.tools_called(each)


def a_message(data: bytes) -> None:
    message = Interaction("inbound", {}, (Event(0, "body", data),), {}, UNDATED, Source())
    Distinct().news(Masker(["id", "content"], b"key").message(message))


def an_output(data: bytes) -> None:
    outputs.changes([layout.of(data[: len(data) // 2])], layout.of(data), "stdout")


def a_golden_set(data: bytes) -> None:
    Path("cases").write_bytes(data)
    cases.read_cases(Path("cases"))


def main(seconds: float, seed: int) -> int:
    every = [each for file in FILES for each in cassettes.load(file).interactions]
    streams = [data for each in every for name in KINDS[each.kind].streams if (data := each.stream(name))]
    samples = {a_cassette: [data for file in FILES if len(data := file.read_bytes()) < 20_000]}
    faults: set[str] = set()
    for parser in (a_cassette, a_message, an_output, cassettes.cleaned, a_golden_set):
        chance, deadline, tries = random.Random(seed), time.monotonic() + seconds, 0
        while time.monotonic() < deadline:
            tries += 1
            try:
                with suppress(cassettes.FieldtapeError):
                    parser(damaged(chance.choice(samples.get(parser, streams)), chance))
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                faults.add(f"{parser.__name__}: {type(error).__name__} at {place.filename}:{place.lineno}")
        print(f"{parser.__name__}: {tries:,} inputs")
    print("\n".join(sorted(faults)) or "Only our own errors came out.")
    return bool(faults)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 60, int(sys.argv[2]) if sys.argv[2:] else 0))
