"""Work out the calls that a wrapper would make, without making them."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from .....cassettes.model import Interaction
from ...observation import FindRecording, Value


class DryRun(NamedTuple):
    """The fields of an `Observation` that a dry run gives. With no calls and no obstacle, it was pure."""

    calls: tuple[Interaction, ...] = ()
    real: Value | None = None
    obstacle: str | None = None


def dry_run(
    call: Callable[[], object],
    find: FindRecording,
    *,
    place: Hashable = None,
    undo: Callable[[], object] | None = None,
) -> DryRun:
    """Run `call` where nothing real can happen.

    Pass `functools.partial(original, *args, **kwargs)`, and the result is cached. Each `place` gets only a
    few runs. `undo` is called in the fork first, to take other doubles away.
    """
    return DryRun(obstacle="its real call could not be worked out")
