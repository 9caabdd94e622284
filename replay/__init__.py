"""Replay: serve recordings to the code under test, and run nothing real."""

import sys
from typing import TYPE_CHECKING

from ..cassettes._base.lazy import exports
from ..cassettes._base.runtime import draw_watch

if TYPE_CHECKING:
    from ..capture.public_tape import Tape
    from ..capture.tape.logged_call import LoggedCall
    from ..capture.trajectory import ToolUse, Trajectory
    from ..cassettes.errors import Miss, Unused, UnusedWarning
    from . import faults
    from .options import ReplayOptions
    from .player import use
    from .plugin.parametrize import RecordedCase, each_case, each_message
else:
    __getattr__ = exports(
        __name__,
        {
            "..capture.public_tape": "Tape",
            "..capture.tape.logged_call": "LoggedCall",
            "..capture.trajectory": "ToolUse Trajectory",
            "..cassettes.errors": "Miss Unused UnusedWarning",
            "": "faults",
            ".options": "ReplayOptions",
            ".player": "use",
            ".plugin.parametrize": "RecordedCase each_case each_message",
        },
    )

if "_pytest" not in sys.modules:  # Every pytest run imports this, so there the plugin decides.
    draw_watch.begin()

__all__ = [
    "LoggedCall",
    "Miss",
    "RecordedCase",
    "ReplayOptions",
    "Tape",
    "ToolUse",
    "Trajectory",
    "Unused",
    "UnusedWarning",
    "each_case",
    "each_message",
    "faults",
    "use",
]


def __dir__() -> list[str]:
    return __all__
