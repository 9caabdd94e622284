"""Hold what a double gave against what the real thing gave."""

from collections.abc import Sequence

from ....cassettes.model import Interaction
from ..observation import Observation
from .judgement import Judgement

__all__ = ["Judgement", "compare"]


def compare(observation: Observation, recordings: Sequence[Interaction]) -> Judgement:
    """Judge one answer of a double by the recordings of its call, or by `observation.real` for a wrapper."""
    return Judgement("typed", "it has not been compared")
