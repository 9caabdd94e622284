"""Whole files. Changes are locked and atomic: a reader sees the old content or the new, and never a part."""

import contextlib
import os
import stat
import sys
from collections.abc import Generator
from pathlib import Path
from typing import BinaryIO

from ..errors import FieldtapeError, Malformed
from .quantities import size

# Without O_NONBLOCK, opening a named pipe would wait for a writer.
_TO_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def content(path: str | Path, limit: int) -> bytes:
    """A file's bytes. Raises `Malformed` if there are more than `limit`, or if it is no regular file."""
    descriptor = os.open(path, _TO_READ)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Malformed("it is not a regular file", "Name a cassette file.", precious=True)
        if status.st_size > limit:
            cause = f"it is too large: {status.st_size:,} bytes, and the limit is {size(limit)}"
            raise Malformed(cause, "Raise max_file in the settings, or capture less.", precious=True)
        data = os.read(descriptor, status.st_size)
        while len(data) < status.st_size and (more := os.read(descriptor, status.st_size - len(data))):
            data += more
        return data
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def locked(path: Path, shown: str) -> Generator[None]:
    """Hold the lock for changing `path`, and report a failing disk as a fieldtape error."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _lock_folder(path.parent):
            yield
    except OSError as error:
        cause = "a file is in the way of its folder" if isinstance(error, FileExistsError) else error.strerror
        raise FieldtapeError(
            f"Cannot write {shown}: {cause}. Nothing was changed; mend that and try again."
        ) from None


@contextlib.contextmanager
def _lock_folder(folder: Path) -> Generator[None]:
    # The folder itself is locked: a lock file would litter the repository, or outlive a killed writer.
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
        with contextlib.suppress(OSError):  # not every file system can sync a folder
            os.fsync(descriptor)
    finally:
        with contextlib.suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if a fork holds a copy
        os.close(descriptor)


@contextlib.contextmanager
def replacing(path: Path) -> Generator[BinaryIO]:
    """A new file, which takes the place of `path` if the block ends well.

    The caller holds the lock, so the temporary name is free.
    """
    temporary = path.with_name(os.fsdecode(b".%s.tmp" % os.fsencode(path.name)[:250]))
    temporary.unlink(missing_ok=True)
    try:
        with open(temporary, "x+b") as file:
            with contextlib.suppress(OSError):
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def replace(path: Path, data: bytes) -> None:
    """Put new content in place. The caller holds the lock."""
    with replacing(path) as file:
        file.write(data)
