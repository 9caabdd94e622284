"""`fieldtape import`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from ...capture.commands.import_foreign import AlreadyOurs, Imported, import_file
from ...capture.git_dates import GitDates
from ...cassettes._base.quantities import count
from ...cassettes.errors import FieldtapeError, Unreadable
from ...cassettes.model import UNDATED
from ...cassettes.settings import Settings, load_settings
from ...cassettes.store import names, pending_captures
from ...cassettes.store.freshness import DATED_BY
from .. import completion, options
from ..output.terminal import say


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", shell_complete=completion.files)
@options.folder
def command(paths: tuple[str, ...], folder: str | None) -> None:
    """Convert other tools' cassettes, given as files or folders. The originals stay as they are.

    An import is redacted and keeps its date. It stays "unverified", since fieldtape did not see it recorded.

    \b
    Example:
      fieldtape import tests/fixtures/vcr

    Exits 1 if an import is left pending, because its name is taken.
    """
    settings = load_settings(folder)
    history, statuses = GitDates(settings.root), [0]
    for file, name, was_named in [each for path in paths for each in _files(Path(os.path.abspath(path)))]:
        try:
            statuses.append(_report(file, import_file(file, name, settings, history), settings))
        except FieldtapeError as error:
            is_other = isinstance(error, AlreadyOurs) or (
                isinstance(error, Unreadable) and error.is_no_cassette
            )
            if was_named or not is_other:
                say(str(error), label="error")
                statuses.append(2)
    if len(statuses) == 1:
        raise FieldtapeError(f"No other tool's cassette is in {', '.join(paths)}. Check the path.")
    sys.exit(max(statuses))


def _files(path: Path) -> Iterator[tuple[Path, str, bool]]:
    """Each file with the name that it gets, and whether the user named it."""
    if path.is_dir():
        yield from (
            (file, file.relative_to(path).with_suffix("").as_posix(), False)
            for file in names.cassette_files(path)
        )
    else:
        yield path, path.stem, True


def _report(file: Path, imported: Imported | None, settings: Settings) -> int:
    if imported is None:
        say(f"{settings.relative(file)} was already imported.")
        return 0
    saved, date_source = imported
    date = min((each.captured_at for each in saved.interactions), default=UNDATED)
    facts = [
        count(len(saved.interactions), "interaction"),
        "undated" if date == UNDATED else f"recorded {date:%Y-%m-%d}",
    ]
    if basis := DATED_BY.get(date_source or ""):
        facts[-1] += f" (going by {basis})"
    if secrets := {
        name for each in saved.interactions for name in each.redacted if name.startswith("secret:")
    }:
        facts.append(f"{count(len(secrets), 'secret')} redacted")
    say(f"{settings.relative(saved.path)}: {', '.join(facts)}, from {settings.relative(file)}", label="saved")
    if saved.pending:
        say(pending_captures.pending_notice(saved, settings), label="pending")
    return int(bool(saved.pending))
