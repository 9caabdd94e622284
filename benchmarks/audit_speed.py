"""Audit cassettes of 20 KB, against the floor of a bare `yaml.CSafeLoader` loop over the same files.

Usage: audit_speed.py [CASSETTES]
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import yaml

from fieldtape import capture
from fieldtape.cassettes import clock
from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.audit.scan import audit

ROUNDS = 5
LINE = '{"id": 4711, "name": "an ordinary line of output", "state": "open"}\n'


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(cassettes: int, calls: int) -> None:
    with capture.record("original"):
        for _ in range(calls):
            text = LINE * ((20_000 // calls - 300) // (2 * (len(LINE) + 6)))
            subprocess.run(["cat"], input=text, text=True, capture_output=True, check=True)
    original = Path("tests/cassettes/original.yaml")
    files = [original.with_stem(f"copy-{number}") for number in range(cassettes)]
    for file in files:
        file.write_bytes(original.read_bytes())
    original.unlink()

    def floor() -> None:
        for file in files:
            yaml.load(file.read_bytes(), yaml.CSafeLoader)

    def ours() -> None:
        if [each.status for each in audit([], load_settings(), clock.now()).fixtures] != [
            "fresh"
        ] * cassettes:
            raise SystemExit("The audit gave a wrong result.")

    rounds = [(cpu_seconds(floor), cpu_seconds(ours)) for _ in range(ROUNDS)]
    loop, audited = map(min, zip(*rounds, strict=True))
    tracemalloc.start()
    ours()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{cassettes:,} cassettes of {files[0].stat().st_size // 1000} KB, {calls:2} calls each: "
        f"loop {loop:.2f} s, audit {audited:.2f} s, {audited / loop:.2f}x, peak {peak / 1e6:.1f} MB"
    )


if __name__ == "__main__":
    for calls in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            measure(int(sys.argv[1]) if sys.argv[1:] else 1000, calls)
