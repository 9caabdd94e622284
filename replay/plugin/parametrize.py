"""Parametrize a test with a cassette's inbound messages or golden-set cases."""

import inspect
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import pytest

from ...capture.tape import stack
from ...cassettes.errors import FieldtapeError
from ...cassettes.format.golden_set import Case
from ...cassettes.kinds import HTTP
from ...cassettes.model import Cassette, HttpInteraction
from ...cassettes.protocols import framing
from ...cassettes.protocols.loose_json import LooseJson
from ...cassettes.protocols.models import ModelCall
from ...cassettes.redaction.stand_ins.filling import with_stand_ins
from ...cassettes.settings import load_settings
from ...cassettes.store import names, reading
from ..player import Player
from .marker_options import Parameter

TestT = TypeVar("TestT", bound=Callable[..., Any])


def each_message(name: names.Name) -> Callable[[TestT], TestT]:
    """Run a test once for each inbound message of a cassette, which it gets as `message`.

    The test has a tape, whose `inbound` is that one message. A `fieldtape` marker adds cassettes for its
    own calls.
    """

    def cases(cassette: Cassette) -> list[tuple[str, Any, Parameter]]:
        messages = ((at, each) for at, each in enumerate(cassette.interactions) if each.kind == "inbound")
        return [(str(at), message, Parameter(message=message)) for at, message in messages]

    return _parametrized(name, "message", cases)


class RecordedCase(Case):
    """A case of a golden set, in a test."""

    @property
    def answer(self) -> ModelCall:
        """What the model answered, in the take that is running. Reading it counts as playing it."""
        tape = stack.current()
        cassettes = tape.cassettes if tape else ()
        recordings = (each for cassette in cassettes for each in HTTP.among(cassette.interactions))
        found = next((each for each in recordings if _id_of(each) == self.id), None)
        if tape and not tape.offline and not found:
            pytest.skip("case.answer is a recorded answer, and this run is live")
        if not isinstance(tape, Player) or not found or not found.model:
            raise FieldtapeError(
                f"The case {self.id} has no recorded answer here. Read it inside its test, on replay."
            )
        tape.count_as_played(found)
        return found.model


def each_case(name: names.Name) -> Callable[[TestT], TestT]:
    """Run a test once for each case of a cassette from `capture model --cases`, which it gets as `case`.

    Its tape holds that case's call alone. Add `fieldtape(takes=N, at_least=K)` for a rate for each case.
    """

    def cases(cassette: Cassette) -> list[tuple[str, Any, Parameter]]:
        recordings = HTTP.among(cassette.interactions)
        lines = {_id_of(each): each.request.case for each in recordings if each.request.case}
        return [
            (id, RecordedCase(id, LooseJson(framing.json_value(line)).value or {}), Parameter(case=line))
            for id, line in lines.items()
        ]

    return _parametrized(name, "case", cases)


def _id_of(recording: HttpInteraction) -> str:
    return LooseJson(framing.json_value(recording.request.case or ""))["id"].json


def _parametrized(
    name: names.Name, argument: str, cases: Callable[[Cassette], list[tuple[str, Any, Parameter]]]
) -> Callable[[TestT], TestT]:
    def decorate(test: TestT) -> TestT:
        try:
            settings = load_settings(start=os.path.dirname(inspect.getfile(inspect.unwrap(test))))
            path = names.locate_existing(name, settings)
            found = cases(with_stand_ins(reading.trusted(reading.read(path, settings), settings), settings))
            if not found:
                raise FieldtapeError(
                    f"{settings.relative(path)} holds no {argument}s. `fieldtape show` says what it holds."
                )
            given = [(label, value, replace(parameter, path=path)) for label, value, parameter in found]
        except FieldtapeError as error:  # Fail one test, so that the module can still be collected.
            given = [("unreadable", None, Parameter(error=error))]
        params = [
            pytest.param(value, id=label, marks=pytest.mark.fieldtape(_parameter=case))
            for label, value, case in given
        ]
        if argument not in inspect.signature(test).parameters:
            raise FieldtapeError(f"{test.__name__} must take the argument `{argument}`.")
        return pytest.mark.parametrize(argument, params)(test)

    return decorate
