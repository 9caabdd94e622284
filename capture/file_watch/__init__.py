"""`watch`: the files that a command created, changed or removed."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...cassettes._base.text import to_text
from ...cassettes.model import ProcessOutcome, ProcessRequest, StoredChange, WatchedPath, file_changes
from ...cassettes.protocols import sqlite
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.settings import Settings
from .snapshot import Entry, Snapshot, of_disk

#: Adds to an outcome what has changed under the watched paths.
AddChanges = Callable[[ProcessOutcome], ProcessOutcome]


def base_of(request: ProcessRequest, settings: Settings) -> Path:
    """Where relative paths start: the current folder, or a command's own if that is outside the project."""
    folder = request.cwd or ""
    return Path(folder if os.path.isabs(folder) else os.getcwd())


def here(request: ProcessRequest, watch: Sequence[str | os.PathLike[str]], settings: Settings) -> AddChanges:
    """Look at the watched paths now, and give a function that says what has changed since."""
    base = base_of(request, settings)
    paths = [Path(os.path.normpath(base / each)) for each in watch]
    names = [os.path.relpath(path, base) if path.is_relative_to(base) else str(path) for path in paths]
    return since(names, lambda number: of_disk(paths[number], settings), settings)


def since(names: Sequence[str], look: Callable[[int], Snapshot], settings: Settings) -> AddChanges:
    """The same for any place. `look` gives the state of the path with that number."""
    before, places = [look(number) for number in range(len(names))], MachinePaths(settings.root)

    def add_changes(outcome: ProcessOutcome) -> ProcessOutcome:
        watched = (
            WatchedPath(name, listing(old, places), tuple(_changes(old, look(number), places)))
            for number, (name, old) in enumerate(zip(names, before, strict=True))
        )
        return replace(outcome, watched=tuple(watched))

    return add_changes


def listing(snapshot: Snapshot, places: MachinePaths) -> str:
    """A line for each entry: its digest and its path."""
    lines = (
        f"{entry.digest(places)} {path}".replace("\n", "\\n") for path, entry in sorted(snapshot.items())
    )
    return "".join(f"{line}\n" for line in lines)


def _changes(before: Snapshot, after: Snapshot, places: MachinePaths) -> Iterator[StoredChange]:
    for path in sorted(before.keys() | after.keys()):
        old, new = before.get(path), after.get(path)
        if new is None and old:
            yield StoredChange(path, "removed", old.type, rows=_rows(old, new))
        elif new and not (old and old.mode == new.mode and old.digest(places) == new.digest(places)):
            yield StoredChange(
                path,
                "changed" if old else "created",
                new.type,
                mode=None if new.type == "link" else f"{new.mode:03o}",
                digest=new.digest(places),
                rows=_rows(old, new),
                content=to_text(new.content) if new.content else None,
            )


def _rows(old: Entry | None, new: Entry | None) -> str | None:
    before, after = ((entry and entry.tables) or {} for entry in (old, new))
    return file_changes.write_rows(list(sqlite.changes(before, after))) or None
