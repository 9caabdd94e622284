"""Track the open tapes, and decide which of them a call belongs to.

A tape covers the whole process. Its opener is the thread or task that opened it, and new threads and
tasks inherit their creator's openers. When several tapes are open, a call goes to the innermost tape of
the nearest opener.

Work that was started under a tape has an `Origin`, and may outlive the tape. It holds the hooks in place
until it ends, so that its later calls can be refused.
"""

from __future__ import annotations

import os
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...cassettes._base import clock
from ...cassettes._base.runtime import mocked_os
from ..clocks import travel
from . import bypass
from .context import baseline
from .patches import Patches

if TYPE_CHECKING:
    from .active import ActiveTape


@dataclass(eq=False)
class Origin:
    """The tape under which a thread, a task or a job was started. Without one, it is untaped work."""

    tape: ActiveTape | None = None
    #: Returns what answers in the tape's place, once that has ended.
    after_end: Callable[[], ActiveTape | None] = lambda: None
    #: A task that outlived its own tape has taken this one from a job.
    is_borrowed: bool = False
    #: It accepts connections, and each may be kept open for later tapes.
    is_server: bool = False
    #: When it was started or submitted, and when a thread or a job ran to its end, on `clock.ticks`.
    made_at: float = field(default_factory=clock.ticks)
    done_at: float | None = None

    @property
    def has_ended(self) -> bool:
        """Whether the work has outlived its tape."""
        return self.tape is not None and self.tape not in _open


@dataclass(frozen=True)
class Worker:
    """A thread, a task or a pool's job, as the maker of a call."""

    thread: int
    task: Any
    #: None for the opener of the tape, and for work that is older than the tape.
    origin: Origin | None

    @staticmethod
    def here() -> Worker:
        """Return the one that is running."""
        work = origin()
        return Worker(threading.get_ident(), _current_task(), work if work and work.tape else None)

    @property
    def is_trio(self) -> bool:
        """Whether it is a task of trio, whose tasks have no origins."""
        return hasattr(self.task, "parent_nursery")

    @property
    def is_done(self) -> bool:
        """Whether it has run to its end."""
        if self.task:
            return self.task.coro.cr_frame is None if self.is_trio else self.task.done()
        return bool(self.origin and self.origin.done_at)


#: The origin of a task or a callback. A thread's is its attribute `_fieldtape_origin`.
context_origin: ContextVar[Origin | None] = ContextVar("fieldtape_origin", default=None)

_open: dict[ActiveTape, object] = {}  # Tape to opener, outermost first. Replaced, never mutated.
_opened_in: dict[ActiveTape, Origin | None] = {}
_holds: dict[ActiveTape, int] = {}  # Being open counts as one.
_lock = threading.RLock()
_patches = Patches()
_context_openers: ContextVar[tuple[object, ...]] = ContextVar("fieldtape_openers", default=())


def current() -> ActiveTape | None:
    """Return the tape that a call made here belongs to."""
    tapes = _open
    if not _holds or bypass.is_on.get():
        return None
    mocked_os.see_through()
    # Work that has outlived its tape may still open one of its own.
    if (work := origin()) and work.has_ended and work not in list(_opened_in.values()):
        return work.after_end()
    if len(tapes) > 1:
        for opener in (*reversed(openers()), next(iter(tapes.values()))):
            for tape in reversed(tapes):
                if tapes[tape] == opener:
                    return tape
    return next(iter(tapes), None)


def open_tapes() -> list[ActiveTape]:
    """Return the open tapes, outermost first."""
    return list(_open)


def origin() -> Origin | None:
    """Return the origin of the running code."""
    return context_origin.get() or getattr(threading.current_thread(), "_fieldtape_origin", None)


def is_open(tape: ActiveTape | None) -> bool:
    """Whether a tape has been pushed, and not yet popped."""
    return tape in _open


def push(tape: ActiveTape, install: Callable[[Patches], None]) -> None:
    """Open a tape, and put the hooks in place by calling `install`, unless they are there."""
    global _open
    opener = _current_opener()
    with _lock:
        baseline.begin_tape(is_outermost=not _open)
        needs_hooks = not _holds or (not _open and not _patches.are_in_place)
        _holds[tape] = _holds.get(tape, 0) + 1
        if needs_hooks:
            try:
                _patches.undo()
                install(_patches)
            except BaseException:
                _patches.is_partial = True  # Older work may keep these hooks, and the next tape needs all.
                _release(tape)
                raise
        _open = {**_open, tape: opener}
        _opened_in[tape] = origin()
        others = (other for other in _context_openers.get() if other != opener and other in _open.values())
        _context_openers.set((*others, opener))
        _show_time()


def pop(tape: ActiveTape) -> None:
    """Close a tape. The hooks go with the last one, or with the last work that outlives it."""
    global _open
    with _lock:
        if tape not in _open:
            return
        _open = {other: opener for other, opener in _open.items() if other is not tape}
        del _opened_in[tape]
        _show_time()
    _release(tape)


def show_real_time(tape: ActiveTape) -> None:
    """Let the code under a tape see the real time from now on, because it is about to reach a real thing."""
    with _lock:
        tape.clock = (tape.clock or travel.Clock()).left()
        _show_time()


def _show_time() -> None:
    travel.show(next((tape.clock for tape in reversed(_open) if tape.clock), None))


def work_under(tape: ActiveTape) -> int:
    """Count the threads, tasks, jobs and timers that were started under an open tape, and have not ended."""
    return _holds.get(tape, 1) - 1


def hold(tape: ActiveTape, work: object) -> Callable[[], object]:
    """Keep the hooks in place, until the returned function is called or `work` is garbage."""
    with _lock:
        _holds[tape] = _holds.get(tape, 0) + 1
    release = weakref.finalize(work, _release, tape)
    release.atexit = False  # A daemon thread runs on while the interpreter exits.
    return release


def leave_all() -> None:
    """Forget the tapes and the work that a forked process has inherited."""
    global _open
    _open = {}
    _opened_in.clear()
    _show_time()
    context_origin.set(None)
    vars(threading.current_thread()).pop("_fieldtape_origin", None)
    while _holds:
        _holds.popitem()[0].unhook()
    _patches.undo()


def _release(tape: ActiveTape) -> None:
    with _lock:
        if tape not in _holds:
            return
        _holds[tape] -= 1
        if _holds[tape]:
            return
        del _holds[tape]
        if not _holds:
            _patches.undo()
    tape.unhook()


def _current_opener() -> object:
    return threading.get_ident(), id(_current_task())


def _current_task() -> Any:
    task = None
    if (asyncio := sys.modules.get("asyncio")) and asyncio._get_running_loop():
        task = asyncio.current_task()
    # trio installs its hooks for async generators while it runs, and asking it otherwise raises, slowly.
    if not task and sys.get_asyncgen_hooks().firstiter and (trio := sys.modules.get("trio.lowlevel")):
        with suppress(RuntimeError):
            task = trio.current_task()
    return task


def openers() -> tuple[object, ...]:
    """Return the threads and tasks whose tapes the running code sees, the nearest last."""
    return (*getattr(threading.current_thread(), "_fieldtape_openers", ()), *_context_openers.get())


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()  # its holder may be a thread that the fork did not copy


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
