"""Precision and recall of the scan for typed doubles, on a model-labelled sample of public test suites.

Usage: audit_accuracy.py FOLDER [--sample]

FOLDER holds the unpacked source distributions that audit_labels.tsv names. They are read, and never run.
A label says whether a test function itself supplies an invented answer at a process, HTTP or model boundary.
`--sample` prints the rows of the sample, without labels.
"""

import ast
import csv
import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# Each suite with the size of its sample. The scan was built on the first group, and the later one checks it.
TUNED = dict.fromkeys(
    ("craft_providers-3.8.2", "notion_client-3.1.0", "openai-3.76.1", "craft_store-3.4.0", "pynetbox-7.9.0"),
    60,
)
LATER = dict.fromkeys(
    ("craft_parts-2.38.2", "python_gitlab-9.0.0", "mistralai-3.12.0", "ollama-0.6.4", "twine-7.0.0"), 40
)
# Far wider than the scan, so that the sample holds its misses and its false alarms alike.
MAY_HAVE_A_DOUBLE = re.compile(r"(?i)mock|patch|fake|stub|Response\(|respx|Process|Transport")


def sample(suite: Path) -> Iterator[tuple[str, str, int, int]]:
    tests = []
    for file in sorted(suite.glob("**/tests/**/test_*.py")):
        lines = file.read_text().splitlines()
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test"):
                first = min(each.lineno for each in (node, *node.decorator_list))
                if MAY_HAVE_A_DOUBLE.search("\n".join(lines[first - 1 : node.end_lineno])):
                    tests.append((suite.name, file.relative_to(suite).as_posix(), first, node.end_lineno))
    yield from sorted(random.Random(0).sample(tests, min((TUNED | LATER)[suite.name], len(tests))))


def typed_lines(suite: Path) -> list[tuple[str, int]]:
    command = [sys.executable, "-m", "fieldtape.cli", "audit", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=suite, capture_output=True).stdout)
    return [(each["path"], each["line"]) for each in report["findings"] if each["rule"] == "typed"]


def report(name: str, tally: Counter) -> None:
    hits, alarms, misses = tally[True, True], tally[True, False], tally[False, True]
    print(
        f"{name:24} {tally.total():4} tests  precision {hits}/{hits + alarms} = {hits / (hits + alarms):4.0%}"
        f"   recall {hits}/{hits + misses} = {hits / (hits + misses):4.0%}"
    )


def main(folder: Path, group: str, suites: dict[str, int]) -> None:
    with open(Path(__file__).with_name("audit_labels.tsv")) as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    total = Counter()
    for suite in suites:
        found, tally = typed_lines(folder / suite), Counter()
        for row in (row for row in rows if row["suite"] == suite):
            flagged = any(
                path == row["file"] and int(row["first"]) <= line <= int(row["last"]) for path, line in found
            )
            tally[flagged, row["typed"] == "yes"] += 1
            if flagged != (row["typed"] == "yes"):
                print(
                    "false alarm" if flagged else "missed",
                    f"{suite}/{row['file']}:{row['first']}",
                    file=sys.stderr,
                )
        report(suite, tally)
        total += tally
    report(group, total)


if __name__ == "__main__":
    if "--sample" in sys.argv:
        for name in TUNED | LATER:
            for row in sample(Path(sys.argv[1], name)):
                print(*row, sep="\t")
    else:
        main(Path(sys.argv[1]), "tuned on", TUNED)
        main(Path(sys.argv[1]), "later", LATER)
