"""One pytest case for each recording."""

import inspect
import os
from collections.abc import Callable
from typing import Any, TypeVar

import pytest

from ...cassettes import names, reading
from ...cassettes.errors import FieldtapeError
from ...cassettes.model import Cassette
from ...cassettes.settings import load_settings

TestT = TypeVar("TestT", bound=Callable[..., Any])


def each_message(name: names.Name) -> Callable[[TestT], TestT]:
    """Run a test once for each inbound message of a cassette, which it gets as `message`.

    The test has a tape, whose `inbound` is that one message. A `fieldtape` marker adds cassettes for its
    own calls.
    """

    def cases(cassette: Cassette) -> list[tuple[str, Any, dict[str, Any]]]:
        numbered = enumerate(cassette.interactions)
        return [(str(number), each, {"message": each}) for number, each in numbered if each.kind == "inbound"]

    return _parametrized(name, "message", cases)


def _parametrized(
    name: names.Name, argument: str, cases: Callable[[Cassette], list[tuple[str, Any, dict[str, Any]]]]
) -> Callable[[TestT], TestT]:
    def decorate(test: TestT) -> TestT:
        try:
            settings = load_settings(start=os.path.dirname(inspect.getfile(inspect.unwrap(test))))
            path = names.locate_existing(name, settings)
            found = cases(reading.trusted(reading.read(path, settings), settings))
            if not found:
                raise FieldtapeError(
                    f"{settings.relative(path)} holds no {argument}s. `fieldtape show` says what it holds."
                )
            given = [(label, value, {"path": path, **more}) for label, value, more in found]
        except FieldtapeError as error:  # one failing test, and not a module that cannot be collected
            given = [("unreadable", None, {"error": error})]
        params = [
            pytest.param(value, id=label, marks=pytest.mark.fieldtape(_case=case))
            for label, value, case in given
        ]
        if argument not in inspect.signature(test).parameters:
            raise FieldtapeError(f"{test.__name__} must take the argument `{argument}`.")
        return pytest.mark.parametrize(argument, params)(test)

    return decorate
