"""The state of a terminal."""

import os
import termios
import threading
import tty
from collections.abc import Generator
from contextlib import contextmanager, suppress
from typing import Any

from ....cassettes.protocols import terminal

USUAL_SIZE = "80x24"

_lock = threading.Lock()
_raw: dict[int, tuple[list[Any], int]] = {}  # by device: its settings before, and how many need it raw


def size(descriptor: int) -> str:
    """A terminal's size, as in 80x24."""
    with suppress(termios.error):
        rows, columns = termios.tcgetwinsize(descriptor)
        if rows and columns:
            return f"{columns}x{rows}"
    return USUAL_SIZE


def resize(descriptor: int, to: str | bytes) -> None:
    """Set a terminal's size."""
    columns, rows = terminal.size_of(to)
    with suppress(termios.error, ValueError):
        termios.tcsetwinsize(descriptor, (rows, columns))


def mode(descriptor: int, *, quiet: bool = False) -> bytes | None:
    """How a terminal takes input now. `quiet` says that its caller has turned echo off."""
    try:
        flags = termios.tcgetattr(descriptor)[3]
    except (termios.error, ValueError):
        return None
    if flags & termios.ECHO:
        return terminal.ECHO
    return terminal.QUIET if quiet else terminal.HIDDEN if flags & termios.ICANON else terminal.RAW


def makes_signals(descriptor: int) -> bool:
    """Whether ^C on a terminal is a signal."""
    return bool(termios.tcgetattr(descriptor)[3] & termios.ISIG)


def switch(descriptor: int, flag: int, on: bool) -> None:
    """Turn one of a terminal's local flags, such as `termios.ECHO`, on or off."""
    with suppress(termios.error, ValueError):
        settings = termios.tcgetattr(descriptor)
        if bool(settings[3] & flag) != on:
            settings[3] ^= flag
            termios.tcsetattr(descriptor, termios.TCSANOW, settings)


def open_pair(of_size: str, *, raw: bool = False) -> tuple[int, int]:
    """A new PTY: its master and its slave."""
    master, slave = os.openpty()
    resize(master, of_size)
    if raw:
        tty.setraw(slave)
    return master, slave


@contextmanager
def made_raw(descriptor: int) -> Generator[list[Any]]:
    """Hold somebody's terminal in raw mode, and give the settings that the last holder to leave restores."""
    device = os.fstat(descriptor).st_rdev
    with _lock:
        before, holders = _raw.get(device) or (termios.tcgetattr(descriptor), 0)
        _raw[device] = before, holders + 1
    try:
        tty.setraw(descriptor, termios.TCSADRAIN)
        yield before
    finally:
        with _lock, suppress(termios.error):
            if holders := _raw.pop(device)[1] - 1:
                _raw[device] = before, holders
            else:
                termios.tcsetattr(descriptor, termios.TCSANOW, before)
