"""`fieldtape import`: convert another tool's cassette. It keeps its date, and is marked as imported."""

import hashlib
import os
from collections.abc import Iterator, Sequence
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
    """The saved import, and where its date came from."""

    saved: writing.Saved
    date_source: str | None


class _AlreadyConverted(FieldtapeError):
    """The file to import is a fieldtape cassette."""


def import_paths(
    paths: Sequence[str], settings: Settings
) -> Iterator[tuple[Path, Imported | FieldtapeError | None]]:
    """Import files and folders. Yield each file with its result, which is None if it was imported before."""
    history = GitDates(settings.root)
    # All files are listed first, so that a new import is not itself found in a folder.
    files: list[tuple[Path, str, bool]] = []
    for path in (Path(os.path.abspath(path)) for path in paths):
        if path.is_dir():
            files += [(file, _name_in(path, file), False) for file in names.cassette_files(path)]
        else:
            files.append((path, path.stem, True))
    for file, name, was_named in files:
        try:
            yield file, _import_file(file, name, settings, history)
        except FieldtapeError as error:
            is_other_data = isinstance(error, Unreadable) and error.is_no_cassette
            if was_named or not (is_other_data or isinstance(error, _AlreadyConverted)):
                yield file, error


def _name_in(folder: Path, file: Path) -> str:
    return file.relative_to(folder).with_suffix("").as_posix()


def _import_file(file: Path, name: str, settings: Settings, history: GitDates) -> Imported | None:
    shown = settings.relative(file)
    if not os.path.lexists(file):
        raise FieldtapeError(f"There is no file or folder {shown}. Check the path.")
    cassette = history.dated(reading.read(file, settings))
    if cassette.trust != "foreign":
        raise _AlreadyConverted(f"{shown} is already in fieldtape's format, so there is nothing to import.")
    destination = names.file_of(name, settings)
    if file.is_relative_to(settings.dir):  # It must not replace its original, or another tool's file.
        destination = names.file_of(f"imported/{_name_in(settings.dir, file)}", settings)
    if names.is_pending(destination):
        raise FieldtapeError(f"Cannot import {shown}: names that end in .pending are reserved. Rename it.")
    writing.check_destination(destination, settings)
    checksum = hashlib.sha256(file.read_bytes()).hexdigest()
    step = Step(imported=file.name if os.path.isabs(shown) else shown, sha256=checksum)
    hold = None
    if os.path.lexists(destination):
        with suppress(Unreadable):
            current = reading.read(destination, settings)
            if current.trust == "sealed" and [old.sha256 for old in current.recipe] == [checksum]:
                return None
        hold = "a cassette of that name is already there"
    redactor = Redactor(settings)
    metadata = Metadata(origin="imported", imported_from=cassette.format, date_source=cassette.date_source)
    saved = writing.save(
        destination, cassette.interactions, step, redactor, settings, metadata=metadata, hold=hold
    )
    return Imported(saved, cassette.date_source)
