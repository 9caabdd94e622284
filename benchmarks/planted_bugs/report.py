"""Print the counts by sort of bug, each escaped bug, and the misses on unchanged code."""

import re
import textwrap
from collections import Counter, defaultdict

from mutations import SORTS
from trial import ESCAPED, FAILURE, MISS, UNCOUNTED, UNNOTICED, Trial, Verdict

COLUMNS = (UNNOTICED, UNCOUNTED, MISS, FAILURE, ESCAPED)


def print_report(trial: Trial, verdicts: list[Verdict]) -> None:
    print("| Sort | Planted |", " | ".join(column.capitalize() for column in COLUMNS), "|")
    print("|---|--:|" + "--:|" * len(COLUMNS))
    for sort in (*SORTS, "all"):
        counts = Counter(verdict.result for verdict in verdicts if sort in (verdict.bug.sort, "all"))
        if counts:
            print(f"| {sort} | {counts.total()} |", " | ".join(str(counts[key]) for key in COLUMNS), "|")

    escaped = [verdict for verdict in verdicts if verdict.result == ESCAPED]
    for verdict in escaped:
        print(f"\nEscaped ({verdict.bug.sort}). Only the live run fails {verdict.test}:")
        print(textwrap.indent(verdict.bug.diff, "    "))

    groups = defaultdict(list)
    for test, (stage, message) in trial.misses.items():
        groups[stage, _cause(message)].append(test)
    for (stage, cause), tests in sorted(groups.items(), key=lambda group: -len(group[1])):
        print(f"\n{len(tests)} red on unchanged code, in the {stage}: {cause}")
        print(textwrap.indent("\n".join(tests), "  "))
        print(textwrap.indent("\n".join(trial.misses[tests[0]][1].splitlines()[:20]), "    | "))

    caught = sum(verdict.result in (MISS, FAILURE, ESCAPED) for verdict in verdicts)
    usable, collected = len(trial.baseline.passed), len(trial.baseline.tests)
    print(f"\nTests that pass live: {usable} of {collected}. Red on unchanged code: {len(trial.misses)}.")
    print(f"Bugs that the live run catches: {caught}. Escaped the replay: {len(escaped)}.")


def _cause(message: str) -> str:
    """Return a message's first sentence, and what a miss says differs, without values."""
    sentence = re.split(r"\. |\n", message.strip())[0]
    cause = re.sub(r"""'[^']*'|"[^"]*"|\S*/\S+|\d+""", "…", sentence)[:100]
    differences = re.findall(r"(?m)^  ([a-zA-Z][\w -]*):\s+[-+]", message)
    labels = sorted({re.sub(r" \d+", "", label) for label in differences})
    return f"{cause} ({', '.join(labels)})" if labels else cause
