"""Write fieldtape's section of pytest's terminal summary."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pytest

from ....cassettes._base.quantities import count
from ....cassettes._base.text import printable, shell_word, shorten
from ....cassettes.store.capture_commands import pytest_options

_HEADINGS = {
    "recorded": "green",
    "pruned": "green",
    "rate": "cyan",
    "same": "green",
    "wording": "green",
    "additive": "green",
    "replayed": "cyan",
    "skipped": "yellow",
    "nothing": "yellow",
    "unused": "yellow",
    "body": "yellow",
    "stale": "yellow",
    "no match": "red",
    "pending": "red",
    "shape": "red",
    "missed": "red",
    "failed": "red",
}
#: These are shown whole, however many there are.
_NEVER_CUT = ("rate", "shape", "missed", "failed")
_MAX_ROWS = 5
_ROWS_WHEN_CUT = 3
_ADVICE = re.compile(r"pytest .{,1000}?( --fieldtape-all)? --fieldtape=(missing|new|changed)$", re.MULTILINE)


def write(terminal: Any, notices: Sequence[Sequence[str]]) -> None:
    """Write each notice once, however many tests or workers gave it, the most urgent last."""
    terminal.section("fieldtape")
    recorded = {text.partition(": ")[0] for heading, text in notices if heading == "recorded"}
    for heading, colour in _HEADINGS.items():
        lines = list(dict.fromkeys(text for each, text in notices if each == heading))
        if heading != "missed":
            lines.sort()
        if heading in ("stale", "pending"):  # List a file once, even if its age changed during the run.
            lines = list({line.partition(".yaml")[0]: line for line in lines}.values())
        if heading == "pending":
            lines = [line for line in lines if not _was_replaced(line, recorded, terminal.config)]
        if len(lines) > _MAX_ROWS and heading not in _NEVER_CUT and terminal.verbosity < 1:
            lines = _cut(heading, lines)
        for line in lines:
            terminal.write(f"{heading:<9}", **{colour: True})
            terminal.write(printable(line) + "\n")


def _was_replaced(pending: str, recorded: set[str], config: pytest.Config) -> bool:
    """Whether a flaky test's rerun passed, and its recording took the place of the pending one."""
    file = pending.partition(" waits, ")[0]
    return file.replace(".pending.", ".") in recorded and not (config.rootpath / file).exists()


def _cut(heading: str, lines: list[str]) -> list[str]:
    if heading != "recorded":
        return [*lines[:_ROWS_WHEN_CUT], f"and {len(lines) - _ROWS_WHEN_CUT} more (-v lists them)"]
    files = {line.partition(": ")[0] for line in lines}
    calls = sum(int(found[1]) for line in lines if (found := re.search(r": (\d+) (?:new )?call", line)))
    folder = os.path.commonpath([os.path.dirname(file).lstrip("/") for file in files]) or "."
    return [f"{count(len(files), 'cassette')} in {folder}: {count(calls, 'call')} (-v lists them)"]


def group_misses(terminal: Any) -> list[tuple[str, str]]:
    """Leave one full report of each cause of misses. Return the notices that count them and mend them all."""
    failed: list[pytest.TestReport] = [*terminal.stats.get("failed", ()), *terminal.stats.get("error", ())]
    missed = [report for report in failed if getattr(report, "fieldtape_missed", None)]
    advice = {report.nodeid: found for report in missed if (found := _ADVICE.search(report.longreprtext))}
    by_cause: dict[str, list[pytest.TestReport]] = defaultdict(list)
    for report in missed:
        by_cause[vars(report)["fieldtape_missed"]].append(report)
    lines: list[str] = []
    for cause, (first, *others) in sorted(by_cause.items(), key=lambda pair: -len(pair[1])):
        if tests := {report.nodeid for report in others} - {first.nodeid}:
            what = shorten(cause.partition("\n")[0], 100).rstrip(".")
            lines.append(f"{len(tests) + 1} tests, such as {first.nodeid}: {what}")
        for report in others if terminal.verbosity < 1 else ():
            report.longrepr = f"Missed like {first.nodeid}."
            vars(report)["_pdbshown"] = True  # pytest counts and lists it, and gives it no section.
    if len(lines) > _MAX_ROWS and terminal.verbosity < 1:
        lines = _cut("missed", lines)
    if len(advice) > 1:
        modes = {found[2] for found in advice.values()}
        mode = "changed" if "changed" in modes else "new" if "new" in modes else "missing"
        options = pytest_options(mode, all_tests=any(found[1] for found in advice.values()))
        words = ["pytest", *map(shell_word, _selection(terminal.config, list(advice))), options]
        lines.append(f"To record all {len(advice)}: {' '.join(words)}")
    return [("missed", line) for line in lines]


def _selection(config: pytest.Config, tests: list[str]) -> Sequence[str]:
    """Return a few arguments that select these tests. Those that they select besides just replay."""
    start = config.invocation_params.dir
    files = list(
        dict.fromkeys(os.path.relpath(config.rootpath / test.partition("::")[0], start) for test in tests)
    )
    if len(files) <= _MAX_ROWS:
        return files
    return config.args if config.args_source == config.ArgsSource.ARGS else ()
