"""The result of a comparison, and the evidence that leads to it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

_NOTHING = "it gives nothing to compare"
#: Takes a key and the keys of a real object that lacks it. Says whether such objects have it at times.
IsOptional = Callable[[str, Iterable[str]], bool]


class Judgement(NamedTuple):
    """Whether a double has the real answer's shape, with both sides in plain words."""

    status: Literal["confirmed", "contradicted", "typed"]
    #: Why it stays typed.
    reason: str = ""
    typed: str = ""
    real: str = ""
    #: The edit that mends a contradicted double.
    edit: str = ""

    @property
    def claims_nothing(self) -> bool:
        """Whether the answer is too empty to be right or wrong."""
        return self.reason == _NOTHING

    @property
    def is_in_doubt(self) -> bool:
        """Whether the answer claims something that the real one does not settle."""
        return self.status == "typed" and not self.claims_nothing


@dataclass
class Evidence:
    """One difference contradicts a double. To be confirmed, it needs a likeness and no doubt."""

    is_optional: IsOptional = lambda _key, _beside: False
    differences: list[Judgement] = field(default_factory=list[Judgement])
    doubts: list[str] = field(default_factory=list[str])
    has_likeness: bool = False

    def differ(self, typed: str, real: str, edit: str) -> None:
        """Note something that the real thing would not give."""
        self.differences.append(Judgement("contradicted", "", typed, real, edit))

    def doubt(self, reason: str) -> None:
        """Note something that the real answer neither shows nor rules out."""
        self.doubts.append(reason)

    def excuse(self, reason: str) -> None:
        """Turn the differences so far into a doubt."""
        if self.differences:
            self.differences.clear()
            self.doubts.insert(0, reason)

    def judgement(self, typed: str, real: str) -> Judgement:
        """Weigh it all. `typed` and `real` describe the two sides as wholes."""
        if self.differences:
            edits = list(dict.fromkeys(difference.edit for difference in self.differences))
            return self.differences[0]._replace(edit="; ".join(edits[:5]))
        if self.has_likeness and not self.doubts:
            return Judgement("confirmed", "", typed, real)
        return Judgement("typed", next(iter(self.doubts), _NOTHING), typed, real)
