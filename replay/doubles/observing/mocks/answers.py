"""Follow each call of a double that has a role, and note what it answered."""

import threading
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from sys import getrefcount, modules, version_info
from types import AsyncGeneratorType, CoroutineType, FunctionType, GeneratorType, MethodType
from typing import Any

from ...observation import FindRecording, Note, Observation, Place, Value
from ..describing import describe
from ..peeking import is_a, peek
from ..real_answers import note_observed_call, real_calls
from ..wrappers import DryRun, dry_run, stop_at_a_double
from .exchanges import Exchange, Part, output_type, process_request
from .originals import Arguments, Original
from .roles import Patch, Role, Roles

_here = threading.local()
_STREAMS = (GeneratorType, AsyncGeneratorType)
_LIVE_RESULTS = (("object", "Response"), ("object", "Popen"))
_ONE_AT_A_TIME = ("readline", "__next__", "__anext__")
#: The most calls of one double in one test that are followed.
_MOST_CALLS = 50
_LIBRARY_TRIES, _OWN_TRIES = 2, 12


def quietly(step: Callable[..., Any], *args: Any) -> Any:
    """Take a step of our own. Its faults never reach the test, and the doubles that it meets go unseen."""
    if vars(_here).get("is_busy"):
        return None
    _here.is_busy = True
    try:
        return step(*args)
    except Exception:
        return None
    finally:
        _here.is_busy = False


class Answers:
    """The answers of the running test."""

    def __init__(self, note: Note, find: FindRecording, roles: Roles) -> None:
        self._note, self._find, self._roles = note, find, roles
        self.patches: list[Patch] = []
        self._exchanges: list[Exchange] = []
        self._streams: list[tuple[Observation, list[Value]]] = []
        self._dry_runs: Counter[str] = Counter()
        self._have_made_calls: set[str] = set()
        self._counts: dict[tuple[Place, ...], int] = {}

    def take(
        self, role: Role, given: Arguments, value: Any, error: Exception | None
    ) -> Callable[[Any], None]:
        """Take what a call returned or raised. Return what takes its items, should it be a stream."""
        real = role.stands_for
        if isinstance(real, Part):
            return self._take_part(role, real, given, value, error)
        if real.is_entering or (real.form == "class" and not real.kind):
            self._roles.give(value, replace(role, stands_for=real.result(given), names=()))
            return _ignore
        self._counts[role.made_at] = count = self._counts.get(role.made_at, 0) + 1
        if count > _MOST_CALLS or is_a(error, (AssertionError, StopIteration, StopAsyncIteration)):
            return _ignore
        if real.kind == "process":
            call, output = process_request(real.name, given), output_type(real.name, given)
            return self._begin(
                role, Exchange(role.made_at, real.name, call, output_type=output), value, error
            )
        returned = Value("raised", type(error).__name__) if error else describe(value)
        has_fake_method = any(is_a(peek(value, name), FunctionType) for name in ("json", "communicate"))
        is_hidden = has_fake_method or is_a(value, _STREAMS)
        says_nothing = returned.type in ("unknown", "none") and not real.kind and not is_hidden
        run = DryRun() if says_nothing else self._dry_run(role, real, given)
        if run.calls and (real.kind == "http" or _is_passed_on(run, returned)):
            return self._begin(role, Exchange(role.made_at, real.name, run.calls[0]), value, error)
        if not run.calls and not error:  # It may have made a client, or a stream that has yet to be opened.
            self._roles.give(value, replace(role, stands_for=real.result(given), names=()))
        if not run.calls and not (run.obstacle and real.is_near_a_boundary):
            return _ignore
        seen = Observation(role.made_at, real.name, run.calls, returned, run.real, run.obstacle)
        if not is_a(value, _STREAMS):
            self._note(seen)
            return _ignore
        items: list[Value] = []
        self._streams.append((seen, items))
        return lambda item: items.append(describe(item))

    def _dry_run(self, role: Role, real: Original, given: Arguments) -> DryRun:
        """Work out the real calls. A function that has made none so far gets only a few tries."""
        tries = _LIBRARY_TRIES if real.is_installed else _OWN_TRIES
        is_promising = real.name in self._have_made_calls or real.is_near_a_boundary
        if self._dry_runs[real.name] >= tries and not is_promising:
            return DryRun()
        run = dry_run(real.call(given), self._find, place=(role.made_at, real.name), undo=self._undo)
        self._dry_runs[real.name] += 1
        if run.calls:
            self._have_made_calls.add(real.name)
        return run

    def _begin(
        self, role: Role, exchange: Exchange, value: Any, error: Exception | None
    ) -> Callable[[Any], None]:
        self._exchanges.append(exchange)
        if error:
            exchange.fail(error)
            return _ignore
        whole = replace(role, stands_for=exchange.whole, names=())

        def take(answer: Any) -> None:
            exchange.whole.take(answer)
            self._roles.give(answer, whole)

        take(value)
        return take  # A fake that is a `contextmanager` yields its answer.

    def _take_part(
        self, role: Role, part: Part, given: Arguments, value: Any, error: Exception | None
    ) -> Callable[[Any], None]:
        if error:
            if part.name in ("both", "failure", "exit_code") and "status" not in part.exchange.parts:
                part.exchange.fail(error)
            return _ignore
        if part.name == "both":
            part.exchange.stdin = given.args[0] if given.args else given.kwargs.get("input")
        is_more = bool(role.names) and role.names[-1] in _ONE_AT_A_TIME
        part.take(value, is_more=is_more)
        if part.name != "json":
            self._roles.give(value, replace(role, names=()))
        return lambda item: part.take(item, is_more=True)

    def _undo(self) -> None:
        for patch in reversed(self.patches):
            if patch.is_active:
                setattr(patch.owner, patch.name, patch.real)
        if module := modules.get("pytest_subprocess.process_dispatcher"):  # It replaces `Popen` by itself.
            for fake in module.ProcessDispatcher.process_list[::-1]:
                module.ProcessDispatcher.deregister(fake)
        _here.is_busy = False  # The dry run must stop at a double that is still within its reach.

    def end_test(self) -> None:
        """Note the answers that the test may have read bit by bit, and forget the patches that it undid."""
        exchanges, streams = self._exchanges, self._streams
        self._exchanges, self._streams, self._counts = [], [], {}
        for exchange in exchanges:
            with suppress(Exception):
                if seen := exchange.observation():
                    self._note(seen)
        for seen, items in streams:
            self._note(replace(seen, returned=Value("list", items=tuple(items))) if items else seen)
        active = [patch for patch in self.patches if patch.is_active]
        for patch in reversed(self.patches):
            while patch.undo and patch not in active:
                patch.undo.pop()()
        self.patches = active
        self._roles.keep(active)


class Call:
    """One call of a double, around which this is a context manager. `made` is the object of an `__init__`."""

    def __init__(self, answers: Answers, role: Role, given: Arguments, made: object = None) -> None:
        stop_at_a_double()
        real, patch = role.stands_for, role.patch
        if patch and patch.receiver is not None and isinstance(real, Original) and not real.steps:
            role = replace(role, stands_for=replace(real, start=MethodType(real.start, patch.receiver.pop())))
        preset, role = role.preset, replace(role, preset=Arguments())
        kwargs = {
            name: item for name, item in given.kwargs.items() if preset.kwargs.get(name, preset) is not item
        }
        given = Arguments(given.args[len(preset.args) :], kwargs)
        self._take = partial(quietly, answers.take, role, given)
        self._real, self._made = real, made
        self._is_spy = False

    def __enter__(self) -> None:
        self._before = real_calls()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(self._real, Original):
            self._is_spy = real_calls() > self._before
            if self._real.form != "class" or self._real.kind:
                note_observed_call()  # A double that passes this one's answer on has not invented it.
        if isinstance(error, Exception) and not self._is_spy:
            self._take(None, error)

    def returns(self, value: Any, *, may_tap: bool = True) -> Any:
        """Take the result, and return it. A generator or coroutine that the call made is tapped."""
        if self._is_spy:
            return value
        is_new = may_tap and _is_unshared(value)
        if is_a(value, CoroutineType):
            return self._awaited(value) if is_new else value
        see = self._take(value if self._made is None else self._made, None) or _ignore
        if is_new and see is not _ignore:
            return _tap(value, see) if is_a(value, GeneratorType) else _tap_async(value, see)
        return value

    async def _awaited(self, coroutine: Any) -> Any:
        with self:
            value = await coroutine
        return self.returns(value)


def _is_passed_on(run: DryRun, typed: Value) -> bool:
    """Whether a wrapper returns a response or a process, whose double answers only when it is read."""
    is_live = run.real is not None and (run.real.type, run.real.text) in _LIVE_RESULTS
    return is_live and len(run.calls) == 1 and typed.type in ("object", "unknown")


def _is_unshared(value: object) -> bool:
    """Whether it is a generator or coroutine that only we hold, so that none can tell it from our tap."""
    # The hook's variable, two parameters, and the argument of `getrefcount`. From 3.14 on, some are borrowed.
    holders = 2 if version_info >= (3, 14) else 4
    return is_a(value, (*_STREAMS, CoroutineType)) and getrefcount(value) <= holders


def _ignore(_: object) -> None:
    pass


def _tap(items: Any, see: Callable[[Any], None]) -> Generator[Any, Any, Any]:
    step, sent = items.send, None
    while True:
        try:
            item = step(sent)
        except StopIteration as end:
            return end.value
        quietly(see, item)
        try:
            step, sent = items.send, (yield item)
        except BaseException as error:
            step, sent = items.throw, error


async def _tap_async(items: Any, see: Callable[[Any], None]) -> AsyncGenerator[Any, Any]:
    step, sent = items.asend, None
    while True:
        try:
            item = await step(sent)
        except StopAsyncIteration:
            return
        quietly(see, item)
        try:
            step, sent = items.asend, (yield item)
        except GeneratorExit:
            await items.aclose()
            raise
        except BaseException as error:
            step, sent = items.athrow, error
