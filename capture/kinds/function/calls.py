"""One call of a function that `functions` names."""

import asyncio
import inspect
import json
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds.function import FUNCTION
from ....cassettes.model import FunctionOutcome, FunctionRequest
from ....cassettes.settings.ignore import Ignore
from ...tape import bypass
from ...tape.active import ActiveTape
from ...tape.call import Call
from ...tape.draft import FunctionDraft
from ...tape.provenance import Provenance
from ...tape.script import FunctionScript
from .. import socket_guard
from . import values

_CAN_BE_STORED = "JSON-like values, bytes, dates, enums, dataclasses and pydantic models can be stored"


def _dump(value: Any, label: str) -> bytes:
    try:
        text = json.dumps(values.write(value, label), ensure_ascii=False)
    except RecursionError:
        raise values.Unstorable(f"{label} contains itself") from None
    return text.encode(errors="backslashreplace") + b"\n"


class FunctionCall(Call[Any, FunctionRequest, FunctionOutcome]):
    """A call of a hooked function. Calls that the function makes itself are not recorded separately."""

    kind = FUNCTION

    def __init__(self, tape: ActiveTape, name: str, real: Callable[..., Any], args: Any, kwargs: Any) -> None:
        self.request = FunctionRequest(name)
        self._tape = tape
        self._run: Callable[[], Any] = lambda: real(*args, **kwargs)
        skipped = Ignore(tape.settings.ignore).names
        arguments = {key: value for key, value in _by_name(real, args, kwargs).items() if key not in skipped}
        for key, value in arguments.items():
            try:
                _dump(value, f"its argument {key}")
            except values.Unstorable as error:
                raise tape.miss(
                    f"A call of {name} cannot be recorded or matched, so it was not made: {error}.\n\n"
                    f"{_CAN_BE_STORED}. To leave it out: ignore=[{key!r}]"
                ) from None
        self.input = _dump(arguments, "")

    def record(self, draft: FunctionDraft, provenance: Provenance) -> Any:
        """Call the real function, and store its result or exception."""
        with self._recording(draft, provenance):
            result = self._run()
        self._store(draft, result, "the result", FunctionOutcome())
        return result

    def play(self, script: FunctionScript) -> Any:
        """Return the recorded result, or raise the recorded exception."""
        time.sleep(self._time_taken(script))
        return self._replay_result(script)

    @contextmanager
    def _recording(self, draft: FunctionDraft, provenance: Provenance) -> Generator[None]:
        """Run the real call past the hooks, and store an exception or a cancellation."""
        draft.source = replace(provenance.here, name=self.request.function)
        draft.restart_clock()
        try:
            with bypass.live(), socket_guard.lifted():
                yield
        except Exception as error:
            self._store(draft, error, "the exception", FunctionOutcome(raised=values.name_of(type(error))))
            raise
        except asyncio.CancelledError:
            draft.add("cancelled", b"1")
            draft.end(FunctionOutcome(cancelled=True))
            raise

    def _store(self, draft: FunctionDraft, value: Any, label: str, outcome: FunctionOutcome) -> None:
        try:
            data = _dump(value, label)
            values.read(json.loads(data))
            draft.add("result", data)
        except values.Unstorable as error:
            draft.error = FieldtapeError(
                f"A call of {self.request.function} cannot be stored: {error}. Nothing was stored.\n"
                f"{_CAN_BE_STORED}. Name a function that returns those."
            )
        draft.end(outcome)
        if draft.error:
            raise draft.error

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
        except (ValueError, RecursionError) as error:
            raise script.overrun(f"Its result cannot be given back: {error}.") from None
        if recording.outcome.raised and isinstance(value, Exception):
            raise value
        return value


class AsyncFunctionCall(FunctionCall):
    """A call of a hooked coroutine function."""

    async def record(self, draft: FunctionDraft, provenance: Provenance) -> Any:
        """Await the real function, and store its result or exception."""
        with self._recording(draft, provenance):
            result = await self._run()
        self._store(draft, result, "the result", FunctionOutcome())
        return result

    async def play(self, script: FunctionScript) -> Any:
        """Replay the result. A call that was cancelled when recorded waits to be cancelled again."""
        recording, wait = script.whole(), self._time_taken(script)
        if recording.outcome.cancelled:
            wait = 2 * max((event.at for event in recording.events), default=0) + script.patience
        if wait:
            await asyncio.sleep(wait)
        return self._replay_result(script)


def _by_name(function: Callable[..., Any], args: Any, kwargs: Any) -> dict[str, Any]:
    """Return the arguments by name, with defaults. `self` is included only if it can be stored."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-ins have none
        return {"args": list(args), **kwargs}
    try:
        bound = signature.bind(*args, **kwargs)
    except TypeError:  # a decorator may supply some of them
        bound = inspect.signature(function, follow_wrapped=False).bind(*args, **kwargs)
    bound.apply_defaults()
    arguments: dict[str, Any] = {}
    for number, (name, value) in enumerate(bound.arguments.items()):
        parameter = bound.signature.parameters[name]
        if parameter.kind is parameter.VAR_KEYWORD:
            arguments |= value
        elif not number and name in ("self", "cls"):
            with suppress(values.Unstorable):
                _dump(value, name)
                arguments[name] = value
        elif value is not parameter.default or isinstance(value, str | int | float | None):
            arguments[name] = value  # Other defaults, such as sentinels, may differ from run to run.
    return arguments
