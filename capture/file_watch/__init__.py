"""Record the files that a command created, changed or removed under the `watch` paths."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from ...cassettes._base.text import to_text
from ...cassettes.model import ProcessOutcome, ProcessRequest, StoredChange, WatchedPath, file_changes
from ...cassettes.model.file_changes import Content, Contents
from ...cassettes.protocols import sqlite
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.settings import Settings
from .snapshot import Entry, Snapshot, from_disk

#: Adds to an outcome what has changed under the watched paths.
AddChanges = Callable[[ProcessOutcome], ProcessOutcome]

# Many commands find the same files, which are then held once.
_CONTENTS = WeakValueDictionary[str, Content]()


def base_folder(request: ProcessRequest) -> Path:
    """Return the base of relative paths: the current folder, or the command's if outside the project."""
    folder = request.cwd or ""
    return Path(folder if os.path.isabs(folder) else os.getcwd())


def full_paths(request: ProcessRequest, watch: Sequence[str | os.PathLike[str]]) -> list[str]:
    """Return the watched paths of a command in full."""
    return [os.path.normpath(base_folder(request) / path) for path in watch]


def here(request: ProcessRequest, watch: Sequence[str | os.PathLike[str]], settings: Settings) -> AddChanges:
    """Snapshot local paths, and return a function that adds the later changes to an outcome."""
    base = base_folder(request)
    paths = list(map(Path, full_paths(request, watch)))
    names = [os.path.relpath(path, base) if path.is_relative_to(base) else str(path) for path in paths]
    return since(names, lambda number: from_disk(paths[number], settings), settings)


def since(names: Sequence[str], take_snapshot: Callable[[int], Snapshot], settings: Settings) -> AddChanges:
    """Snapshot any paths as `here` does. `take_snapshot(n)` reads the path `names[n]`."""
    before = [take_snapshot(number) for number in range(len(names))]
    machine_paths = MachinePaths(settings.root)

    def add_changes(outcome: ProcessOutcome) -> ProcessOutcome:
        watched: list[WatchedPath] = []
        for number, (name, old) in enumerate(zip(names, before, strict=True)):
            changes = tuple(_changes(old, take_snapshot(number), machine_paths))
            watched.append(
                WatchedPath(name, listing(old, machine_paths), changes, _contents(old, machine_paths))
            )
        return replace(outcome, watched=tuple(watched))

    return add_changes


def listing(snapshot: Snapshot, machine_paths: MachinePaths) -> str:
    """Return a line for each entry: its digest and its path."""
    lines = (f"{entry.digest(machine_paths)} {path}" for path, entry in sorted(snapshot.items()))
    return "".join(line.replace("\n", "\\n") + "\n" for line in lines)


def _contents(snapshot: Snapshot, paths: MachinePaths) -> Contents:
    files = {entry.digest(paths): entry for entry in snapshot.values() if entry.type == "file"}
    return Contents(
        {
            digest: _CONTENTS.setdefault(digest, Content(file.portable(paths)))
            for digest, file in files.items()
        }
    )


def _changes(before: Snapshot, after: Snapshot, paths: MachinePaths) -> Iterator[StoredChange]:
    for path in sorted(before.keys() | after.keys()):
        old, new = before.get(path), after.get(path)
        if new is None and old:
            yield StoredChange(path, "removed", old.type, rows=_rows(old, new))
        elif new and not (old and old.mode == new.mode and old.digest(paths) == new.digest(paths)):
            yield StoredChange(
                path,
                "changed" if old else "created",
                new.type,
                mode=None if new.type == "link" else f"{new.mode:03o}",
                digest=new.digest(paths),
                rows=_rows(old, new),
                content=to_text(new.content) if new.content else None,
            )


def _rows(old: Entry | None, new: Entry | None) -> str | None:
    before, after = (entry.tables if entry and entry.tables else {} for entry in (old, new))
    return file_changes.write_rows(list(sqlite.changes(before, after))) or None
