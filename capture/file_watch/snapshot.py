"""Read the state of a watched path from this disk."""

import hashlib
import os
import sqlite3
import stat
import tempfile
from collections.abc import Callable, Container, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...cassettes._base.quantities import size
from ...cassettes.errors import FieldtapeError
from ...cassettes.protocols import sqlite
from ...cassettes.protocols.sqlite import SQLITE
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.redaction.placeholders import apply
from ...cassettes.settings import Settings

#: The files that SQLite keeps beside a database. Their content counts as part of it.
SIDE_FILES = ("-wal", "-shm", "-journal")
MAX_FILES = 10_000
CACHES = ("__pycache__", ".pytest_cache")


@dataclass
class Entry:
    """A file with its content, a link with its target, or a folder."""

    type: str
    mode: int = 0
    content: bytes = b""

    @cached_property
    def tables(self) -> sqlite.Tables | None:
        """Its rows, if it is a SQLite database."""
        return sqlite.tables(self.content)

    def digest(self, machine_paths: MachinePaths) -> str:
        """Return a hash of the entry: of a database's rows, or of content without machine paths."""
        if self.type == "folder":
            return "folder"
        if self.tables is not None:
            parts = sorted(sqlite.digests(self.tables).items())
            named = (f"{'_'.join(name.replace(',', ' ').split())}={digest}" for name, digest in parts)
            return "rows:" + ",".join(named)
        return f"{self.type}:{hashlib.sha256(self.portable(machine_paths)).hexdigest()[:16]}"

    def portable(self, machine_paths: MachinePaths) -> bytes:
        """Return its content without machine paths."""
        return apply(self.content, sorted(machine_paths.hide(self.content, 2)))


#: Everything at and under a watched path, which itself is ".".
Snapshot = dict[str, Entry]


class SizeLimit:
    """Holds one snapshot to `max_watch`."""

    def __init__(self, shown: str, settings: Settings) -> None:
        self._shown, self._limit = shown, settings.max_watch
        self._bytes = self._files = 0

    def add(self, length: int) -> None:
        """Count an entry. Raises `FieldtapeError` past the limit."""
        self._bytes += length
        self._files += 1
        if self._bytes > self._limit or self._files > MAX_FILES:
            raise too_large_error(self._shown, self._limit)


def too_large_error(shown: str, limit: int) -> FieldtapeError:
    """Return the error for a watched path that is past a limit."""
    return FieldtapeError(
        f"Cannot watch {shown}: it holds more than the limit of {size(limit)} or {MAX_FILES:,} files.\n"
        "Watch only the files that the test asserts on, or raise max_watch."
    )


def is_excluded(path: Path, settings: Settings) -> bool:
    """Whether a path is neither recorded nor written, though it lies under a watched one."""
    own = (settings.dir, settings.root / ".git")
    return path.name in CACHES or any(path.is_relative_to(os.path.realpath(folder)) for folder in own)


def from_disk(root: Path, settings: Settings) -> Snapshot:
    """Snapshot a path on this machine, without following links under it."""
    size_limit, found = SizeLimit(settings.relative(root), settings), Snapshot()
    real = Path(os.path.realpath(root))

    def skips(name: str) -> bool:
        is_side = name.endswith(SIDE_FILES) and os.path.lexists(name.rpartition("-")[0])
        return name != str(real) and (is_side or is_excluded(Path(name), settings))

    try:
        for name, status in walk(str(real), skips):
            path = Path(name)
            size_limit.add(status.st_size if stat.S_ISREG(status.st_mode) else 0)
            with suppress(FileNotFoundError):
                if entry := _entry(path, status):
                    found[path.relative_to(real).as_posix()] = entry
    except (OSError, sqlite3.Error) as error:
        raise FieldtapeError(
            f"Cannot watch {settings.relative(root)}: {error}. Check its permissions."
        ) from None
    return found


def walk(
    path: str, skips: Callable[[str], bool], *, ignored: type[OSError] = FileNotFoundError
) -> Iterator[tuple[str, os.stat_result]]:
    """Yield all at and under a path, without following links. `ignored` errors leave an entry out."""
    waiting = [path]
    while waiting:
        with suppress(ignored, NotADirectoryError):
            path = waiting.pop()
            if skips(path):
                continue
            status = os.lstat(path)
            yield path, status
            if stat.S_ISDIR(status.st_mode):
                waiting += (os.path.join(path, name) for name in os.listdir(path))


def is_side_file(name: str, names: Container[str]) -> bool:
    """Whether a file is one that SQLite keeps beside another of these."""
    return name.endswith(SIDE_FILES) and name.rpartition("-")[0] in names


def _entry(path: Path, status: os.stat_result) -> Entry | None:
    if stat.S_ISDIR(status.st_mode):
        return Entry("folder", status.st_mode & 0o777)
    if stat.S_ISLNK(status.st_mode):
        return Entry("link", content=os.readlink(bytes(path)))
    return Entry("file", status.st_mode & 0o777, content_of(path)) if stat.S_ISREG(status.st_mode) else None


def content_of(path: Path) -> bytes:
    """Read a file. A database is read with its write-ahead log, and without an unfinished transaction."""
    # With a write-ahead log, only SQLite knows the rows. Closing the file would also drop our locks.
    if os.path.exists(f"{path}-wal"):
        with (
            suppress(sqlite3.DatabaseError),
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db,
        ):
            return db.serialize()
    content, journal = path.read_bytes(), Path(f"{path}-journal")
    if content.startswith(SQLITE) and journal.exists():
        with suppress(OSError, sqlite3.DatabaseError), tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "db")
            copy.write_bytes(content)
            Path(folder, "db-journal").write_bytes(journal.read_bytes())
            with closing(sqlite3.connect(copy)) as db:
                db.execute("PRAGMA schema_version")  # The first read rolls back.
            return copy.read_bytes()
    return content
