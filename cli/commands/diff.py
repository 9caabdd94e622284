"""`fieldtape diff`."""

import json
import sys
from pathlib import Path

import click

from ...cassettes._base.trees import map_text
from ...cassettes.errors import FieldtapeError, Missing, Unreadable
from ...cassettes.model import Cassette
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings, load_settings
from ...cassettes.shape.changes import Change
from ...cassettes.store import names, reading
from ...replay.drift import rates, report
from ...replay.drift.comparison import Comparison, compare, compare_file
from .. import completion, options
from ..output.terminal import out, say, table

_MEANS = {
    "same": "nothing differs",
    "wording": "values moved, and the shape held",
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
    if not b and not names.pending_of(names.locate(a, settings)).exists():
        raise FieldtapeError(
            f"Nothing is pending for {a}. Name a second cassette or a file to compare it with."
        )
    new = _load(b or str(names.pending_of(names.locate(a, settings))), settings)
    before, after = (rates.read(each) if isinstance(each, bytes) else None for each in (old, new))
    if before is not None and after is not None:
        sys.exit(_side_by_side(rates.compare(before, after), as_json))
    verdict, changes = _compare(old, new, settings)
    redactor = Redactor(settings)  # a typed file has been through none
    for content in (each for each in (old, new) if isinstance(each, bytes)):
        redactor.learn_data(content)
    changes = [Change(*map_text(list(each), redactor.shown_text)) for each in changes]
    if as_json:
        out(json.dumps({"verdict": verdict, "changes": [each._asdict() for each in changes]}, indent=2))
    else:
        table([(verdict, _MEANS[verdict])])
        for line in report.lines(changes):
            out(line)
    sys.exit(verdict == "shape")


def _side_by_side(rows: list[rates.Row], as_json: bool) -> bool:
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
        cells = (
            (
                row.verdict,
                row.test,
                str(row.before or "-"),
                str(row.after or "-"),
                str(row.after.at_least if row.after else "-"),
            )
            for row in rows
        )
        table([("RATE", "TEST", "BEFORE", "AFTER", "NEEDS"), *cells])
        out(
            f"{below} of {len(rows)} below the floor"
            + ", or could not run" * any(row.verdict == "error" for row in rows)
            + "."
        )
    return bool(below)


def _load(name: str, settings: Settings) -> Cassette | bytes:
    path = names.locate_existing(name, settings)
    path = Path(name) if not path.exists() and Path(name).is_file() else path
    try:
        cassette = reading.read(path.absolute(), settings)
    except Unreadable as error:
        is_plain = (
            not isinstance(error, Missing) and path.is_file() and path.stat().st_size <= settings.max_stream
        )
        if (
            not is_plain
            or (error.precious and "permission" in error.cause)
            or reading.says_ours(content := path.read_bytes())
        ):
            raise
        return content
    if cassette.trust in ("edited", "typed"):
        say(
            f"{settings.relative(path)} is {cassette.trust}, and may not be what the real thing did.",
            label="warning",
        )
    return cassette


def _compare(old: Cassette | bytes, new: Cassette | bytes, settings: Settings) -> Comparison:
    if isinstance(old, Cassette) and isinstance(new, Cassette):
        return compare(old.interactions, new.interactions, settings, calls_count=True)
    file, cassette = (old, new) if isinstance(old, bytes) else (new, old)
    if not isinstance(cassette, Cassette) or not isinstance(file, bytes) or not cassette.interactions:
        raise FieldtapeError(
            "One of the two must be a cassette with a recording in it. `fieldtape list` shows them."
        )
    return compare_file(file, cassette.interactions, settings, file_is_first=file is old)
