"""Run a worker process's code under a copy of a tape. These objects are pickled, or inherited by a fork."""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...cassettes.errors import Miss
from ..child_programs.environment import ChildEnvironment
from ..tape import bypass, stack
from ..tape.active import ActiveTape
from ..tape.context import baseline
from . import imports
from .links import CopyLink, TapeLink, Ticket, ticket_for

Begin = Callable[[ActiveTape], None]

#: The folder of the tape under which this process got its variables.
_inherited_from: list[object] = []
_last_copy: dict[object, ActiveTape] = {}  # Most of a pool's tasks come from the same tape as the last.


@dataclass
class Task:
    """A function that runs under the tape that submitted it."""

    function: Callable[..., Any] | imports.Pickled
    ticket: Ticket
    begin: Begin

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Run the function. Its calls are reported before its result is."""
        __tracebackhide__ = True
        with _copy(self.ticket, self.begin) as tape:
            return self._loaded(tape)(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        first = imports.Unpickled(imports.begin, (partial(importing, self.ticket, self.begin),))
        return _unpickled, (first, type(self), self.function, self.ticket, self.begin)

    def _loaded(self, tape: ActiveTape) -> Callable[..., Any]:
        if isinstance(self.function, imports.Pickled):
            with tape.repeating():
                self.function = self.function.load()
        return self.function


def _unpickled(_first: None, task: type[Task], *fields: Any) -> Task:
    return task(*fields)


@contextmanager
def importing(ticket: Ticket, begin: Begin) -> Generator[None]:
    """Cover a worker's imports. How many workers make them depends on the machine and on timing."""
    with _copy(ticket, begin) as tape, tape.repeating():
        yield


@contextmanager
def _copy(ticket: Ticket, begin: Begin) -> Generator[ActiveTape]:
    imports.end()
    key = os.getpid(), ticket.folder
    if not (tape := _last_copy.get(key)):
        _last_copy.clear()
        with bypass.live():
            tape = _last_copy[key] = ticket.copy_tape()
        CopyLink(tape, ticket)
    begin(tape)
    tape.test = ticket.test
    baseline.begin_worker(ticket.start, inherits_variables=ticket.folder in _inherited_from)
    try:
        yield tape
    finally:
        _finish(tape)
        stack.pop(tape)


class Initializer(Task):
    """A pool's initializer. How many workers run it depends on the machine and on timing."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> None:
        """Run the function, and leave a file that says so."""
        try:
            # A miss has been reported. If it ended the worker, the pool would start new ones for ever.
            with _copy(self.ticket, self.begin) as tape, tape.repeating(), suppress(Miss):
                self._loaded(tape)(*args, **kwargs)
        finally:
            with suppress(FileNotFoundError):
                (self.ticket.folder / f"ready-{os.getpid()}").touch()


@dataclass
class Run:
    """Stands in for the `run` method of a process. A pool's worker starts with no tape."""

    process: Any
    ticket: Ticket | None
    begin: Begin
    is_pools: bool

    def __call__(self) -> None:
        """Run the process."""
        del self.process.run
        imports.end()
        bypass.is_on.set(False)
        stack.leave_all()
        method = getattr(self.process, "_start_method", None) or sys.modules[
            "multiprocessing"
        ].get_start_method(allow_none=True)
        _inherited_from[:] = [self.ticket.folder] if self.ticket and method in ("fork", "spawn") else []
        if self.is_pools or not self.ticket:
            self.process.run()
            return
        Task(self._run_and_join, self.ticket, self.begin)()

    def _run_and_join(self) -> None:
        try:
            self.process.run()
        finally:
            # The process would wait for them next. Their calls are its calls.
            for thread in threading.enumerate():
                is_own = (
                    hasattr(thread, "_fieldtape_first_origin") and thread is not threading.current_thread()
                )
                if is_own and not thread.daemon:
                    thread.join()


def prepare_fork() -> None:
    """Share the tapes that a fork is about to inherit."""
    for tape in stack.open_tapes():
        ticket_for(tape)


def continue_after_fork() -> None:
    """Turn the tapes that a fork has inherited into copies."""
    for tape in stack.open_tapes():
        if isinstance(tape.link, TapeLink | CopyLink):
            tape.forget_calls()
            tape.children = ChildEnvironment(tape, strict=False)
            CopyLink(tape, tape.link.ticket)

    def finish_and_exit(status: int) -> None:
        try:
            _finish_copies()
        finally:
            real_exit(status)

    real_exit, os._exit = os._exit, finish_and_exit
    atexit.register(_finish_copies)


def _finish_copies() -> None:
    for tape in stack.open_tapes():
        if isinstance(tape.link, CopyLink):
            _finish(tape)


def _finish(tape: ActiveTape) -> None:
    if tape.children:
        tape.children.close()
    if tape.link:
        tape.link.close()
