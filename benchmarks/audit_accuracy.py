"""Precision and recall of the scan for typed doubles, on a model-labelled sample of public test suites.

Usage: audit_accuracy.py FOLDER [--sample python|javascript PROJECT...]

FOLDER holds a checkout of each repository in audit_labels.tsv, at its commit, under the repository's name.
They are read, and never run. `--sample` prints a sample of some of the folders in it, without labels.

A label says whether the test function itself supplies invented output or a failure in place of a process's,
an HTTP server's or a model's: at the library, at a client, or at a function that fetches such an answer and
hands it on. A bare exit code or success does not count, nor does an answer that a fixture or a `beforeEach`
supplies unasked. A test is known by its first line.
"""

import ast
import csv
import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from fieldtape.replay.audit.javascript.parsing import parse
from fieldtape.replay.audit.javascript.tree import Module

SAMPLE_SIZE = 16
TEST_FILE = {
    "python": r"(?:(?:^|/)test_[^/]*|_test)\.py$",
    "javascript": r"(?:[._](?:test|spec)|(?:^|/)(?:tests?|__tests__|_tests)/.*)\.[cm]?[jt]sx?$",
}
# Far wider than the scan, so that the sample holds its misses and its false alarms alike.
MAY_HAVE_A_DOUBLE = {
    "python": r"(?i)mock|patch|fake|stub|Response\(|responses\.|respx|Process\(|Transport",
    "javascript": r"(?i)mock|stub|fake|spy|nock|\.fn\(|\.reply\(|Response\b|fetch",
}


def tests_in(file: Path) -> dict[int, range]:
    """Return the lines of each test in a file, by its first."""
    source = file.read_bytes()
    if file.suffix == ".py":
        tree = ast.parse(source)
        owners = [tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))]
        spans = [
            (min(each.lineno for each in (node, *node.decorator_list)), node.end_lineno)
            for owner in owners
            for node in owner.body
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test")
        ]
    else:
        starts = re.compile(rb"(?:it|test)(?:\.(?:serial|each|concurrent|only))?\s*[(`]")
        calls = Module(file, parse(source, file.suffix), source, is_test=True).calls
        spans = [(call.line, call.end) for call in reversed(calls) if starts.match(source, call.order)]
    return {first: range(first, last + 1) for first, last in spans}


def sample(project: Path, language: str) -> list[tuple[str, int]]:
    tests = []
    for file in sorted(project.rglob("*")):
        name = file.relative_to(project).as_posix()
        if re.search(TEST_FILE[language], name) and "node_modules" not in name and file.is_file():
            text = file.read_text(errors="replace").split("\n")
            for first, lines in sorted(tests_in(file).items()):
                if re.search(MAY_HAVE_A_DOUBLE[language], "\n".join(text[first - 1 : lines.stop - 1])):
                    tests.append((name, first))
    return sorted(random.Random(0).sample(tests, min(SAMPLE_SIZE, len(tests))))


def count(project: Path, rows: list[dict[str, str]]) -> Counter:
    """Count a project's labelled tests, by whether the scan finds a double and whether there is one."""
    command = [sys.executable, "-m", "fieldtape.cli", "audit", "--format", "json"]
    findings = json.loads(subprocess.run(command, cwd=project, capture_output=True).stdout)["findings"]
    found = {(each["path"], each["line"]) for each in findings if each["rule"] == "typed"}
    tally = Counter()
    for row in rows:
        lines = tests_in(project / row["file"])[int(row["line"])]
        is_found, is_typed = any((row["file"], line) in found for line in lines), row["typed"] == "yes"
        tally[is_found, is_typed] += 1
        if is_found != is_typed:
            mistake = "false alarm" if is_found else "missed"
            print(mistake, f"{project.name}/{row['file']}:{lines.start}", file=sys.stderr)
    return tally


def report(name: str, tally: Counter) -> None:
    hits, alarms, misses = tally[True, True], tally[True, False], tally[False, True]
    print(
        f"{name:48} {tally.total():4} tests  precision {hits}/{hits + alarms}  recall {hits}/{hits + misses}"
    )


def main(folder: Path) -> None:
    by_repository, totals = defaultdict(list), defaultdict(Counter)
    with open(Path(__file__).with_name("audit_labels.tsv")) as file:
        for row in csv.DictReader(file, delimiter="\t"):
            by_repository[row["repository"]].append(row)
    for repository, rows in by_repository.items():
        tally = count(folder / repository.partition("/")[2], rows)
        report(repository, tally)
        totals["Python" if rows[0]["file"].endswith(".py") else "JavaScript"] += tally
    for language, tally in totals.items():
        report(language, tally)


if __name__ == "__main__":
    if sys.argv[2:3] == ["--sample"]:
        for name in sys.argv[4:]:
            for row in sample(Path(sys.argv[1], name), sys.argv[3]):
                print(name, *row, sep="\t")
    else:
        main(Path(sys.argv[1]))
