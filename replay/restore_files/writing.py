"""Write one entry, never through a link, soft or hard. The caller has checked the folder that it lies in."""

import os
import re
import shutil
import sqlite3
import stat
from contextlib import closing, suppress

from ...capture.file_watch import snapshot, this_process
from ...cassettes._base import clock
from ...cassettes.protocols import sqlite

_MODE = re.compile("[0-7]{3}")
_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL


def write(path: str, kind: str | None, mode: str | None, content: bytes) -> None:
    """Make a path a folder, a link to `content`, or else a file. Raises `OSError` or `ValueError`."""
    if kind == "link":
        remove(path)
        os.symlink(os.fsdecode(content), path)
    elif kind == "folder":
        if not is_folder(path):
            remove(path)
            os.mkdir(path)
        set_mode(path, mode, stat.S_IRWXU)  # It must stay writable.
    elif content.startswith(sqlite.SQLITE) and _restore_database(path, content):
        set_mode(path, mode)
    else:
        _write_file(path, mode, content)


def set_mode(file: str | int, mode: str | None, more: int = 0) -> None:
    """Give an entry a recorded mode, if that is a plain one."""
    if mode and _MODE.fullmatch(mode):
        os.chmod(file, int(mode, 8) | more)


def write_blank(path: str, mode: str, length: int) -> this_process.Identity:
    """Make a path a sparse file, with an identity that nothing which is written over it will have."""
    descriptor, old_length = _open(path)
    try:
        if old_length:
            os.ftruncate(descriptor, 0)
        os.ftruncate(descriptor, length)
        set_mode(descriptor, mode)
        exact = int(clock.seconds()) * 10**9 + 1  # File times are coarse.
        os.utime(descriptor, ns=(exact, exact))
        return this_process.identity(os.fstat(descriptor))
    finally:
        os.close(descriptor)


def _write_file(path: str, mode: str | None, content: bytes) -> None:
    descriptor, old_length = _open(path)
    try:
        written = 0
        while written < len(content):
            written += os.write(descriptor, memoryview(content)[written:])
        # Not before: ext4 sends a file that was emptied and written again to the disk at once.
        if not content or old_length > written:
            os.ftruncate(descriptor, written)
        set_mode(descriptor, mode)
    finally:
        os.close(descriptor)


def _open(path: str) -> tuple[int, int]:
    """Return a file's descriptor and length. One that is there is reused, since the test may hold it open."""
    try:
        return os.open(path, _NEW, 0o666), 0
    except FileExistsError:
        with suppress(OSError):
            if _is_lone(status := os.lstat(path)):
                this_process.forget(this_process.identity(status))  # It may be a blank one.
                return os.open(path, os.O_WRONLY | os.O_NOFOLLOW), status.st_size
    remove(path)
    return os.open(path, _NEW, 0o666), 0


def is_folder(path: str) -> bool:
    """Whether a path is a folder, and no link to one."""
    try:
        return stat.S_ISDIR(os.lstat(path).st_mode)
    except OSError:
        return False


def is_lone_file(path: str) -> bool:
    """Whether a path is a regular file that has no other name."""
    with suppress(OSError):
        return _is_lone(os.lstat(path))
    return False


def _is_lone(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) and status.st_nlink == 1


def remove(path: str) -> None:
    """Remove an entry, if it is there."""
    if not os.path.lexists(path):
        return
    if is_folder(path):
        shutil.rmtree(path)
        return
    for ending in ("", *snapshot.SIDE_FILES):
        with suppress(FileNotFoundError):
            os.unlink(path + ending)


def _restore_database(path: str, image: bytes) -> bool:
    """Change a database through SQLite, so that a connection which the test holds sees the new rows."""

    def refuse_to_wait(status: int, *_: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise OSError("the database is locked; commit or close the test's own connection first")

    sides = (path + ending for ending in snapshot.SIDE_FILES)
    if is_lone_file(path) and all(is_lone_file(side) for side in sides if os.path.lexists(side)):
        with (
            suppress(sqlite3.Error),
            sqlite.opened(image) as source,
            closing(sqlite3.connect(path, timeout=1)) as db,
        ):
            source.backup(db, progress=refuse_to_wait)
            return True
    remove(path)
    return False
