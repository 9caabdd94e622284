"""Refuse the network traffic that no hook serves, so that it is neither live on replay nor left unrecorded.

`policy` decides. `python_sockets` and `native` ask it before each look-up, connection and send.
"""

import os
import sys
from collections.abc import Generator
from contextlib import contextmanager
from functools import cache
from types import ModuleType

from ...tape.active import ActiveTape
from ...tape.patches import Patches
from . import known_clients, policy, python_sockets


def install(patches: Patches) -> None:
    """Guard the sockets of Python code, and those of native code as far as this system allows."""
    python_sockets.install(patches)
    (_native_guard() or known_clients).install(patches)


@contextmanager
def lifted() -> Generator[None]:
    """Let every thread reach the network during a call that is being recorded.

    `bypass.live` is not enough for that, since the threads of a pool or a native library do not inherit it.
    """
    policy.lifted_by[call := object()] = policy.tape_behind_bypass()
    try:
        _update_native_guard()
        yield
    finally:
        policy.lifted_by.pop(call, None)
        _update_native_guard()


def forget(tape: ActiveTape) -> None:
    """Put the guard back if a tape has ended during such a call."""
    for call in [call for call, owner in policy.lifted_by.copy().items() if owner is tape]:
        policy.lifted_by.pop(call, None)
        _update_native_guard()


def _update_native_guard() -> None:
    if native := _native_guard():
        native.update()


@cache
def _native_guard() -> ModuleType | None:
    """Return the guard for native code, if this system can run it."""
    if sys.platform != "linux" or os.uname().machine != "x86_64" or sys.maxsize < 2**32:
        return None
    try:
        from . import native

        native.try_out()
    except (ImportError, AttributeError, OSError):
        return None
    return native
