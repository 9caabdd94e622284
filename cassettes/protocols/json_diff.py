"""Where two JSON values differ, by path."""

import difflib
import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, cast

#: A place, what was recorded there, and what was asked for. None is a part that is absent.
Difference = tuple[str, str | None, str | None]

_ABSENT: Any = object()


def changes(place: str, recorded: Any, asked: Any) -> Iterator[Difference]:
    """The innermost parts that differ. Two texts are given as they read, anything else as JSON."""
    if isinstance(recorded, dict) and isinstance(asked, dict):
        old, new = cast(dict[str, Any], recorded), cast(dict[str, Any], asked)
        for key in old | new:
            yield from changes(f"{place}.{key}", old.get(key, _ABSENT), new.get(key, _ABSENT))
    elif isinstance(recorded, list) and isinstance(asked, list):
        yield from _list_changes(place, cast(list[Any], recorded), cast(list[Any], asked))
    elif isinstance(recorded, str) and isinstance(asked, str):
        if recorded != asked:
            yield place, recorded, asked
    elif (before := _shown(recorded)) != (after := _shown(asked)):
        yield place, before, after


def _list_changes(place: str, recorded: list[Any], asked: list[Any]) -> Iterator[Difference]:
    # Aligned first, so that one more message does not make every later one differ.
    aligned = difflib.SequenceMatcher(None, [*map(_shown, recorded)], [*map(_shown, asked)])
    for change, old_start, old_end, start, end in aligned.get_opcodes():
        if change != "equal":
            pairs = zip_longest(recorded[old_start:old_end], asked[start:end], fillvalue=_ABSENT)
            for index, (old, new) in enumerate(pairs, start):
                yield from changes(f"{place}[{index}]", old, new)


def _shown(value: Any) -> str | None:
    return None if value is _ABSENT else json.dumps(value, ensure_ascii=False)
