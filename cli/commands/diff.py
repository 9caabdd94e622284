"""`fieldtape diff`."""

import json
import sys

import click

from ...cassettes.errors import FieldtapeError
from ...cassettes.model import Cassette
from ...cassettes.settings import Settings, load_settings
from ...cassettes.store import names
from ...replay.drift import diff_files, rates, report
from .. import completion, options
from ..output.terminal import out, say, table

_MEANINGS = {
    "same": "nothing differs",
    "wording": "values moved, and the shape held",
    "additive": "parts were added, and nothing was lost or retyped",
    "shape": "a parser could break",
}


@click.command("diff")
@click.argument("a", shell_complete=completion.cassettes)
@click.argument("b", required=False, shell_complete=completion.cassettes)
@options.as_json
@options.folder
def command(a: str, b: str | None, as_json: bool, folder: str | None) -> None:
    """Compare two cassettes, or a typed fixture with one, by shape. B defaults to A's pending capture.

    \b
    Example:
      fieldtape diff tests/fixtures/answer.json triage

    Exits 1 if the shape differs. Two files from pytest --fieldtape-report are compared by their rates, and
    the exit is 1 if one is below its floor.
    """
    settings = load_settings(folder)
    old = _load(a, settings)
    if not b:
        pending = names.pending_of(names.locate(a, settings))
        if not pending.exists():
            raise FieldtapeError(
                f"Nothing is pending for {a}. Name a second cassette or a file to compare it with."
            )
        b = str(pending)
    new = _load(b, settings)
    before, after = (rates.read(side) if isinstance(side, bytes) else None for side in (old, new))
    if before is not None and after is not None:
        sys.exit(_print_rates(rates.compare(before, after), as_json))
    verdict, changes = diff_files.compare_sides(old, new, settings)
    if as_json:
        out(json.dumps({"verdict": verdict, "changes": [item._asdict() for item in changes]}, indent=2))
    else:
        table([(verdict, _MEANINGS[verdict])])
        for line in report.lines(changes):
            out(line)
    sys.exit(verdict == "shape")


def _print_rates(rows: list[rates.Row], as_json: bool) -> bool:
    """Print the rates side by side, and return whether any fails."""
    below = sum(row.verdict in ("below", "error") for row in rows)
    if as_json:
        listed = [
            {
                "test": row.test,
                "verdict": row.verdict,
                "before": row.before and row.before._asdict(),
                "after": row.after and row.after._asdict(),
            }
            for row in rows
        ]
        out(json.dumps({"verdict": "below" if below else "holds", "rates": listed}, indent=2))
    else:
        cells = [("RATE", "TEST", "BEFORE", "AFTER", "NEEDS")]
        for row in rows:
            needs = str(row.after.at_least) if row.after else "-"
            cells.append((row.verdict, row.test, str(row.before or "-"), str(row.after or "-"), needs))
        table(cells)
        errors = ", or could not run" if any(row.verdict == "error" for row in rows) else ""
        out(f"{below} of {len(rows)} below the floor{errors}.")
    return below > 0


def _load(name: str, settings: Settings) -> Cassette | bytes:
    side = diff_files.load_side(name, settings)
    if isinstance(side, Cassette) and side.trust in ("edited", "typed"):
        shown = settings.relative(side.path)
        say(f"{shown} is {side.trust}, and may not be what the real thing did.", label="warning")
    return side
