"""Read and change a terminal's size and modes."""

import os
import termios
import threading
import tty
from collections.abc import Generator
from contextlib import contextmanager, suppress
from typing import Any

from ....cassettes.protocols import terminal

DEFAULT_SIZE = "80x24"

_lock = threading.Lock()
# For each device in raw mode: its earlier settings, and the number of users.
_raw: dict[int, tuple[list[Any], int]] = {}


def size(descriptor: int) -> str:
    """Return a terminal's size, as in 80x24."""
    with suppress(termios.error):
        rows, columns = termios.tcgetwinsize(descriptor)
        if rows and columns:
            return f"{columns}x{rows}"
    return DEFAULT_SIZE


def resize(descriptor: int, dimensions: str | bytes) -> None:
    """Set a terminal's size."""
    columns, rows = terminal.size_of(dimensions)
    with suppress(termios.error, ValueError):
        termios.tcsetwinsize(descriptor, (rows, columns))


def mode(descriptor: int, *, quiet: bool = False) -> bytes | None:
    """Return a terminal's input mode. `quiet` means that the caller, not the program, turned echo off."""
    try:
        flags = termios.tcgetattr(descriptor)[tty.LFLAG]
    except (termios.error, ValueError):
        return None
    if flags & termios.ECHO:
        return terminal.ECHO
    if quiet:
        return terminal.QUIET
    return terminal.HIDDEN if flags & termios.ICANON else terminal.RAW


def makes_signals(descriptor: int) -> bool:
    """Whether ^C on a terminal is a signal."""
    return bool(termios.tcgetattr(descriptor)[tty.LFLAG] & termios.ISIG)


def set_flag(descriptor: int, flag: int, on: bool) -> None:
    """Turn one of a terminal's local flags, such as `termios.ECHO`, on or off."""
    with suppress(termios.error, ValueError):
        settings = termios.tcgetattr(descriptor)
        if bool(settings[tty.LFLAG] & flag) != on:
            settings[tty.LFLAG] ^= flag
            termios.tcsetattr(descriptor, termios.TCSANOW, settings)


def open_pair(dimensions: str, *, raw: bool = False) -> tuple[int, int]:
    """Open a PTY, and return its master and its slave."""
    master, slave = os.openpty()
    resize(master, dimensions)
    if raw:
        tty.setraw(slave)
    return master, slave


@contextmanager
def raw_mode(descriptor: int) -> Generator[list[Any]]:
    """Put a terminal in raw mode until its last user leaves, and yield its earlier settings."""
    device = os.fstat(descriptor).st_rdev
    with _lock:
        before, users = _raw.get(device) or (termios.tcgetattr(descriptor), 0)
        _raw[device] = before, users + 1
    try:
        tty.setraw(descriptor, termios.TCSADRAIN)
        yield before
    finally:
        with _lock, suppress(termios.error):
            _, users = _raw.pop(device)
            if users > 1:
                _raw[device] = before, users - 1
            else:
                termios.tcsetattr(descriptor, termios.TCSANOW, before)
