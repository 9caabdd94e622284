"""List the tools that an agent's model asked for and those that its code ran, and check their order."""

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
        labels = {(True, False): " [asked, not seen to run]", (False, True): " [ran unasked]"}
        arguments = shorten(json.dumps(self.arguments, ensure_ascii=False, default=repr), 200)
        return f"{self.name}({arguments}){labels.get((self.asked, self.ran), '')}"

    def fits(self, step: Step) -> bool:
        """Whether this is a use of the step's tool, with at least the step's arguments."""
        name, wanted = (step, dict[str, Any]()) if isinstance(step, str) else step
        given: dict[str, Any] = self.arguments if self.arguments.__class__ is dict else {}
        return name == self.name and all(key in given and given[key] == item for key, item in wanted.items())


class Trajectory(list[ToolUse]):
    """Tool uses in order, with assertions about that order."""

    @property
    def names(self) -> list[str]:
        """Each tool's name."""
        return [use.name for use in self]

    @property
    def ran(self) -> "Trajectory":
        """Only what really ran."""
        return Trajectory(use for use in self if use.ran)

    @property
    def asked(self) -> "Trajectory":
        """Only what a model asked for."""
        return Trajectory(use for use in self if use.asked)

    def assert_before(self, first: Step, then: Step) -> None:
        """Assert that both tools were used, and `first` before any use of `then`."""
        __tracebackhide__ = True
        one, other = self._first_index(first), self._first_index(then)
        if one is None or other is None:
            raise self._failure(f"{_describe(first if one is None else then)} was never called")
        if one >= other:
            raise self._failure(f"{_describe(then)} came before {_describe(first)}")

    def assert_in_order(self, *steps: Step) -> None:
        """Assert that these tools were used in this order, with any others between."""
        __tracebackhide__ = True
        rest = iter(self)
        for number, step in enumerate(steps):
            if not any(use.fits(step) for use in rest):
                after = f" after {_describe(steps[number - 1])}" if number else ""
                raise self._failure(f"{_describe(step)} was not called{after}")

    def assert_any_order(self, *steps: Step) -> None:
        """Assert that these tools were used, each as often as it is named, and no others."""
        __tracebackhide__ = True
        assigned: dict[int, Step] = {}

        def assign(step: Step, tried: set[int]) -> bool:  # Bipartite matching: may reassign other steps.
            for at in (at for at, use in enumerate(self) if at not in tried and use.fits(step)):
                tried.add(at)
                if at not in assigned or assign(assigned[at], tried):
                    assigned[at] = step
                    return True
            return False

        for step in steps:
            if not assign(step, set()):
                raise self._failure(f"{_describe(step)} was not called, or not that often")
        extra = [use for at, use in enumerate(self) if at not in assigned]
        if extra:
            raise self._failure(f"{extra[0].name} was called too")

    def _first_index(self, step: Step) -> int | None:
        return next((at for at, use in enumerate(self) if use.fits(step)), None)

    def _failure(self, what: str) -> AssertionError:
        path = [f"  {number}. {use!r}" for number, use in enumerate(self, 1)] or ["  no tool was called"]
        redactor = Redactor(load_settings())
        lines = map(redactor.shown_text, [f"{what}. The path taken:", *path])
        return AssertionError("\n".join(map(printable, lines)))


def _describe(step: Step) -> str:
    return step if isinstance(step, str) else f"{step[0]}({json.dumps(dict(step[1]), default=repr)})"


def from_calls(calls: Sequence[tuple[float, Interaction]]) -> Trajectory:
    """Build the trajectory of some calls, each given with the time at which it began."""
    models = [(at, each.model) for at, each in calls if each.model and not each.outcome.error]
    models = [(at, model) for at, model in models if not model.error]
    uses: list[tuple[float, ToolUse]] = []
    for number, (at, model) in enumerate(models, 1):
        for call in model.tool_calls:
            result = _reported_result(call, model, [later for _, later in models[number:]])
            use = ToolUse(call.name, call.arguments, result, asked=True, ran=False)
            uses.append((at, replace(use, asked_arguments=call.arguments)))
    for at, run in sorted(_runs(calls), key=lambda pair: pair[0]):
        waiting = [
            number
            for number, (then, each) in enumerate(uses)
            if then <= at and not each.ran and _names_match(each.name, run.name)
        ]
        if waiting:
            # Prefer the closest arguments, then the latest turn: an earlier request may have been ignored.
            best = max(waiting, key=lambda index: (_arguments_shared(uses[index][1], run), uses[index][0]))
            _, request = uses.pop(best)
            run = replace(run, name=request.name, asked=True, asked_arguments=request.arguments)
        uses.append((at, run))
    return Trajectory(each for _, each in sorted(uses, key=lambda pair: pair[0]))


def _names_match(asked: str, ran: str) -> bool:
    """Whether a model's name for a tool means the one that ran, as `shop__refund` means `refund`."""
    return asked == ran or bool(re.fullmatch(rf"[\w-]+(?:__|[./]){re.escape(ran)}", asked))


def _arguments_shared(request: ToolUse, run: ToolUse) -> int:
    arguments: Any = request.arguments
    if not isinstance(request.arguments, dict):
        return 0
    return sum(run.fits((run.name, {key: arguments[key]})) for key in arguments)


def _runs(calls: Sequence[tuple[float, Interaction]]) -> Iterator[tuple[float, ToolUse]]:
    for at, call in calls:
        if FUNCTION.owns(call):
            arguments, result = (_value(call.stream(channel)) for channel in ("arguments", "result"))
            name, failed = FUNCTION.subject(call.request).rpartition(".")[2], bool(call.outcome.raised)
            yield at, ToolUse(name, arguments, result, asked=False, ran=True, failed=failed)
    rounds = [replace(run, at=at + run.at) for at, call in calls for run in mcp.tools_called(call)]
    for run in mcp.last_rounds(rounds):
        result = None if run.result is None else run.text
        yield run.at, ToolUse(run.name, run.arguments, result, False, True, failed=run.failed)


def _value(data: bytes) -> Any:
    stored = framing.json_value(data)
    with suppress(values.Unstorable):
        return values.read(stored)
    return stored


def _reported_result(call: ToolCall, turn: ModelCall, later: Sequence[ModelCall]) -> str | None:
    """Return the tool result that a later request reported back to the model."""
    for request in later:
        tool_calls = enumerate(message.tool_calls for message in request.messages)
        indexes = [at for at, calls in tool_calls if any(_is_same(call, one) for one in calls)]
        if indexes:
            # Ids may repeat from turn to turn, so look where this turn's answer must stand.
            start = next((at for at in indexes if at >= len(turn.messages)), indexes[-1])
            results = [message for message in request.messages[start + 1 :] if message.role == "tool"]
            by_id = [message for message in results if call.id and message.answers == call.id]
            position = next(at for at, one in enumerate(turn.tool_calls) if one is call)
            others = {one.id for each in request.messages for one in each.tool_calls if one.id}
            in_place = [message for message in results[position:][:1] if message.answers not in others]
            return next((message.text for message in by_id or in_place), None)
        # Where the server keeps the conversation, a request has the result without the call.
        for message in request.messages:
            if call.id and message.answers == call.id:
                return message.text
    return None


def _is_same(one: ToolCall, other: ToolCall) -> bool:
    if one.id and other.id:
        return one.name == other.name and one.id == other.id
    return one.name == other.name and one.arguments == other.arguments
