"""Find the paths at which two JSON values differ."""

import difflib
import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, cast

#: A place, what was recorded there, and what was asked for. None is a part that is absent.
Difference = tuple[str, str | None, str | None]

_ABSENT: Any = object()


def changes(place: str, recorded: Any, asked: Any) -> Iterator[Difference]:
    """Yield the innermost parts that differ. Two strings are shown as they are, other values as JSON."""
    if isinstance(recorded, dict) and isinstance(asked, dict):
        old, new = cast(dict[str, Any], recorded), cast(dict[str, Any], asked)
        for key in old | new:
            yield from changes(f"{place}.{key}", old.get(key, _ABSENT), new.get(key, _ABSENT))
    elif isinstance(recorded, list) and isinstance(asked, list):
        for index, old, new in unequal_items(
            cast(list[Any], recorded), cast(list[Any], asked), _shown, _ABSENT
        ):
            yield from changes(f"{place}[{index}]", old, new)
    elif isinstance(recorded, str) and isinstance(asked, str):
        if recorded != asked:
            yield place, recorded, asked
    elif (before := _shown(recorded)) != (after := _shown(asked)):
        yield place, before, after


def unequal_items(
    recorded: Sequence[Any], asked: Sequence[Any], key: Callable[[Any], Hashable] = str, absent: Any = None
) -> Iterator[tuple[int, Any, Any]]:
    """Yield (index, old, new) for the items that differ, aligned so that an insertion is one difference."""
    aligned = difflib.SequenceMatcher(None, [*map(key, recorded)], [*map(key, asked)])
    for change, old_start, old_end, start, end in aligned.get_opcodes():
        if change != "equal":
            pairs = zip_longest(recorded[old_start:old_end], asked[start:end], fillvalue=absent)
            yield from ((index, old, new) for index, (old, new) in enumerate(pairs, start))


def _shown(value: Any) -> str | None:
    return None if value is _ABSENT else json.dumps(value, ensure_ascii=False)
