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
from . import values

_CAN_BE_STORED = "JSON-like values, bytes, dates, enums, dataclasses and pydantic models can be stored"


def _dump(value: Any, place: str) -> bytes:
    try:
        return (
            json.dumps(values.write(value, place), ensure_ascii=False).encode(errors="backslashreplace")
            + b"\n"
        )
    except RecursionError:
        raise values.Unstorable(f"{place} contains itself") from None


class FunctionCall(Call[Any, FunctionRequest, FunctionOutcome]):
    """While it is recorded, what the function calls in its turn is part of it, and is not recorded apart."""

    kind = FUNCTION

    def __init__(self, tape: ActiveTape, name: str, real: Callable[..., Any], args: Any, kwargs: Any) -> None:
        self.request = FunctionRequest(name)
        self._tape = tape
        self._run: Callable[[], Any] = lambda: real(*args, **kwargs)
        skipped = Ignore(tape.settings.ignore).names
        arguments = {key: value for key, value in _bound(real, args, kwargs).items() if key not in skipped}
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
        """Call it."""
        with self._noting(draft, provenance) as returned:
            return returned(self._run())

    def play(self, script: FunctionScript) -> Any:
        """Give what it returned, or raise what it raised."""
        time.sleep(self._time_taken(script))
        return self._replayed(script)

    @contextmanager
    def _noting(self, draft: FunctionDraft, provenance: Provenance) -> Generator[Callable[[Any], Any]]:
        draft.source = replace(provenance.here, name=self.request.function)
        results: list[Any] = []

        def returned(value: Any) -> Any:
            results.append(value)
            return value

        draft.restart_clock()
        try:
            with bypass.live():
                yield returned
        except Exception as error:
            self._store(draft, error, "the exception", FunctionOutcome(raised=values.name_of(type(error))))
            raise
        except asyncio.CancelledError:
            draft.add("cancelled", b"1")
            draft.end(FunctionOutcome(cancelled=True))
            raise
        self._store(draft, results[0], "the result", FunctionOutcome())

    def _store(self, draft: FunctionDraft, value: Any, place: str, outcome: FunctionOutcome) -> None:
        try:
            data = _dump(value, place)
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

    def _replayed(self, script: FunctionScript) -> Any:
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
    """The same for a coroutine."""

    async def record(self, draft: FunctionDraft, provenance: Provenance) -> Any:
        """Await it."""
        with self._noting(draft, provenance) as returned:
            return returned(await self._run())

    async def play(self, script: FunctionScript) -> Any:
        """One that was cancelled waits to be cancelled again."""
        recording, wait = script.whole(), self._time_taken(script)
        if recording.outcome.cancelled:
            wait = 2 * max((event.at for event in recording.events), default=0) + script.patience
        if wait:
            await asyncio.sleep(wait)
        return self._replayed(script)


def _bound(function: Callable[..., Any], args: Any, kwargs: Any) -> dict[str, Any]:
    """Arguments by name, with defaults. A method's own object is one only if it can be stored."""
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
            arguments[name] = value  # any other default may be a function, a marker or the time of the import
    return arguments
