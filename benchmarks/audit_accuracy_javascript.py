"""Precision and recall of the scan of JavaScript and TypeScript, on a model-labelled sample of public suites.

Usage: audit_accuracy_javascript.py FOLDER [--sample PROJECT...]

FOLDER and the rule for labels are as in audit_accuracy.py, with audit_labels_javascript.tsv. An answer in a
`beforeEach` is not the test's own. A test is known by its first line.
"""

import csv
import random
import re
import sys
from collections import Counter
from pathlib import Path

from audit_accuracy import SAMPLE_SIZE, report, typed_lines

from fieldtape.replay.audit.javascript.parsing import parse
from fieldtape.replay.audit.javascript.tree import Module

TEST_FILE = re.compile(r"(?:[._](?:test|spec)|(?:^|/)(?:tests?|__tests__|_tests)/.*)\.[cm]?[jt]sx?$")
# Far wider than the scan, so that the sample holds its misses and its false alarms alike.
MAY_HAVE_A_DOUBLE = re.compile(r"(?i)mock|stub|fake|spy|nock|\.fn\(|\.reply\(|Response\b|fetch")


def tests_in(file: Path) -> dict[int, range]:
    """Return the lines of each test in a file, by its first."""
    source = file.read_bytes()
    module = Module(file, parse(source, file.suffix), source, is_test=True)
    starts = re.compile(rb"(?:it|test)(?:\.(?:serial|each|concurrent|only))?\s*[(`]")
    calls = (call for call in module.calls if starts.match(source, call.order))
    return {call.line: range(call.line, call.end + 1) for call in reversed(list(calls))}


def sample(project: Path) -> list[tuple[str, int]]:
    tests = []
    for file in sorted(project.rglob("*")):
        name = file.relative_to(project).as_posix()
        if TEST_FILE.search(name) and "node_modules" not in name and file.is_file():
            text = file.read_text(errors="replace").split("\n")
            for first, lines in sorted(tests_in(file).items()):
                if MAY_HAVE_A_DOUBLE.search("\n".join(text[first - 1 : lines.stop - 1])):
                    tests.append((name, first))
    return sorted(random.Random(0).sample(tests, min(SAMPLE_SIZE, len(tests))))


def main(folder: Path) -> None:
    with open(Path(__file__).with_name("audit_labels_javascript.tsv")) as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    total = Counter()
    for repository in dict.fromkeys(row["repository"] for row in rows):
        project = folder / repository.partition("/")[2]
        found, tally = typed_lines(project), Counter()
        for row in (row for row in rows if row["repository"] == repository):
            lines = tests_in(project / row["file"])[int(row["line"])]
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
