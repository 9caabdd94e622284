"""Write fieldtape's section of pytest's terminal summary."""

from collections.abc import Sequence
from typing import Any

from ...cassettes._base.text import printable

_HEADINGS = {
    "recorded": "green",
    "pruned": "green",
    "rate": "cyan",
    "same": "green",
    "wording": "green",
    "replayed": "cyan",
    "nothing": "yellow",
    "unused": "yellow",
    "body": "yellow",
    "stale": "yellow",
    "pending": "red",
    "shape": "red",
    "failed": "red",
}


def write(terminal: Any, notices: Sequence[Sequence[str]]) -> None:
    """Write each notice once, however many tests or workers gave it, the most urgent last."""
    terminal.section("fieldtape")
    for heading, colour in _HEADINGS.items():
        lines = sorted({text for each, text in notices if each == heading})
        if heading in ("stale", "pending"):  # List a file once, even if its age changed during the run.
            lines = list({line.partition(".yaml")[0]: line for line in lines}.values())
        for line in lines:
            terminal.write(f"{heading:<9}", **{colour: True})
            terminal.write(printable(line) + "\n")
