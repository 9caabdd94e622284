"""The state of a watched path: read from this disk, or from a target's tar."""

import hashlib
import io
import os
import sqlite3
import stat
import tarfile
import tempfile
from collections.abc import Callable, Iterator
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

#: SQLite's companions of a database. What they hold counts as part of it.
SIDE_FILES = ("-wal", "-shm", "-journal")
MOST_FILES = 10_000
_CACHES = ("__pycache__", ".pytest_cache")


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

    def digest(self, places: MachinePaths) -> str:
        """A word that is equal for equal states: a database's rows, or content without machine paths."""
        if self.type == "folder":
            return "folder"
        if self.tables is not None:
            parts = sorted(sqlite.digests(self.tables).items())
            return "rows:" + ",".join(
                f"{'_'.join(name.replace(',', ' ').split())}={each}" for name, each in parts
            )
        hidden = apply(self.content, sorted(places.hide(self.content, 2)))
        return f"{self.type}:{hashlib.sha256(hidden).hexdigest()[:16]}"


#: Everything at and under a watched path, which itself is ".".
Snapshot = dict[str, Entry]


class _Budget:
    def __init__(self, shown: str, settings: Settings) -> None:
        self._shown, self._limit = shown, settings.max_watch
        self._bytes = self._files = 0

    def spend(self, length: int) -> None:
        self._bytes += length
        self._files += 1
        if self._bytes > self._limit or self._files > MOST_FILES:
            raise too_much(self._shown, self._limit)


def too_much(shown: str, limit: int) -> FieldtapeError:
    """The error for a watched path that is past a limit."""
    return FieldtapeError(
        f"Cannot watch {shown}: it holds more than the limit of {size(limit)} or {MOST_FILES:,} files.\n"
        "Watch only the files that the test asserts on, or raise max_watch."
    )


def is_passed_over(path: Path, settings: Settings) -> bool:
    """Whether a path is neither recorded nor written, though it lies under a watched one."""
    own = (settings.dir, settings.root / ".git")
    return path.name in _CACHES or any(path.is_relative_to(os.path.realpath(each)) for each in own)


def of_disk(root: Path, settings: Settings) -> Snapshot:
    """A path on this machine. No link under it is followed."""
    budget, found = _Budget(settings.relative(root), settings), Snapshot()
    real = Path(os.path.realpath(root))
    try:
        for path, status in _walk(real, lambda path: path != real and is_passed_over(path, settings)):
            budget.spend(status.st_size if stat.S_ISREG(status.st_mode) else 0)
            with suppress(FileNotFoundError):
                if entry := _entry(path, status):
                    found[path.relative_to(real).as_posix()] = entry
    except (OSError, sqlite3.Error) as error:
        raise FieldtapeError(
            f"Cannot watch {settings.relative(root)}: {error}. Check its permissions."
        ) from None
    return found


def _walk(path: Path, skips: Callable[[Path], bool]) -> Iterator[tuple[Path, os.stat_result]]:
    waiting = [path]
    while waiting:
        with suppress(FileNotFoundError, NotADirectoryError):
            if not skips(path := waiting.pop()):
                yield path, (status := path.lstat())
                if stat.S_ISDIR(status.st_mode):
                    names = set(os.listdir(path))
                    waiting += (
                        path / name for name in sorted(names, reverse=True) if not _is_side(name, names)
                    )


def _is_side(name: str, names: set[str]) -> bool:
    return name.endswith(SIDE_FILES) and name.rpartition("-")[0] in names


def _entry(path: Path, status: os.stat_result) -> Entry | None:
    if stat.S_ISDIR(status.st_mode):
        return Entry("folder", status.st_mode & 0o777)
    if stat.S_ISLNK(status.st_mode):
        return Entry("link", content=os.readlink(bytes(path)))
    return Entry("file", status.st_mode & 0o777, _content(path)) if stat.S_ISREG(status.st_mode) else None


def _content(path: Path) -> bytes:
    # With a log, only SQLite knows the rows. And closing the file here would drop this process's locks on it.
    if os.path.exists(f"{path}-wal"):
        with (
            suppress(sqlite3.DatabaseError),
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db,
        ):
            return db.serialize()
    return path.read_bytes()


def of_tar(archive: bytes, name: str, shown: str, settings: Settings) -> Snapshot:
    """The member `name` of an archive, with all that is under it."""
    budget, found = _Budget(shown, settings), Snapshot()
    with tarfile.open(fileobj=io.BytesIO(archive or bytes(10240)), mode="r:") as tar:
        for member in tar:
            budget.spend(member.size)
            path = os.path.normpath(member.name)
            if member.isdir() or member.issym():
                found[path] = Entry(
                    "folder" if member.isdir() else "link",
                    member.mode & 0o777,
                    content=os.fsencode(member.linkname),
                )
            elif file := tar.extractfile(member):
                found[path] = Entry("file", member.mode & 0o777, file.read())
    names, name = set(found), "." if "." in found else name
    for path, entry in found.items():
        if f"{path}-wal" in found and entry.content.startswith(SQLITE):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "db").write_bytes(entry.content)
                Path(folder, "db-wal").write_bytes(found[f"{path}-wal"].content)
                entry.content = _content(Path(folder, "db"))
    kept = (path for path in found if not _is_side(path, names) and not set(_CACHES) & set(path.split("/")))
    return {
        inside: found[path] for path in kept if not (inside := os.path.relpath(path, name)).startswith("../")
    }
