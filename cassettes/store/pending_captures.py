"""A finished capture on its way into a cassette's place: adopted, accepted or rejected."""

import os
from pathlib import Path

from .._base import files
from ..errors import FieldtapeError
from ..format import encoding, yaml_reader
from ..format.seal import seal_of
from ..model import Cassette
from ..settings import Settings
from . import names, reading
from .writing import Saved, is_not_to_be_repeated, put


def adopt(new: Path, old: Cassette, settings: Settings, hold: str | None) -> Saved:
    """Let a capture that was made elsewhere replace a cassette, or wait beside it.

    It keeps the note and marks.
    """
    shown = settings.relative(old.path)
    with files.locked(old.path, shown):
        cassette, document = reading.read_with_document(new, settings)
        reading.sealed(cassette, settings)
        current, stored = reading.read_with_document(old.path, settings)
        hold = hold or (None if current.digest == old.digest else "the cassette changed meanwhile")
        kept = {key: stored[key] for key in ("max_age", "note", "do_not_repeat") if key in stored}
        document = encoding.in_order(document | (kept if current.digest == old.digest else {}))
        document["seal"] = seal_of(document)
        destination = names.pending_of(old.path) if hold else old.path
        put(destination, document, settings)
        if not hold:
            names.pending_of(old.path).unlink(missing_ok=True)
    return Saved(destination, cassette.interactions, hold)


def pending_notice(saved: Saved, settings: Settings) -> str:
    """Why a capture is pending, and how to settle it."""
    words = names.command_words(names.without_pending(saved.path), settings)
    return (
        f"{settings.relative(saved.path)} waits, because {saved.pending}. "
        f"Next: fieldtape accept {words}, or fieldtape reject {words}"
    )


def accept(path: Path, settings: Settings) -> None:
    """Let the pending capture of `path` replace it. An edited or typed one is refused."""
    with files.locked(_pending(path, settings), settings.relative(path)):
        pending = _pending(path, settings)
        cassette, document = reading.read_with_document(pending, settings)
        if not reading.sealed(cassette, settings).do_not_repeat and is_not_to_be_repeated(path, settings):
            document = encoding.in_order(document | {"do_not_repeat": yaml_reader.Bare("true")})
            document.pop("signatures", None)
            put(pending, document | {"seal": seal_of(document)}, settings)
        os.replace(pending, path)


def reject(path: Path, settings: Settings) -> None:
    """Drop the pending capture of `path`."""
    with files.locked(_pending(path, settings), settings.relative(path)):
        _pending(path, settings).unlink()


def _pending(path: Path, settings: Settings) -> Path:
    pending = names.pending_of(path)
    if not os.path.lexists(pending):
        shown = settings.relative(path)
        raise FieldtapeError(f"Nothing is pending for {shown}. `fieldtape list` shows what is.")
    return pending
