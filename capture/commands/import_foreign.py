"""`fieldtape import`: another tool's cassette as one of ours, with its own date and marked as imported."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...cassettes.errors import FieldtapeError, Unreadable
from ...cassettes.model import Metadata, Step
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from ...cassettes.store import names, reading, writing
from ..git_dates import GitDates


class Imported(NamedTuple):
    """Where an import went, and what its date goes by."""

    saved: writing.Saved
    date_source: str | None


def import_file(file: Path, name: str, settings: Settings, history: GitDates) -> Imported | None:
    """Store a file under a name, and leave the original alone. None means that this was already done."""
    shown = settings.relative(file)
    if not os.path.lexists(file):
        raise FieldtapeError(f"There is no file or folder {shown}. Check the path.")
    cassette = history.dated(reading.read(file, settings))
    if cassette.trust != "foreign":
        raise AlreadyOurs(f"{shown} is already in fieldtape's format, so there is nothing to import.")
    destination = names.file_of(name, settings)
    if file.is_relative_to(settings.dir):  # or it would land on its original, or on another tool's file
        destination = names.file_of(
            f"imported/{file.relative_to(settings.dir).with_suffix('').as_posix()}", settings
        )
    if names.is_pending(destination):
        raise FieldtapeError(f"Cannot import {shown}: names that end in .pending are reserved. Rename it.")
    writing.check_destination(destination, settings)
    checksum = hashlib.sha256(file.read_bytes()).hexdigest()
    step = Step(imported=file.name if os.path.isabs(shown) else shown, sha256=checksum)
    hold = None
    if os.path.lexists(destination):
        with suppress(Unreadable):
            current = reading.read(destination, settings)
            if current.trust == "sealed" and [each.sha256 for each in current.recipe] == [checksum]:
                return None
        hold = "a cassette of that name is already there"
    redactor = Redactor(settings)
    metadata = Metadata(origin="imported", imported_from=cassette.format, date_source=cassette.date_source)
    saved = writing.save(
        destination, cassette.interactions, step, redactor, settings, metadata=metadata, hold=hold
    )
    return Imported(saved, cassette.date_source)


class AlreadyOurs(FieldtapeError):
    """The file to import is a fieldtape cassette."""
