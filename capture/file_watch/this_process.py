"""Notice what this process does to files, which must not be taken for a child's work."""

import os
import stat
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ...cassettes._base.runtime import audit_events

#: Tells one version of one file from all others, wherever it is moved.
Identity = tuple[int, int, int]

# For each audit event, which of its arguments are paths that change.
_CHANGES = {
    "open": (0,),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rmdir": (0,),
    "os.symlink": (1,),
    "os.link": (1,),
    "os.rename": (0, 1),
    "shutil.rmtree": (0,),
}
_WHOLE_TREES = ("os.rename", "shutil.rmtree")
_WRITES = os.O_WRONLY | os.O_RDWR

_open_logs: list["weakref.ref[Writes]"] = []
_readers: dict[Identity, Callable[[str], None]] = {}


def identity(status: os.stat_result) -> Identity:
    """Return a file's identity."""
    return status.st_ino, status.st_size, status.st_mtime_ns


class Writes:
    """The paths that Python code creates, writes or removes from now until it is closed or dropped."""

    def __init__(self) -> None:
        self.paths: set[str] = set()
        self.trees: set[str] = set()
        audit_events.listen(_CHANGES, _note_change)
        _open_logs[:] = [*(log for log in _open_logs if log()), weakref.ref(self)]

    def close(self) -> None:
        """Stop taking notes."""
        with suppress(ValueError):
            _open_logs.remove(weakref.ref(self))

    def __contains__(self, path: str) -> bool:
        if path in self.paths:
            return True
        while self.trees and path.strip("/"):
            if (path := os.path.dirname(path)) in self.trees:
                return True
        return False


def _note_change(event: str, arguments: tuple[Any, ...]) -> None:
    if not _open_logs or (event == "open" and not arguments[2] & _WRITES):
        return
    for index in _CHANGES[event]:
        with suppress(OSError, TypeError, ValueError):
            folder, name = os.path.split(given := os.path.abspath(os.fsdecode(arguments[index])))
            paths = given, os.path.join(os.path.realpath(folder), name)
            for log in filter(None, [log() for log in _open_logs]):
                log.paths.update(paths)
                if event in _WHOLE_TREES:
                    log.trees.update(paths)


def open_files(*, to_write: bool = True) -> Iterator[tuple[int, int, int]]:
    """Yield the descriptor, the inode and the offset of each regular file that is open, or open to write."""
    import fcntl

    with suppress(OSError):
        for number in map(int, os.listdir("/dev/fd")):
            with suppress(OSError):
                status = os.fstat(number)
                counts = not to_write or fcntl.fcntl(number, fcntl.F_GETFL) & _WRITES
                if stat.S_ISREG(status.st_mode) and counts:
                    yield number, status.st_ino, os.lseek(number, 0, os.SEEK_CUR)


def before_reading(file: Identity, action: Callable[[str], None]) -> None:
    """Call a function with the path, whenever Python code is about to read this version of a file."""
    if not _readers:
        audit_events.listen(("open", "sqlite3.connect", "ctypes.dlopen", "import"), _note_read)
    _readers[file] = action


def forget(file: Identity) -> None:
    """Undo `before_reading`."""
    _readers.pop(file, None)


def _note_read(event: str, arguments: tuple[Any, ...]) -> None:
    __tracebackhide__ = True
    path = arguments[event == "import"]
    if not _readers or path is None or isinstance(path, int):
        return
    if event == "open" and arguments[2] & (os.O_TRUNC | os.O_EXCL):
        return
    try:
        action = _readers.get(identity(os.stat(path)))
    except (OSError, TypeError, ValueError):
        return
    if action and not _is_our_own_read():
        action(os.fsdecode(path))


def _is_our_own_read() -> bool:
    """Whether fieldtape opens the file, as it does one that a command names."""
    frame = sys._getframe(3)  # pyright: ignore[reportPrivateUsage]
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("pathlib"):
        frame = frame.f_back
    return frame.f_globals.get("__name__", "").startswith("fieldtape.capture.")
