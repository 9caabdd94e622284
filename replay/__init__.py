"""Replay: serve recordings to the code under test, and run nothing real."""

from typing import TYPE_CHECKING

from ..cassettes._base.lazy import exports

if TYPE_CHECKING:
    from ..cassettes.errors import Miss, Unused, UnusedWarning
    from . import faults
    from .player import Player, use
    from .plugin.parametrize import each_case, each_message
else:
    __getattr__ = exports(
        __name__,
        {
            "..cassettes.errors": "Miss Unused UnusedWarning",
            ".player": "Player use",
            ".plugin.parametrize": "each_case each_message",
            "": "faults",
        },
    )

__all__ = ["Miss", "Player", "Unused", "UnusedWarning", "each_case", "each_message", "faults", "use"]
