"""Open and close a tape, as a `with` block, an `async with` block or a decorator."""

import functools
import inspect
import os
from collections.abc import Callable, Generator
from contextlib import ExitStack
from types import TracebackType
from typing import Any, TypeVar, cast

from ..cassettes._base.runtime import mocked_os
from . import kinds
from .child_programs.environment import ChildEnvironment
from .kinds import socket_guard
from .public_tape import Tape
from .tape import stack
from .tape.active import ActiveTape
from .tape.patches import Patches
from .workers import event_loops, processes, threads

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def begin(tape: ActiveTape) -> None:
    """Start sending calls to a tape."""
    mocked_os.see_through()
    tape.reset_call_limits()
    tape.test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0] or None
    tape.children = ChildEnvironment(tape, strict=False)
    tape.enclosing = (outer, *outer.enclosing) if (outer := stack.current()) else ()
    if not tape.settings.functions and not tape.held_functions:
        stack.push(tape, _install)
        return
    from .kinds.function.hooks import installed

    with ExitStack() as hooks:
        hooks.enter_context(installed(tape))
        stack.push(tape, _install)
        hooks.callback(tape.unhook)  # A thread of an earlier take may still need those hooks.
        tape.unhook = hooks.pop_all().close


def end(tape: ActiveTape) -> None:
    """Finish a tape's open calls, and stop sending calls to it."""
    mocked_os.see_through()
    try:
        if not tape.forked:
            tape.stop()
    finally:
        stack.pop(tape)
        socket_guard.forget(tape)
        if tape.children:
            tape.children.close()
        if tape.link:
            tape.link.close()


def _install(patches: Patches) -> None:
    threads.install(patches)
    event_loops.install(patches)
    processes.install(patches, begin)
    kinds.install(patches)


class Block:
    """The context manager that `capture.record` and `replay.use` return. Each use makes a new tape."""

    def __init__(self, make_tape: Callable[[], ActiveTape]) -> None:
        self._make_tape = make_tape
        self._tapes: list[ActiveTape] = []

    def __enter__(self) -> Tape:
        __tracebackhide__ = True
        mocked_os.see_through()
        tape = self._make_tape()
        begin(tape)
        self._tapes.append(tape)
        return Tape(tape)

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        __tracebackhide__ = True
        tape = self._tapes.pop()
        end(tape)
        miss = tape.take_misses(error)
        clean_exit = isinstance(error, SystemExit) and not error.code
        failure = miss or (None if clean_exit else error)
        if error and tape.fault_report:
            error.add_note(tape.fault_report)
        if not tape.forked:
            tape.finish(f"the block raised {type(failure).__name__}" if failure else None)
        if miss and miss is not error and not isinstance(error, KeyboardInterrupt):
            raise miss

    async def __aenter__(self) -> Tape:
        return self.__enter__()

    async def __aexit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        __tracebackhide__ = True
        self.__exit__(kind, error, traceback)

    def __call__(self, function: FunctionT) -> FunctionT:
        """Run each call of a function inside a tape of its own."""
        if inspect.isclass(function) or inspect.isasyncgenfunction(function):
            raise TypeError(
                "A tape can decorate a function, a coroutine or a generator. Use a with block here."
            )

        def plain(*args: Any, **kwargs: Any) -> Any:
            with Block(self._make_tape):
                return function(*args, **kwargs)

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            with Block(self._make_tape):
                return await function(*args, **kwargs)

        def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            with Block(self._make_tape):
                return (yield from cast(Generator[Any, Any, Any], function(*args, **kwargs)))

        wrapper = plain
        if inspect.iscoroutinefunction(function):
            wrapper = coroutine
        elif inspect.isgeneratorfunction(function):
            wrapper = generator
        return cast(FunctionT, functools.wraps(function)(wrapper))
