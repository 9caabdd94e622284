"""Locked, atomic changes to files: a reader sees the old content or the new, and never a part."""

import contextlib
import os
import shutil
import sys
from collections.abc import Generator
from pathlib import Path
from typing import BinaryIO

from .errors import FieldtapeError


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
    temporary = path.with_name(f".{path.name}.tmp")
    temporary.unlink(missing_ok=True)
    try:
        with open(temporary, "x+b") as file:
            with contextlib.suppress(OSError):
                shutil.copymode(path, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def replace(path: Path, content: bytes) -> None:
    """Put new content in place. The caller holds the lock."""
    with replacing(path) as file:
        file.write(content)
