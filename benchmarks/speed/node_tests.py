"""What a cassette of its own adds to a Node test. This is wall time, since Node waits for the engine."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import Row, least

PACKAGE = Path(__file__).resolve().parents[2] / "node"
TESTS, ALLOWED_SECONDS = 100, 0.02
SUITE = """
import { execFileSync } from "node:child_process";
import test from "node:test";
let start;
test("the first", () => { BODY; start = performance.now(); });
for (let number = 0; number < TESTS; number++) test(`number ${number}`, () => { BODY; });
test("the last", () => console.log(`took ${performance.now() - start}`));
"""


def each_test(file: str, *flags: str, mode: str = "") -> float:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, "PATH": path, "FIELDTAPE": mode}
    done = subprocess.run(["node", *flags, file], env=variables, capture_output=True, text=True, check=True)
    return float(re.findall(r"took ([\d.]+)", done.stdout)[0]) / 1000 / TESTS


def node_tests() -> Iterator[Row]:
    Path("node_modules").mkdir()
    Path("node_modules/fieldtape").symlink_to(PACKAGE)
    bodies = {"runs a command": 'execFileSync("echo", ["hello"])', "makes no call": ""}
    for number, (work, body) in enumerate(bodies.items()):
        Path(file := f"{number}.test.mjs").write_text(
            SUITE.replace("BODY", body).replace("TESTS", str(TESTS))
        )
        taped = partial(each_test, file, "--import", "fieldtape/node-test")
        taped(mode="record")
        plain, ours = least({"plain": partial(each_test, file), "taped": taped}, 5).values()
        target = (plain + ALLOWED_SECONDS) / plain
        yield Row(f"A taped Node test that {work}, by the clock", "A plain one", plain, ours, target)
