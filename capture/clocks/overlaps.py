"""Number the calls that overlapped, in the order in which they finished."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...cassettes.model import FunctionOutcome, HttpOutcome, Interaction, WebSocketRequest

#: The seconds that a thread may take to hand on a call's result.
HANDING_ON = 0.3


class Span(NamedTuple):
    """The times of a call, on `clock.ticks`."""

    began: float
    ended: float | None
    #: When its thread or job ended, if it was the last call there.
    worker_ended: float | None


def with_finish_order(interactions: Sequence[Interaction], spans: Sequence[Span]) -> list[Interaction]:
    """Set `outcome.finished`."""
    timed = sorted(
        (began, ended, index)
        for index, (began, ended, _) in enumerate(spans)
        if ended is not None and _ended_by_itself(interactions[index])
    )
    overlapping: list[tuple[float, int]] = []
    busy_until = -math.inf
    for position, (began, ended, index) in enumerate(timed):
        next_began = timed[position + 1][0] if position + 1 < len(timed) else math.inf
        if began < busy_until or next_began < ended:
            # Threads overtake each other while they parse their answers. The code saw the later order.
            handed_on = spans[index].worker_ended or ended
            overlapping.append((handed_on if 0 < handed_on - ended < HANDING_ON else ended, index))
        busy_until = max(busy_until, ended)
    numbered = list(interactions)
    for place, (_, index) in enumerate(sorted(overlapping), 1):
        numbered[index] = numbered[index].with_outcome(finished=place)
    return numbered


def _ended_by_itself(call: Interaction) -> bool:
    """Whether the real thing chose when the call ended. A dialog, or a cancelled call, ends on a cue."""
    outcome = call.outcome
    was_left = isinstance(outcome, HttpOutcome) and outcome.closed_early
    was_cancelled = isinstance(outcome, FunctionOutcome) and outcome.cancelled
    # Node gives every child a pipe for input, which most callers never touch.
    only_wrote = call.kind == "process" and all(each.channel in ("stdout", "stderr") for each in call.events)
    takes_input = call.request.streamed and not only_wrote
    is_dialog = takes_input or call.terminal or isinstance(call.request, WebSocketRequest)
    return not (outcome.unfinished or was_left or was_cancelled or is_dialog)
