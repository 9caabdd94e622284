"""Hold what a double gave against what the real thing gave.

A false accusation costs more than a miss. So a difference counts only if no other state of the real thing
could explain it, and whatever is in doubt leaves the double typed.
"""

from .answers import compare
from .judgement import Judgement

__all__ = ["Judgement", "compare"]
