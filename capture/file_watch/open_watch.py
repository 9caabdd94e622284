"""Notice that files or folders were opened, as reading or running them does. Linux only."""

import ctypes
import os
import struct
import sys
from contextlib import suppress

_IN_OPEN = 0x20
_EVENT = struct.Struct("iIII")  # A name follows, if the event is of a file in a watched folder.


class OpenWatch:
    """Watches files with inotify, which does not say who opened them."""

    def __init__(self) -> None:
        self._paths: dict[int, str] = {}
        self._libc = ctypes.CDLL(None)
        flags = os.O_NONBLOCK | os.O_CLOEXEC
        self._events: int = self._libc.inotify_init1(flags) if sys.platform == "linux" else -1

    def add(self, path: str) -> bool:
        """Watch a file. Return False if that cannot be done."""
        if self._events < 0:
            return False
        number = self._libc.inotify_add_watch(self._events, os.fsencode(path), _IN_OPEN)
        if number >= 0:
            self._paths.setdefault(number, path)
        return number >= 0

    def take(self) -> set[str]:
        """Return the files that were opened since the last call."""
        opened: set[str] = set()
        with suppress(OSError):
            while data := os.read(self._events, 4096):
                while data:
                    number, mask, _, name_size = _EVENT.unpack_from(data)
                    data = data[_EVENT.size + name_size :]
                    if mask & _IN_OPEN and not name_size and number in self._paths:
                        opened.add(self._paths[number])
        return opened

    def clear(self) -> None:
        """Stop watching the files so far."""
        while self._paths:
            self._libc.inotify_rm_watch(self._events, self._paths.popitem()[0])

    def close(self) -> None:
        """Stop watching."""
        if self._events >= 0:
            os.close(self._events)
            self._events = -1
