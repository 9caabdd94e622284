"""Replay of a command's effects, for the paths that the test itself watches.

A cassette is untrusted: it says what goes under a watched path, and never which path that is.
"""

import os
import re
import shutil
import sqlite3
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..capture import file_watch
from ..capture.file_watch import snapshot
from ..cassettes._base import pytest_session
from ..cassettes._base.text import printable, to_bytes, to_text
from ..cassettes.errors import FieldtapeError
from ..cassettes.model import Interaction, ProcessRequest, StoredChange, WatchedPath
from ..cassettes.protocols import sqlite
from ..cassettes.protocols.sqlite import SQLITE
from ..cassettes.redaction.machine_paths import MachinePaths
from ..cassettes.settings import Settings
from .matching.templates import Wildcards


class _Pair(NamedTuple):
    """A path that both the test and the recording watch, with the recording's entries relative to it."""

    name: str
    root: Path
    before: dict[str, str]
    changes: Sequence[StoredChange]


class Restorer:
    """Checks starting states and applies changes, for one tape."""

    def __init__(self, settings: Settings, watch: Sequence[str], wildcards: Wildcards) -> None:
        self._settings = settings
        self._holes = wildcards
        self._places = MachinePaths(settings.root)
        #: The watched paths of which no played recording knew.
        self.unknown = list(watch)
        self._watch = watch
        # What was written holds placeholders, so its digest is not the recorded one. It counts as that.
        self._stands_for: dict[str, str] = {}

    def begin(
        self, request: ProcessRequest
    ) -> tuple[Callable[[Interaction], str | None], Callable[[Interaction], None]]:
        """Two functions for a call: why a recording does not fit the files, and one that applies it."""
        base = file_watch.base_of(request, self._settings)
        roots = {each: self._allowed(base / each) for each in self._watch}

        def mismatch(recording: Interaction) -> str | None:
            found = [line for pair in self._pairs(recording, base, roots) for line in self._differences(pair)]
            lines = ["The watched files are not as they were when it was recorded:", *found[:10]]
            return "\n    ".join(lines) if found else None

        def apply(recording: Interaction) -> None:
            pairs = list(self._pairs(recording, base, roots))
            planned = [(pair, each, self._target(pair, each)) for pair in pairs for each in pair.changes]
            self.unknown = [each for each in self.unknown if all(each != pair.name for pair in pairs)]
            for pair, change, path in sorted(planned, key=lambda each: each[1].change != "removed"):
                try:
                    self._write(self._target(pair, change), change)  # again: a link may have been made since
                except (OSError, ValueError, sqlite3.Error) as error:
                    raise FieldtapeError(
                        f"Cannot replay the change to {self._settings.relative(path)}: {error}."
                    ) from None

        return mismatch, apply

    def _allowed(self, path: Path) -> Path:
        real = Path(os.path.realpath(path))
        homes = [
            self._settings.root,
            *filter(None, [pytest_session.base_temp()]),
            *self._private_folder(real),
        ]
        if not any(real.is_relative_to(os.path.realpath(home)) for home in homes):
            raise FieldtapeError(
                f"Cannot watch {printable(str(real))} on replay: it is outside the project and the test's "
                "temporary folder, and replay writes nowhere else.\nWatch a copy of it in one of those."
            )
        return real

    def _private_folder(self, path: Path) -> Iterator[Path]:
        """The folder around a path that `tempfile` or `mktemp` made, if there is one."""
        temporary = Path(os.path.realpath(os.fsdecode(self._places.paths[b"tmp"])))
        for folder in (path, *path.parents):
            if folder.parent == temporary and not folder.name.startswith("pytest-of-"):
                with suppress(OSError):
                    if stat.S_IMODE(folder.stat().st_mode) == 0o700:
                        yield folder

    def _pairs(self, recording: Interaction, base: Path, roots: dict[str, Path]) -> Iterator[_Pair]:
        watched = recording.watched
        for name, root in roots.items():
            found = [
                pair for each in watched if (pair := _seen_from(name, root, self._place(each, base), each))
            ]
            # The same file in another place: a target's, or another run's temporary folder.
            named = (each for each in watched if self._is_like(root, each, recording))
            yield from (
                found
                or [_seen_from(name, root, root, each) or _Pair(name, root, {}, []) for each in named][:1]
            )

    def _place(self, watched: WatchedPath, base: Path) -> Path:
        path = to_text(self._holes.filled(to_bytes(watched.path)))
        return Path(os.path.realpath(base / path.replace("\0", "")))

    def _is_like(self, root: Path, watched: WatchedPath, recording: Interaction) -> bool:
        path = watched.path
        template = self._holes.template(to_bytes(path), recording)
        fits = template and template.match(bytes(root)) is not None
        return bool(fits) or os.path.basename(path) == root.name

    def _differences(self, pair: _Pair) -> Iterator[str]:
        now = _parsed(file_watch.listing(snapshot.of_disk(pair.root, self._settings), self._places))
        for inside in sorted(pair.before.keys() | now.keys()):
            old, new = pair.before.get(inside), now.get(inside)
            if old in (new, self._stands_for.get(new or "", new)):
                continue
            shown = self._settings.relative(os.path.normpath(pair.root / inside))
            if old is None or new is None:
                yield f"{shown} {'was not there' if new else 'is missing'}"
            elif old.startswith("rows:") and new.startswith("rows:"):
                parts = set(old[5:].split(",")) ^ set(new[5:].split(","))
                yield (
                    f"{shown} has other rows in "
                    f"{', '.join(sorted({each.rpartition('=')[0] for each in parts}))}"
                )
            else:
                yield f"{shown} has other content"

    def _target(self, pair: _Pair, change: StoredChange) -> Path:
        inside: str = change.path
        path = Path(os.path.normpath(pair.root / inside.replace("\0", "")))
        places = [real := Path(os.path.realpath(path.parent), path.name)]
        if change.type == "link" and change.change != "removed":
            places.append(Path(os.path.realpath(real.parent / (change.content or "").replace("\0", ""))))
        if not all(each.is_relative_to(pair.root) for each in places) or snapshot.is_passed_over(
            real, self._settings
        ):
            raise FieldtapeError(
                f"The recording changes {printable(inside)}, "
                f"which leads out of the watched path {pair.name}, "
                "or into .git or the cassettes. That is never replayed.\nWatch only the files "
                "that the test needs."
            )
        return real

    def _write(self, path: Path, change: StoredChange) -> None:
        kind, content = change.type, to_bytes(change.content or "")
        content = content if content.startswith(SQLITE) else self._holes.filled(content)
        if change.change == "removed":
            _remove(path)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (kind == "file" and _into_database(path, content)) and not (
            kind == "folder" and _is_folder(path)
        ):
            _remove(path)  # never written through: it may be a link, soft or hard
            if kind == "folder":
                path.mkdir()
            elif kind == "link":
                path.symlink_to(os.fsdecode(content))
            else:
                path.write_bytes(content)
        if kind != "link" and re.fullmatch("[0-7]{3}", mode := (change.mode or "")):
            path.chmod(int(mode, 8) | 0o700 * (kind == "folder"))  # it is yet to be filled
        if kind != "folder":
            written = snapshot.Entry(kind or "file", 0, content).digest(self._places)
            self._stands_for[written] = change.digest or ""


def _parsed(listing: str) -> dict[str, str]:
    return {path: digest for digest, _, path in (line.partition(" ") for line in listing.split("\n") if line)}


def _seen_from(name: str, root: Path, recorded: Path, watched: WatchedPath) -> _Pair | None:
    """What a recording knows of a watched path, which may be all of what it watched, more, or a part."""
    before, changes = _parsed(watched.before), watched.changes
    if recorded.is_relative_to(root):
        return _Pair(name, recorded, before, changes)
    if not root.is_relative_to(recorded):
        return None

    def inside(path: str) -> str | None:
        return os.path.relpath(recorded / path, root) if (recorded / path).is_relative_to(root) else None

    return _Pair(
        name,
        root,
        {path: digest for each, digest in before.items() if (path := inside(each))},
        [replace(each, path=path) for each in changes if (path := inside(each.path))],
    )


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _remove(path: Path) -> None:
    if _is_folder(path):
        shutil.rmtree(path)
    else:
        for ending in ("", *snapshot.SIDE_FILES):
            Path(f"{path}{ending}").unlink(missing_ok=True)


def _into_database(path: Path, image: bytes) -> bool:
    """Change a database through SQLite, so that a connection which the test holds sees the new rows."""
    if not image.startswith(SQLITE) or path.is_symlink() or not path.is_file() or path.stat().st_nlink > 1:
        return False

    def refuse_to_wait(status: int, *_: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise OSError("the database is locked; commit or close the test's own connection first")

    with (
        suppress(sqlite3.DatabaseError),
        sqlite.opened(image) as source,
        closing(sqlite3.connect(path, timeout=1)) as db,
    ):
        source.backup(db, progress=refuse_to_wait)
        return True
    return False
