"""`fieldtape import`."""

import sys
from pathlib import Path

import click

from ...capture.commands.import_foreign import Imported, import_paths
from ...cassettes._base.quantities import count
from ...cassettes.errors import FieldtapeError
from ...cassettes.model import UNDATED
from ...cassettes.settings import Settings, load_settings
from ...cassettes.store.editing import pending_captures
from ...cassettes.store.freshness import DATE_SOURCE_LABELS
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
    statuses = [_report(file, result, settings) for file, result in import_paths(paths, settings)]
    if not statuses:
        raise FieldtapeError(f"No other tool's cassette is in {', '.join(paths)}. Check the path.")
    sys.exit(max(statuses))


def _report(file: Path, imported: Imported | FieldtapeError | None, settings: Settings) -> int:
    """Print the result of one import, and return its exit status."""
    if isinstance(imported, FieldtapeError):
        say(str(imported), label="error")
        return 2
    if imported is None:
        say(f"{settings.relative(file)} was already imported.")
        return 0
    saved, date_source = imported
    calls = saved.interactions
    date = min((call.captured_at for call in calls), default=UNDATED)
    summary = count(len(calls), "interaction")
    summary += ", undated" if date == UNDATED else f", recorded {date:%Y-%m-%d}"
    if basis := DATE_SOURCE_LABELS.get(date_source or ""):
        summary += f" (going by {basis})"
    if secrets := {name for call in calls for name in call.redacted if name.startswith("secret:")}:
        summary += f", {count(len(secrets), 'secret')} redacted"
    say(f"{settings.relative(saved.path)}: {summary}, from {settings.relative(file)}", label="saved")
    if saved.pending:
        say(pending_captures.pending_notice(saved, settings), label="pending")
    return 1 if saved.pending else 0
