"""One call of a function that `functions` names."""

import asyncio
import inspect
import json
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from ....cassettes._base import clock
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds.function import FUNCTION, IN_ARGUMENT
from ....cassettes.model import FunctionOutcome, FunctionRequest
from ....cassettes.settings.ignore import Ignore
from ...tape import bypass, waiting
from ...tape.active import ActiveTape
from ...tape.call import Call
from ...tape.context.provenance import Provenance
from ...tape.draft import FunctionDraft
from ...tape.script import FunctionScript
from .. import socket_guard
from . import changes, contexts, exceptions, receivers, values
from .files import NamedFiles
from .receivers import Receiver

_CAN_BE_STORED = "JSON-like values, bytes, dates, enums, dataclasses and pydantic models can be stored"


def _dump(value: Any, label: str, write: Callable[[Any, str], Any] = values.write) -> bytes:
    try:
        return _line(write(value, label))
    except RecursionError:
        raise values.Unstorable(f"{label} contains itself") from None


def _can_be_stored(value: Any) -> bool:
    try:
        return bool(_dump(value, ""))
    except values.Unstorable:
        return False


def _line(stored: Any) -> bytes:
    return json.dumps(stored, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


@dataclass
class _Ending:
    result: Any = None
    error: Exception | SystemExit | None = None


class FunctionCall(Call[Any, FunctionRequest, FunctionOutcome]):
    """A call of a hooked function. Calls that the function makes itself are not recorded separately."""

    kind = FUNCTION

    def __init__(self, tape: ActiveTape, name: str, real: Callable[..., Any], args: Any, kwargs: Any) -> None:
        self._tape = tape
        self._run: Callable[[], Any] = lambda: real(*args, **kwargs)
        skipped = self._skipped = Ignore(tape.settings.ignore).names
        self._arguments, self._self = _by_name(real, args, kwargs)
        if "self" in skipped:
            skipped = self._skipped = skipped | {self._self}
        arguments = {key: value for key, value in self._arguments.items() if key not in skipped}
        self.request = FunctionRequest(name)
        #: The objects that are matched by their attributes, under their names among `_arguments`.
        self._receivers: dict[str, Receiver] = {}
        for key, value in arguments.items():
            if key != self._self and (parts := contexts.chosen(value)) is not None:
                del self._arguments[key]
                arguments[key] = self._take_context(key, parts)
        if self._self in arguments:
            self._receivers[self._self] = Receiver(arguments[self._self], tape, skipped)
            self.request = replace(self.request, unmatched=(self._self,))
            if not _can_be_stored(arguments[self._self]):  # Older recordings match on it, if it could be.
                del arguments[self._self]
        if self._receivers:
            self.request = receivers.described(self.request, self._receivers.values(), tape)
        for key, value in arguments.items():
            try:
                _dump(value, f"its argument {key}")
            except values.Unstorable as error:
                raise tape.miss(
                    f"A call of {name} cannot be recorded or matched, so it was not made: {error}.\n\n"
                    f"{_CAN_BE_STORED}. To leave it out: ignore=[{key!r}]"
                ) from None
        self.input = _dump(arguments, "")
        self._files = NamedFiles(arguments if b'"/' in self.input else {}, tape.settings.root)
        if files := self._files.read():
            self.request = replace(self.request, files=files)

    def _take_context(self, argument: str, parts: dict[str, Any]) -> dict[str, Any]:
        """Return the plain values of a context. Its objects are treated as `self` is."""
        plain: dict[str, Any] = {}
        for name, part in parts.items():
            key = f"{argument}.{name}"
            if name in self._skipped:
                self._arguments[key] = part
                self._skipped = self._skipped | {key}
            elif values.is_scalar(part):
                plain[name] = part
            else:
                self._arguments[key] = part
                self._receivers[key] = Receiver(part, self._tape, self._skipped, f"{IN_ARGUMENT}{key}.")
        return plain

    def record(self, draft: FunctionDraft, provenance: Provenance) -> Any:
        """Call the real function, and store its result or exception."""
        __tracebackhide__ = True
        watch = self._watch()
        with self._recording(draft, provenance) as ending:
            ending.result = self._run()
        return self._store(draft, watch, ending)

    def play(self, script: FunctionScript) -> Any:
        """Return the recorded result, or raise the recorded exception."""
        __tracebackhide__ = True
        if wait := self._time_taken(script):
            clock.sleep(wait)
        while wait := script.turn():
            clock.sleep(wait)
        return self._replay_result(script)

    def _watch(self) -> changes.Watch:
        lost = {name: receiver.lost for name, receiver in self._receivers.items()}
        return changes.Watch(self._arguments, self._skipped, lost)

    @contextmanager
    def _recording(self, draft: FunctionDraft, provenance: Provenance) -> Generator[_Ending]:
        """Run the real call past the hooks, and catch its exception. Store a cancellation."""
        draft.source = replace(provenance.here, name=self.request.function)
        draft.request = replace(draft.request, files=self._files.inputs(draft.request.files))
        draft.restart_clock()
        ending = _Ending()
        for receiver in self._receivers.values():
            receiver.begin()
        try:
            with bypass.live(), socket_guard.lifted(), self._files.noting_writes():
                yield ending
        except (Exception, SystemExit) as error:
            ending.error = error
        except asyncio.CancelledError:
            draft.add("cancelled", b"1")
            draft.end(FunctionOutcome(cancelled=True))
            raise
        finally:
            if False in [receiver.end() for receiver in self._receivers.values()]:
                draft.request = replace(draft.request, state=None)

    def _store(self, draft: FunctionDraft, watch: changes.Watch, ending: _Ending) -> Any:
        """Store how the real call ended, and end this one in the same way."""
        __tracebackhide__ = True
        name, error = self.request.function, ending.error
        advice = "To do without that change, leave the argument or attribute out: ignore=['NAME']"
        try:
            changed = watch.changes(ending.result)
            advice = "Name a function that returns those."
            data = self._dump_ending(ending, is_argument=any("returned" in each for each in changed))
            draft.add("result", data)
            if changed:
                draft.add("changes", _line(changed))
            if self._files.written:
                draft.add("written", _dump(self._files.written, "a file"))
            own = self._receivers.get(self._self)
            if own and own.is_ambiguous(self.request, self.input or b"", data):
                draft.error = FieldtapeError(
                    f"{name} gave different answers on two objects that a replay cannot tell apart. "
                    "Nothing was stored.\nGive them an attribute that differs, such as a name. To play "
                    "their calls in recorded order: ignore=['self']"
                )
        except values.Unstorable as why:
            draft.error = FieldtapeError(
                f"A call of {name} cannot be stored: {why}. Nothing was stored.\n{_CAN_BE_STORED}. {advice}"
            )
        draft.end(FunctionOutcome(raised=None if error is None else values.name_of(type(error))))
        if draft.error:
            raise draft.error from error
        if error is not None:
            exceptions.raise_again(error)
        return ending.result

    @staticmethod
    def _dump_ending(ending: _Ending, *, is_argument: bool) -> bytes:
        try:
            if ending.error is None:
                data = _dump(ending.result, "the result")
            else:
                data = _dump(ending.error, "the exception", values.write_raised)
            values.read(json.loads(data))
        except values.Unstorable:
            if not is_argument:
                raise
            return _line(None)
        return data

    @staticmethod
    def _time_taken(script: FunctionScript) -> float:
        return script.pace * max((event.at for event in script.whole().events), default=0)

    def _replay_result(self, script: FunctionScript) -> Any:
        __tracebackhide__ = True
        recording = script.whole()
        if recording.outcome.cancelled:
            raise script.overrun("The recorded call was cancelled before it returned, and this one was not.")
        try:
            value = values.read(json.loads(recording.stream("result") or "null"))
            if changed := recording.stream("changes"):
                value = self._change_arguments(json.loads(changed), value)
        except (ValueError, RecursionError) as error:
            raise script.overrun(f"Its result cannot be given back: {error}.") from None
        if written := recording.stream("written"):
            try:
                self._files.restore(values.read(json.loads(written)))
            except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
                raise script.overrun(f"Its files cannot be given back: {error}.") from None
        if recording.outcome.raised and isinstance(value, Exception | SystemExit):
            exceptions.raise_again(value)
        return value

    def _change_arguments(self, changed: Any, result: Any) -> Any:
        for receiver in self._receivers.values():
            receiver.begin()
        try:
            return changes.apply(changed, self._arguments, self._receivers, result)
        finally:
            for receiver in self._receivers.values():
                receiver.end()


class AsyncFunctionCall(FunctionCall):
    """A call of a hooked coroutine function."""

    async def record(self, draft: FunctionDraft, provenance: Provenance) -> Any:
        """Await the real function, and store its result or exception."""
        __tracebackhide__ = True
        watch = self._watch()
        with self._recording(draft, provenance) as ending:
            ending.result = await self._run()
        return self._store(draft, watch, ending)

    async def play(self, script: FunctionScript) -> Any:
        """Replay the result. A call that was cancelled when recorded waits to be cancelled again."""
        recording, wait = script.whole(), self._time_taken(script)
        if recording.outcome.cancelled:
            wait = 2 * max((event.at for event in recording.events), default=0) + script.patience
        if wait:
            await waiting.pause(wait)
        elif recording.stream("changes") and asyncio._get_running_loop():
            await waiting.let_others_run()  # so that calls which began together see the same arguments
        while wait := script.turn():
            await waiting.pause(wait)
        return self._replay_result(script)


def _by_name(function: Callable[..., Any], args: Any, kwargs: Any) -> tuple[dict[str, Any], str]:
    """Return the arguments by name, with defaults, and the name of `self` or `cls` if there is one."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-ins have none
        return {"args": list(args), **kwargs}, ""
    try:
        bound = signature.bind(*args, **kwargs)
    except TypeError:  # a decorator may supply some of them
        bound = inspect.signature(function, follow_wrapped=False).bind(*args, **kwargs)
    bound.apply_defaults()
    arguments: dict[str, Any] = {}
    receiver = ""
    for number, (name, value) in enumerate(bound.arguments.items()):
        parameter = bound.signature.parameters[name]
        if parameter.kind is parameter.VAR_KEYWORD:
            arguments |= value
        elif not number and (name in ("self", "cls") or _is_method_of(value, function)):
            arguments[name], receiver = value, name
        elif value is not parameter.default or isinstance(value, str | int | float | None):
            arguments[name] = value  # Other defaults, such as sentinels, may differ from run to run.
    return arguments, receiver


def _is_method_of(value: Any, function: Callable[..., Any]) -> bool:
    """Whether a function was defined in the class of its first argument, and not as a static method."""
    owner, _, name = getattr(function, "__qualname__", "").rpartition(".")
    classes = inspect.getmro(value if inspect.isclass(value) else value.__class__)
    held = (vars(cls).get(name) for cls in classes if cls.__qualname__ == owner)
    return any(not isinstance(each, staticmethod) for each in held)
