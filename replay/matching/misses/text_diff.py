"""Show where two texts differ."""

import difflib
from collections.abc import Sequence

from ....cassettes._base.text import printable

_WIDTH = 160
_MAX_LINES = 12
_MAX_COMPARED = 2000


def difference(place: str, recorded: str | None, asked: str | None) -> list[str]:
    """Return lines that show what was recorded (-) and what was asked for (+), labelled with `place`."""
    changes = _changes(recorded, asked)
    if len(changes) > _MAX_LINES:
        changes[_MAX_LINES:] = [f"  ... and {len(changes) - _MAX_LINES} more"]
    label = f"{place}:  "
    return [(" " * len(label) if number else label) + line for number, line in enumerate(changes)]


def _changes(recorded: str | None, asked: str | None) -> list[str]:
    if not recorded or not asked or "\n" not in recorded[:-1] + asked[:-1]:
        return _line_diff(recorded, asked)
    old, new = recorded.splitlines(keepends=True), asked.splitlines(keepends=True)
    same = _common_prefix_length(old, new)
    old, new = old[same : same + _MAX_COMPARED], new[same : same + _MAX_COMPARED]
    lines: list[str] = []
    for change, old_start, old_end, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if change == "equal":
            continue
        lines.append(f"at line {same + start + 1}")
        if old_end - old_start == end - start:
            for before, after in zip(old[old_start:old_end], new[start:end], strict=True):
                lines += _line_diff(before, after)
        else:
            lines += (f"- {_excerpt(line, 0)}" for line in old[old_start:old_end])
            lines += (f"+ {_excerpt(line, 0)}" for line in new[start:end])
    return lines


def _line_diff(recorded: str | None, asked: str | None) -> list[str]:
    if recorded and asked and recorded[-1] == asked[-1] == "\n" and recorded.rstrip() != asked.rstrip():
        recorded, asked = recorded[:-1], asked[:-1]
    first = _common_prefix_length(recorded or "", asked or "")
    sides = (("-", recorded), ("+", asked))
    return [f"{sign} {_excerpt(text, first)}" for sign, text in sides if text is not None]


def _common_prefix_length(one: Sequence[str], other: Sequence[str]) -> int:
    unequal = (index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(unequal, min(len(one), len(other)))


def _excerpt(text: str, position: int) -> str:
    if not text:
        return "(empty)"
    start = max(0, position - _WIDTH // 4) if len(text) > _WIDTH else 0
    part = printable(text[start : start + _WIDTH])
    if part != part.strip():
        part = f'"{part}"'
    return ("..." if start else "") + part + ("..." if start + _WIDTH < len(text) else "")
