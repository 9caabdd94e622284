"""Tell whether what a wrapper returned still holds, now that its recordings may have changed."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress

from ....cassettes._base.text import to_text
from ....cassettes.kinds import KINDS
from ....cassettes.model import Interaction
from ....cassettes.shape import Shape, layout
from ..comparing import Judgement
from ..observation import Observation, Value
from ..observing.describing import describe
from ..recordings import Recordings

_READINGS: dict[str, Callable[[str], object]] = {"=json": json.loads, "=text": str, "=stripped": str.strip}
_NOT_TEXT = ("object", "array", "number", "boolean", "JSON in a string")


def basis(seen: Observation, recordings: Recordings) -> str:
    """Say what a wrapper's real value rests on: how it reads one output, or else its recordings' shape.

    Each part of that shape has a digest of its own. Wording does not count.
    """
    real = [recordings(call) for call in seen.calls] if seen.returned else []
    if len(real) == 1 and real[0] and seen.real:
        for reading in _READINGS:
            if passed_on(reading, real[0]) == seen.real:
                return reading
    parts = {ascii((number, part)) for number, call in enumerate(real) if call for part in _outline(call)}
    return " ".join(sorted(hashlib.sha256(part.encode()).hexdigest()[:4] for part in parts))


def passed_on(reading: str, real: Interaction) -> Value | None:
    """Return what a wrapper gives that only passes a call's output on."""
    output = to_text(real.stdout or real.body)
    with suppress(ValueError, RecursionError):
        if reading in _READINGS and output.strip() and not KINDS[real.kind].failed(real):
            return describe(_READINGS[reading](output))
    return None


def still_holds(then: str, now: str, judgement: Judgement) -> bool:
    """Whether a wrapper would give what it gave then. A new key cannot undo a confirmation."""
    is_confirmed = judgement.status == "confirmed"
    return then == now or (is_confirmed and bool(then) and set(then.split()) <= set(now.split()))


def _outline(call: Interaction) -> Iterator[object]:
    output = layout.of(call.stdout or call.body)
    yield KINDS[call.kind].failed(call), bool(output.lines), bool(output.values)
    yield bool(output.before), bool(output.after)
    for place, what in Shape.of(*output.all_values).outline():
        if what != "null":
            yield place, what if what in _NOT_TEXT else "text"
