"""Number the calls that overlapped, in the order in which they finished."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ...cassettes.model import FunctionOutcome, HttpOutcome, Interaction, WebSocketRequest


def with_finish_order(
    interactions: Sequence[Interaction], spans: Sequence[tuple[float, float | None]]
) -> list[Interaction]:
    """Set `outcome.finished`. `spans` say when each call began and ended."""
    timed = sorted(
        (began, ended, index)
        for index, (began, ended) in enumerate(spans)
        if ended is not None and _ended_by_itself(interactions[index])
    )
    overlapping: list[tuple[float, int]] = []
    busy_until = -math.inf
    for position, (began, ended, index) in enumerate(timed):
        next_began = timed[position + 1][0] if position + 1 < len(timed) else math.inf
        if began < busy_until or next_began < ended:
            overlapping.append((ended, index))
        busy_until = max(busy_until, ended)
    numbered = list(interactions)
    for place, (_, index) in enumerate(sorted(overlapping), 1):
        numbered[index] = replace(numbered[index], outcome=replace(numbered[index].outcome, finished=place))
    return numbered


def _ended_by_itself(call: Interaction) -> bool:
    """Whether the real thing chose when the call ended. A dialog, or a cancelled call, ends on a cue."""
    outcome = call.outcome
    was_left = isinstance(outcome, HttpOutcome) and outcome.closed_early
    was_cancelled = isinstance(outcome, FunctionOutcome) and outcome.cancelled
    is_dialog = call.request.streamed or call.terminal or isinstance(call.request, WebSocketRequest)
    return not (outcome.unfinished or was_left or was_cancelled or is_dialog)
