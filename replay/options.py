"""The options of a tape that replays."""

from collections.abc import Sequence
from typing import Annotated

from ..capture.tape.options import TapeOptions
from .faults.fault import Fault, read_faults


class ReplayOptions(TapeOptions, total=False):
    """The keyword arguments of `replay.use`."""

    #: Which of a cassette's separate runs to play, counted from 0.
    take: int
    #: Failures to put in place of answers.
    faults: Annotated[Sequence[Fault], read_faults]
