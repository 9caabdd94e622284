"""The path that an agent took: the tools that its model asked for, and those that its code ran."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..cassettes._base.text import printable, shorten
from ..cassettes.kinds import FUNCTION, mcp
from ..cassettes.model import Interaction
from ..cassettes.protocols import framing
from ..cassettes.protocols.models import ModelCall, ToolCall
from ..cassettes.redaction.redactor import Redactor
from ..cassettes.settings import load_settings
from .kinds.function import values

#: A tool's name, or its name with some of its arguments.
Step = str | tuple[str, Mapping[str, Any]]


@dataclass(frozen=True, repr=False)
class ToolUse:
    """One use of a tool. A model's request and the run that followed it are one."""

    name: str
    #: What it ran with, or else what the model asked for.
    arguments: Any
    #: A function's value or exception, an MCP tool's text, or else what the model was told. None if there
    #: was none.
    result: Any
    #: A model asked for it.
    asked: bool
    #: The tape saw it run, by MCP or `functions`.
    ran: bool
    asked_arguments: Any = None
    failed: bool = False

    def __repr__(self) -> str:
        how = {(True, False): " [asked, not seen to run]", (False, True): " [ran unasked]"}.get(
            (self.asked, self.ran), ""
        )
        return (
            f"{self.name}({shorten(json.dumps(self.arguments, ensure_ascii=False, default=repr), 200)}){how}"
        )

    def fits(self, step: Step) -> bool:
        """Whether it is that tool, with those arguments among its own."""
        name, wanted = (step, dict[str, Any]()) if isinstance(step, str) else step
        given: dict[str, Any] = self.arguments if self.arguments.__class__ is dict else {}
        return name == self.name and all(key in given and given[key] == each for key, each in wanted.items())


class Trajectory(list[ToolUse]):
    """Tool uses in order, with the checks that `assert` does badly."""

    @property
    def names(self) -> list[str]:
        """Each tool's name."""
        return [each.name for each in self]

    @property
    def ran(self) -> "Trajectory":
        """Only what really ran."""
        return Trajectory(each for each in self if each.ran)

    @property
    def asked(self) -> "Trajectory":
        """Only what a model asked for."""
        return Trajectory(each for each in self if each.asked)

    def assert_before(self, first: Step, then: Step) -> None:
        """Both were used, and `first` before any use of `then`."""
        __tracebackhide__ = True
        one, other = (
            next((at for at, each in enumerate(self) if each.fits(step)), None) for step in (first, then)
        )
        if one is None or other is None:
            raise self._failure(f"{_shown(first if one is None else then)} was never called")
        if one >= other:
            raise self._failure(f"{_shown(then)} came before {_shown(first)}")

    def assert_in_order(self, *steps: Step) -> None:
        """These were used in this order, with any others between."""
        __tracebackhide__ = True
        rest = iter(self)
        for number, step in enumerate(steps):
            if not any(each.fits(step) for each in rest):
                raise self._failure(
                    f"{_shown(step)} was not called" + f" after {_shown(steps[number - 1])}" * bool(number)
                )

    def assert_any_order(self, *steps: Step) -> None:
        """These were used, each as often as it is named, and no others."""
        __tracebackhide__ = True
        taken: dict[int, Step] = {}

        def place(step: Step, tried: set[int]) -> bool:  # a step that fits several may have to make room
            for at in (at for at, each in enumerate(self) if at not in tried and each.fits(step)):
                tried.add(at)
                if at not in taken or place(taken[at], tried):
                    taken[at] = step
                    return True
            return False

        for step in steps:
            if not place(step, set()):
                raise self._failure(f"{_shown(step)} was not called, or not that often")
        for extra in (each for at, each in enumerate(self) if at not in taken):
            raise self._failure(f"{extra.name} was called too")

    def _failure(self, what: str) -> AssertionError:
        path = [f"  {number}. {each!r}" for number, each in enumerate(self, 1)] or ["  no tool was called"]
        redactor = Redactor(load_settings())
        lines = map(redactor.shown_text, [f"{what}. The path taken:", *path])
        return AssertionError("\n".join(map(printable, lines)))


def _shown(step: Step) -> str:
    return step if isinstance(step, str) else f"{step[0]}({json.dumps(dict(step[1]), default=repr)})"


def of(calls: Sequence[tuple[float, Interaction]]) -> Trajectory:
    """The trajectory of some calls, each with the time at which it began."""
    models = [(at, each.model) for at, each in calls if each.model and not each.outcome.error]
    uses = [
        (
            at,
            ToolUse(
                call.name,
                call.arguments,
                _told(call, model, [each for _, each in models[number + 1 :]]),
                True,
                False,
                call.arguments,
            ),
        )
        for number, (at, model) in enumerate(models)
        for call in model.tool_calls
    ]
    for at, run in sorted(_runs(calls), key=lambda pair: pair[0]):
        waiting = [
            number
            for number, (then, each) in enumerate(uses)
            if then <= at and not each.ran and _is_named(each.name, run.name)
        ]
        # The nearest in its arguments, and of those the latest turn's: an earlier request may have been
        # ignored.
        if (
            found := max(
                waiting, key=lambda number: (_shared(uses[number][1], run), uses[number][0]), default=None
            )
        ) is not None:
            request = uses.pop(found)[1]
            run = replace(run, name=request.name, asked=True, asked_arguments=request.arguments)
        uses.append((at, run))
    return Trajectory(each for _, each in sorted(uses, key=lambda pair: pair[0]))


def _is_named(asked: str, ran: str) -> bool:
    return asked == ran or bool(
        re.fullmatch(rf"[\w-]+(?:__|[./]){re.escape(ran)}", asked)
    )  # as in shop__refund


def _shared(request: ToolUse, run: ToolUse) -> int:
    arguments: Any = request.arguments
    return (
        sum(run.fits((run.name, {key: arguments[key]})) for key in arguments)
        if isinstance(request.arguments, dict)
        else 0
    )


def _runs(calls: Sequence[tuple[float, Interaction]]) -> Iterator[tuple[float, ToolUse]]:
    for at, call in calls:
        if FUNCTION.owns(call):
            arguments, result = (_value(call.stream(channel)) for channel in ("arguments", "result"))
            yield (
                at,
                ToolUse(
                    call.request.function.rpartition(".")[2],
                    arguments,
                    result,
                    False,
                    True,
                    failed=bool(call.outcome.raised),
                ),
            )
        for run in mcp.tools_called(call):
            result = None if run.result is None else run.text
            yield at + run.at, ToolUse(run.name, run.arguments, result, False, True, failed=run.failed)


def _value(data: bytes) -> Any:
    stored = framing.json_value(data)
    with suppress(values.Unstorable):
        return values.read(stored)
    return stored


def _told(call: ToolCall, turn: ModelCall, later: Sequence[ModelCall]) -> str | None:
    """What the conversation's next request said that a tool had answered."""
    for each in later:
        places = [
            at
            for at, message in enumerate(each.messages)
            if any(_is_same(call, one) for one in message.tool_calls)
        ]
        if places:
            # Ids may repeat from turn to turn, so look where this turn's answer must stand.
            start = next((at for at in places if at >= len(turn.messages)), places[-1])
            results = [message for message in each.messages[start + 1 :] if message.role == "tool"]
            by_id = [message for message in results if call.id and message.answers == call.id]
            position = next(at for at, one in enumerate(turn.tool_calls) if one is call)
            return next((message.text for message in by_id or results[position:]), None)
    return None


def _is_same(one: ToolCall, other: ToolCall) -> bool:
    return one.name == other.name and (
        one.id == other.id if one.id and other.id else one.arguments == other.arguments
    )
