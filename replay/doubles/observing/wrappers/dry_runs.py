"""Work out the calls that a wrapper would make, without making them."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial
from os import getcwd  # A test may patch the attribute.
from types import MethodType, ModuleType
from typing import Any, NamedTuple, NoReturn, cast

from .....cassettes._base import clock
from .....cassettes.model import Interaction
from ...observation import FindRecording, Value
from ..describing import Describer

if sys.platform != "win32":  # Now, before any test has patched what it imports.
    from . import forks

DEADLINE = 15
_MAX_RUNS_FOR_A_PLACE = 12


class DryRun(NamedTuple):
    """The fields of an `Observation` that a dry run gives. With no calls and no obstacle, it was pure."""

    calls: tuple[Interaction, ...] = ()
    real: Value | None = None
    obstacle: str | None = None


_results: dict[Hashable, DryRun] = {}
_runs: Counter[Hashable] = Counter()
_seconds: dict[Hashable, float] = {}
_last: dict[Hashable, DryRun] = {}
#: In a fork, the function that ends its run.
_stops: list[Callable[[str], NoReturn]] = []


def dry_run(
    call: Callable[[], object],
    find: FindRecording,
    *,
    place: Hashable = None,
    undo: Callable[[], object] | None = None,
) -> DryRun:
    """Run `call` in a fork, where nothing real can happen.

    Pass `functools.partial(original, *args, **kwargs)`, and the result is cached. Each `place` gets only a
    few runs. `undo` is called in the fork first, to take other doubles away.
    """
    stop_at_a_double()
    if sys.platform == "win32" or type(os) is not ModuleType:
        return DryRun(obstacle="a dry run needs fork, and the real file system")
    function, arguments = _parts(call)
    variables = frozenset(item for item in os.environ.items() if item[0] != "PYTEST_CURRENT_TEST")
    place = place, function
    try:
        key = function, find, Describer(private=True).value(arguments), getcwd(), hash(variables)
        if key not in _results:
            if _runs[place] >= _MAX_RUNS_FOR_A_PLACE or _seconds.get(place, 0) >= DEADLINE:
                spent = DryRun(obstacle="only the first few of its calls are worked out")
                return spent if _last[place].calls else _last[place]
            began = clock.ticks()
            _results[key] = _last[place] = _run(call, find, undo)
            _runs[place] += 1
            _seconds[place] = _seconds.get(place, 0) + clock.ticks() - began
    except Exception as error:  # The test must not notice.
        return DryRun(obstacle=f"its dry run failed ({type(error).__name__})")
    return _results[key]


def stop_at_a_double() -> None:
    """Call this when a typed double answers. A dry run ends there, or a typed answer would pass for real."""
    for stop in _stops:
        stop("another typed double answers inside it")


def _parts(call: Any) -> tuple[Hashable, list[object]]:
    """Return the function behind partials and bound methods, and all that it is given."""
    arguments: list[object] = []
    while isinstance(call, partial | MethodType):
        if isinstance(call, MethodType):
            arguments.append(call.__self__)
            call = call.__func__
        else:
            arguments += [cast(Any, call).args, call.keywords]
            call = cast(Any, call).func
    return call if isinstance(call, Hashable) else id(call), arguments


def _run(call: Callable[[], object], find: FindRecording, undo: Callable[[], object] | None) -> DryRun:
    def prepare(stop: Callable[[str], NoReturn]) -> None:
        _stops.append(stop)
        if undo:
            undo()

    calls, ending = forks.run(call, find, prepare, DEADLINE)
    if isinstance(ending, str):
        return DryRun(tuple(calls), obstacle=ending)
    if calls:
        return DryRun(tuple(calls), ending)
    if ending and ending.type == "raised":
        return DryRun(obstacle=f"it raised {ending.text} before it made any call")
    return DryRun()
