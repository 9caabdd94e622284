"""Load and compare the two sides of `fieldtape diff`. Each is a cassette, or the bytes of another file."""

import os
from pathlib import Path

from ...cassettes._base.trees import map_text
from ...cassettes.errors import FieldtapeError, Missing, Unreadable
from ...cassettes.model import Cassette
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from ...cassettes.shape.changes import Change
from ...cassettes.store import names, reading
from .comparison import compare, compare_file


def load_side(name: str, settings: Settings) -> Cassette | bytes:
    """Read a cassette or another file. A damaged cassette is an error."""
    path = names.locate_existing(name, settings)
    if not path.exists() and Path(name).is_file():
        path = Path(name)
    try:
        return reading.read(path.absolute(), settings)
    except Unreadable as error:
        is_readable = not isinstance(error, Missing) and path.is_file() and os.access(path, os.R_OK)
        if not is_readable or path.stat().st_size > settings.max_stream:
            raise
        if reading.has_fieldtape_marker(content := path.read_bytes()):
            raise
        return content


def compare_sides(
    old: Cassette | bytes, new: Cassette | bytes, settings: Settings
) -> tuple[str, list[Change]]:
    """Return the verdict, and the changes with their secrets redacted."""
    redactor = Redactor(settings)
    match old, new:
        case Cassette() as before, Cassette() as after:
            verdict, changes = compare(before.interactions, after.interactions, settings, count_is_shape=True)
        case (bytes(file), Cassette(interactions=calls)) | (Cassette(interactions=calls), bytes(file)) if (
            calls
        ):
            verdict, changes = compare_file(file, calls, settings, file_is_first=file is old)
            redactor.learn_data(file)  # Unlike a cassette, it has never been redacted.
        case _:
            raise FieldtapeError(
                "One of the two must be a cassette with a recording in it. `fieldtape list` shows them."
            )
    return verdict, [Change._make(map_text(list(change), redactor.shown_text)) for change in changes]
