"""Read and replace whole files. Writes are locked and atomic, so a reader never sees a partial file."""

import contextlib
import io
import os
import stat
import sys
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import BinaryIO

from ..errors import FieldtapeError, Malformed
from .quantities import size

_MAX_STEM_BYTES = 250  # With the dot and ".tmp", a name then fits the usual limit of 255 bytes.
_NOT_THE_PROJECT = (".git", "node_modules", "site-packages", "__pycache__")


def is_hidden(name: str) -> bool:
    """Whether a file's or a folder's name starts with a dot."""
    return name.startswith(".")


def walk(top: Path, skips: Callable[[str], object] = is_hidden) -> Iterator[tuple[Path, list[str]]]:
    """Yield each folder under `top` with the names of its files, in order, without installed packages.

    Files and folders whose name `skips` accepts are left out.
    """
    for parent, folders, names in os.walk(top):
        if parent != str(top) and ("pyvenv.cfg" in names or "conda-meta" in folders):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name not in _NOT_THE_PROJECT and not skips(name))
        yield Path(parent), sorted(name for name in names if not skips(name))


def content(path: str | Path, limit: int) -> bytes:
    """Read a regular file of at most `limit` bytes. Raises `Malformed` for any other file."""
    if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a named pipe would wait for a writer.
        raise Malformed("it is not a regular file", "Name a cassette file.", must_keep=True)
    with io.BufferedReader(io.FileIO(path)) as file:  # A test may have mocked `open`.
        length = os.fstat(file.fileno()).st_size
        if length > limit:
            cause = f"it is too large: {length:,} bytes, and the limit is {size(limit)}"
            raise Malformed(cause, "Raise max_file in the settings, or capture less.", must_keep=True)
        return file.read(length)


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
            f"Cannot write {shown}: {cause}. Nothing was changed; fix that and try again."
        ) from None


def is_locked(path: Path) -> bool:
    """Whether somebody holds the lock for changing `path` at this moment."""
    if sys.platform == "win32":
        return False
    import fcntl

    with contextlib.suppress(OSError):
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        except BlockingIOError:
            return True
        finally:
            os.close(descriptor)
    return False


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
        with contextlib.suppress(OSError):  # Not every file system can sync a folder.
            os.fsync(descriptor)
    finally:
        with contextlib.suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # Closing is not enough if a fork holds a copy.
        os.close(descriptor)


@contextlib.contextmanager
def replacing(path: Path) -> Generator[BinaryIO]:
    """Open a temporary file that replaces `path` if the block succeeds.

    The caller holds the lock, so the temporary name is free.
    """
    temporary = path.with_name(os.fsdecode(b".%s.tmp" % os.fsencode(path.name)[:_MAX_STEM_BYTES]))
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
    """Replace a file's content atomically. The caller holds the lock."""
    with replacing(path) as file:
        file.write(data)
