"""Judge typed answers, offline, by the cassettes as they are now."""

from .answers import OBSERVE, Verdict, judge
from .basis import basis
from .doubts import lacks_a_key

__all__ = ["OBSERVE", "Verdict", "basis", "judge", "lacks_a_key"]
