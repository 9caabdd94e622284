"""A tape's life as a `with` block, an `async with` block or a decorator."""

import functools
import inspect
from collections.abc import Callable, Generator
from contextlib import ExitStack
from types import TracebackType
from typing import Any, Generic, TypeVar, cast

from . import kinds
from .tape import stack
from .tape.active import Tape

TapeT = TypeVar("TapeT", bound=Tape)
FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def begin(tape: Tape) -> None:
    """Start sending calls to a tape."""
    tape.count_afresh()
    if not tape.settings.functions:
        stack.push(tape, kinds.install)
        return
    from .kinds.function.hooks import hook

    with ExitStack() as hooks:
        for name in dict.fromkeys(tape.settings.functions):
            hooks.callback(hook(name))
        stack.push(tape, kinds.install)
        tape.unhook = hooks.pop_all().close


def end(tape: Tape) -> None:
    """Wrap up a tape's calls, and stop sending it more."""
    try:
        if not tape.forked:
            tape.stop()
    finally:
        stack.pop(tape)
        tape.unhook()
        if not tape.forked:
            tape.end_reach()
        tape.misses.collect_forks()


class Block(Generic[TapeT]):
    """What `capture.record` and `replay.use` return. Each use of it makes a new tape."""

    def __init__(self, make: Callable[[], TapeT]) -> None:
        self._make = make
        self._tapes: list[TapeT] = []

    def __enter__(self) -> TapeT:
        __tracebackhide__ = True
        tape = self._make()
        begin(tape)
        self._tapes.append(tape)
        return tape

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        __tracebackhide__ = True
        tape = self._tapes.pop()
        end(tape)
        miss = tape.take_misses(error)
        clean_exit = isinstance(error, SystemExit) and not error.code
        failure = miss or (None if clean_exit else error)
        if error and tape.remark:
            error.add_note(tape.remark)
        if not tape.forked:
            tape.finish(failure and f"the block raised {type(failure).__name__}")
        if miss and miss is not error and not isinstance(error, KeyboardInterrupt):
            raise miss

    async def __aenter__(self) -> TapeT:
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
            with Block(self._make):
                return function(*args, **kwargs)

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            with Block(self._make):
                return await function(*args, **kwargs)

        def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            with Block(self._make):
                return (yield from cast(Generator[Any, Any, Any], function(*args, **kwargs)))

        wrapper = plain
        if inspect.iscoroutinefunction(function):
            wrapper = coroutine
        elif inspect.isgeneratorfunction(function):
            wrapper = generator
        return cast(FunctionT, functools.wraps(function)(wrapper))
