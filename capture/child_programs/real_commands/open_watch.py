"""Notice that files were opened, as running them does. Linux only."""

import ctypes
import os
import struct
import sys
from contextlib import suppress

_IN_OPEN = 0x20
_EVENT = struct.Struct("iIII")  # Events on a file carry no name, so all have this size.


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
                events = _EVENT.iter_unpack(data)
                opened.update(self._paths[number] for number, mask, _, _ in events if mask & _IN_OPEN)
        return opened

    def close(self) -> None:
        """Stop watching."""
        if self._events >= 0:
            os.close(self._events)
            self._events = -1
