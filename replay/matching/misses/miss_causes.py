"""Tell a changed call from a new one, and name a change so that its misses can be shown once."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ....cassettes.protocols.json_diff import Difference

NO_CASSETTE = "no cassette"

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"\w+|\S")
_METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"}
_MAX_COMPARED = 2000
_SIMILAR_SPELLING = 0.7


def are_alike(recorded: Sequence[str], asked: Sequence[str], *, is_same_place: bool) -> bool:
    """Whether two keys have more in common than their program or host, which is their first part."""
    old, new = (
        _WORD.findall(" ".join(part for part in key[1:] if part not in _METHODS)[:_MAX_COMPARED])
        for key in (recorded, asked)
    )
    if not old or not new or set(old) & set(new):
        return True
    if is_same_place and len(recorded) == len(asked):
        return True
    return difflib.SequenceMatcher(None, " ".join(old), " ".join(new)).ratio() >= _SIMILAR_SPELLING


def of_changes(changes: Iterable[Difference]) -> str | None:
    """Name the words that went and came. Their place is left out, since it varies with the rest of a call."""
    edits: dict[str, None] = {}
    for _, recorded, asked in changes:
        old, new = (Counter(_TOKEN.findall(text or "")) for text in (recorded, asked))
        gone, added = " ".join(old - new), " ".join(new - old)
        if gone and added:
            edits[f"{gone!r} became {added!r}"] = None
        elif gone or added:
            edits[f"{gone!r} is gone" if gone else f"{added!r} is new"] = None
    return ", ".join(edits) or None
