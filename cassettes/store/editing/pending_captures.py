"""Accept or reject a pending capture, or adopt one that was recorded to another file."""

import os
import shutil
from pathlib import Path

from ..._base import files
from ..._base.runtime import this_run
from ...errors import FieldtapeError
from ...format import decoding, encoding, yaml_reader
from ...model import Cassette
from ...settings import Settings
from .. import names, reading
from ..incidentals import keep_incidentals
from ..incidentals.likeness import made_names
from ..writing import Saved, has_do_not_repeat, write_document


def adopt(new: Path, old: Cassette, settings: Settings, hold: str | None) -> Saved:
    """Replace `old` with the capture at `new`, keeping its metadata. `hold` leaves it pending instead."""
    with files.locked(old.path, settings.relative(old.path)):
        cassette, document, is_current = _successor(new, old, settings)
        if not is_current and not hold:
            hold = "the cassette changed meanwhile"
        destination = names.pending_of(old.path) if hold else old.path
        write_document(destination, document, settings)
        if not hold:
            names.pending_of(old.path).unlink(missing_ok=True)
    return Saved(destination, cassette.interactions, hold)


def promote(waiting: bytes, old: Cassette, settings: Settings) -> bool:
    """Replace `old` with its pending capture, which `adopt` wrote. Return False if either has changed."""
    pending = names.pending_of(old.path)
    with files.locked(old.path, settings.relative(old.path)):
        if not pending.exists() or pending.read_bytes() != waiting:
            return False
        if reading.read(old.path, settings).digest != old.digest:
            return False
        shutil.copymode(old.path, pending)
        os.replace(pending, old.path)
    return True


def preview(new: Path, old: Cassette, settings: Settings) -> None:
    """Rewrite the capture at `new` to what `adopt` would store."""
    write_document(new, _successor(new, old, settings)[1], settings)


def _successor(new: Path, old: Cassette, settings: Settings) -> tuple[Cassette, decoding.Document, bool]:
    """Return a capture, its document with what it keeps of `old`, and whether `old` is still on disk."""
    cassette, document = reading.read_with_document(new, settings)
    reading.sealed(cassette, settings)
    current, stored = reading.read_with_document(old.path, settings)
    if current.digest == old.digest:
        document |= {key: stored[key] for key in ("max_age", "note", "do_not_repeat") if key in stored}
        if current.is_verified:
            after, before = map(decoding.stored_interactions, (document, stored))
            of_fixture = any(step.fixture for step in old.recipe)
            # Nothing here shows which of a fixture's ids its tests' answers have.
            made = (name for call in after if of_fixture for name in made_names(call))
            ids = {name.text for name in made if name.sort.decode() in this_run.IDS}
            calls = keep_incidentals(after, before, of_fixture=of_fixture, needed=ids)
            document = encoding.with_interactions(document, calls)
    return cassette, document, current.digest == old.digest


def pending_notice(saved: Saved, settings: Settings) -> str:
    """Explain why a capture is pending, and how to accept or reject it."""
    words = names.command_words(names.without_pending(saved.path), settings)
    return (
        f"{settings.relative(saved.path)} waits, because {saved.pending}. "
        f"Next: fieldtape accept {words}, or fieldtape reject {words}"
    )


def accept(path: Path, settings: Settings) -> None:
    """Replace a cassette with its pending capture, which must be sealed."""
    with files.locked(_require_pending(path, settings), settings.relative(path)):
        pending = _require_pending(path, settings)  # Again, since another process may have been first.
        cassette, document = reading.read_with_document(pending, settings)
        if not reading.sealed(cassette, settings).do_not_repeat and has_do_not_repeat(path, settings):
            write_document(pending, document | {"do_not_repeat": yaml_reader.Bare("true")}, settings)
        os.replace(pending, path)


def reject(path: Path, settings: Settings) -> None:
    """Delete a cassette's pending capture."""
    with files.locked(_require_pending(path, settings), settings.relative(path)):
        _require_pending(path, settings).unlink()


def _require_pending(path: Path, settings: Settings) -> Path:
    pending = names.pending_of(path)
    if not os.path.lexists(pending):
        shown = settings.relative(path)
        raise FieldtapeError(f"Nothing is pending for {shown}. `fieldtape list` shows what is.")
    return pending
