"""Precision and recall of the scan for typed doubles, on a model-labelled sample of public test suites.

Usage: audit_accuracy.py FOLDER [--sample PROJECT...]

FOLDER holds a checkout of each repository in audit_labels.tsv, at its commit, under the repository's name.
They are read, and never run. `--sample` prints a sample of some of the folders in it, without labels.

A label says whether the test function itself supplies invented output or a failure in place of a process's,
an HTTP server's or a model's: at the library, at a client, or at a function that fetches such an answer and
hands it on. A bare exit code or success does not count, nor does an answer that a fixture supplies unasked.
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

SAMPLE_SIZE = 16
# Far wider than the scan, so that the sample holds its misses and its false alarms alike.
MAY_HAVE_A_DOUBLE = re.compile(r"(?i)mock|patch|fake|stub|Response\(|responses\.|respx|Process\(|Transport")


def tests_in(file: Path) -> Iterator[tuple[str, range]]:
    """Yield the name and the lines of each test in a file."""
    tree = ast.parse(file.read_bytes())
    owners = [("", tree), *((f"{node.name}::", node) for node in tree.body if isinstance(node, ast.ClassDef))]
    for prefix, owner in owners:
        for node in owner.body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test"):
                first = min(each.lineno for each in (node, *node.decorator_list))
                yield prefix + node.name, range(first, node.end_lineno + 1)


def sample(project: Path) -> list[tuple[str, str]]:
    tests = []
    for file in sorted({*project.rglob("test_*.py"), *project.rglob("*_test.py")}):
        text = file.read_text().split("\n")
        for name, lines in tests_in(file):
            if MAY_HAVE_A_DOUBLE.search("\n".join(text[lines.start - 1 : lines.stop - 1])):
                tests.append((file.relative_to(project).as_posix(), name))
    return sorted(random.Random(0).sample(tests, min(SAMPLE_SIZE, len(tests))))


def typed_lines(project: Path) -> list[tuple[str, int]]:
    command = [sys.executable, "-m", "fieldtape.cli", "audit", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=project, capture_output=True).stdout)
    return [(each["path"], each["line"]) for each in report["findings"] if each["rule"] == "typed"]


def report(name: str, tally: Counter) -> None:
    hits, alarms, misses = tally[True, True], tally[True, False], tally[False, True]
    print(
        f"{name:48} {tally.total():4} tests  precision {hits}/{hits + alarms}  recall {hits}/{hits + misses}"
    )


def main(folder: Path) -> None:
    with open(Path(__file__).with_name("audit_labels.tsv")) as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    total = Counter()
    for repository in dict.fromkeys(row["repository"] for row in rows):
        project = folder / repository.partition("/")[2]
        found, tally = typed_lines(project), Counter()
        for row in (row for row in rows if row["repository"] == repository):
            lines = dict(tests_in(project / row["file"]))[row["test"]]
            is_found = any(path == row["file"] and line in lines for path, line in found)
            tally[is_found, row["typed"] == "yes"] += 1
            if is_found != (row["typed"] == "yes"):
                mistake = "false alarm" if is_found else "missed"
                print(mistake, f"{project.name}/{row['file']}:{lines.start}", file=sys.stderr)
        report(repository, tally)
        total += tally
    report("all", total)


if __name__ == "__main__":
    if sys.argv[2:3] == ["--sample"]:
        for name in sys.argv[3:]:
            for row in sample(Path(sys.argv[1], name)):
                print(name, *row, sep="\t")
    else:
        main(Path(sys.argv[1]))
