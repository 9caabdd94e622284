"""The options of a tape that replays."""

from collections.abc import Sequence
from typing import Annotated, Literal

from ..capture.tape.options import TapeOptions
from ..cassettes.settings import values
from .faults.fault import Fault, read_faults


def _read_pace(value: object) -> float:
    if not isinstance(value, int | float) or not 0 <= value < 1e6:
        raise ValueError(f"expected a number, 1.0 for real time, found {value!r}")
    return value


class ReplayOptions(TapeOptions, total=False):
    """The keyword arguments of `replay.use`."""

    #: Let the last of equal recordings answer again.
    repeat: Annotated[bool, values.flag]
    #: What recordings that were never played lead to.
    unused: Literal["warn", "fail", "ignore"] | None
    #: 0 plays at once, and 1.0 in real time.
    pace: Annotated[float, _read_pace]
    #: Which of a cassette's separate runs to play, counted from 0.
    take: int
    #: Failures to put in place of answers.
    faults: Annotated[Sequence[Fault], read_faults]
