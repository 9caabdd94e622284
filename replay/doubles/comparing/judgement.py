"""The result of a comparison."""

from typing import Literal, NamedTuple


class Judgement(NamedTuple):
    """Whether a double has the real answer's shape, with both sides in plain words."""

    status: Literal["confirmed", "contradicted", "typed"]
    #: Why it stays typed.
    reason: str = ""
    typed: str = ""
    real: str = ""
    #: The edit that mends a contradicted double.
    edit: str = ""
