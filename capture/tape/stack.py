"""Track the open tapes, and decide which of them a call belongs to.

A tape covers the whole process. Its opener is the thread or task that opened it, and new threads and
tasks inherit their creator's openers. When several tapes are open, a call goes to the innermost tape of
the nearest opener.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from . import bypass
from .patches import Patches

if TYPE_CHECKING:
    from .active import ActiveTape

_open: dict[ActiveTape, object] = {}  # Tape to opener, outermost first. Replaced, never mutated.
_lock = threading.RLock()
_patches = Patches()
_context_openers: ContextVar[tuple[object, ...]] = ContextVar("fieldtape_openers", default=())


def current() -> ActiveTape | None:
    """Return the tape that a call made here belongs to."""
    tapes = _open
    if not tapes or bypass.is_on.get():
        return None
    if len(tapes) > 1:
        for opener in (*reversed(_openers()), next(iter(tapes.values()))):
            for tape in reversed(tapes):
                if tapes[tape] == opener:
                    return tape
    return next(iter(tapes))


def push(tape: ActiveTape, install: Callable[[Patches], None]) -> None:
    """Open a tape. The first one puts the hooks in place, by calling `install`."""
    global _open
    opener = _current_opener()
    with _lock:
        if not _open:
            try:
                _patches.wrap(threading.Thread, "start", _inherit_openers)
                install(_patches)
            except BaseException:
                _patches.undo()
                raise
        _open = {**_open, tape: opener}
        others = (other for other in _context_openers.get() if other != opener and other in _open.values())
        _context_openers.set((*others, opener))


def pop(tape: ActiveTape) -> None:
    """Close a tape. The last one takes the hooks away."""
    global _open
    with _lock:
        _open = {other: opener for other, opener in _open.items() if other is not tape}
        if not _open:
            _patches.undo()


def _current_opener() -> object:
    task = None
    if (asyncio := sys.modules.get("asyncio")) and asyncio._get_running_loop():
        task = asyncio.current_task()
    if not task and (trio := sys.modules.get("trio.lowlevel")):
        with suppress(RuntimeError):
            task = trio.current_task()
    return threading.get_ident(), id(task)


def _openers() -> tuple[object, ...]:
    return (*getattr(threading.current_thread(), "_fieldtape_openers", ()), *_context_openers.get())


def _inherit_openers(start: Callable[[threading.Thread], None]) -> Callable[[Any], None]:
    def start_thread(thread: Any) -> None:
        thread._fieldtape_openers = _openers()
        start(thread)

    return start_thread


def _before_fork() -> None:
    if tape := current():
        tape.misses.expect_fork()


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()  # its holder may be a thread that the fork did not copy


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
