"""Compare the shape of one output with the shapes of the recorded ones."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from .._base.text import shorten
from . import plain_text
from .changes import Absence, Addition, Change, between
from .forms import is_data
from .labels import NOTICE
from .layout import LABELLED, Layout
from .tree import Shape

_FENCE = re.compile(r"\s*(?:```|~~~)")
_PLAIN_KINDS = {"text", "a table", "labelled lines"}
_PROSE_KINDS = {*_PLAIN_KINDS, "HTML", "XML"}


def changes(
    olds: Sequence[Layout], new: Layout, place: str, *, is_prose: bool = False, opens_strings: bool = True
) -> list[Change]:
    """Return how `new` differs from the nearest of `olds`. Its JSON is compared with that of all of them.

    In prose, such as a model's answer, only JSON and the presence of text around it count.
    """
    found = min((list(_layout_changes(old, new, place, is_prose)) for old in olds), key=_weight)
    alike = [old for old in olds if old.kind == new.kind]
    has_keys = new.kind == "JSON" or not (is_prose or new.kind in _PLAIN_KINDS)
    if alike and new.values and has_keys:
        found += _value_changes(alike, new, place, opens_strings)
    return found


def _weight(found: list[Change]) -> tuple[int, int]:
    return sum(not isinstance(change, Addition) for change in found), len(found)


def _layout_changes(old: Layout, new: Layout, place: str, is_prose: bool) -> Iterator[Change]:
    kinds = {old.kind, new.kind}
    if "nothing" not in kinds:
        for trait in sorted(old.traits ^ new.traits):
            absent = f"no {trait.removeprefix('a ')}"
            yield Change(place, trait, absent) if trait in old.traits else Change(place, absent, trait)
    if is_prose and kinds <= _PROSE_KINDS:
        return
    if kinds <= _PLAIN_KINDS:
        yield from plain_text.changes(old, new, place)
    elif len(kinds) > 1:
        yield Change(place, _described(old), _described(new))
    elif new.kind == "JSON":
        yield from _surrounding_changes(old.before, new.before, f"{place}, before the JSON", is_prose)
        yield from _surrounding_changes(old.after, new.after, f"{place}, after the JSON", is_prose)


def _described(layout: Layout) -> str:
    return f"{layout.kind} ({shorten(layout.lines[0].strip(), 60)!r})" if layout.lines else layout.kind


def _surrounding_changes(old: list[str], new: list[str], place: str, is_prose: bool) -> Iterator[Change]:
    before, after = _blocks(old, is_prose), _blocks(new, is_prose)
    templates = ([template for template, _ in blocks] for blocks in (before, after))
    matcher = difflib.SequenceMatcher(None, *templates, autojunk=False)
    for change, old_start, old_end, start, end in matcher.get_opcodes():
        removed, added = before[old_start:old_end], after[start:end]
        is_structural = any(template.startswith(("label", "fence")) for template, _ in removed + added)
        if change != "equal" and (is_structural or len(removed) != len(added)):
            yield Change(place, *("\n".join(text for _, text in side) or None for side in (removed, added)))


def _blocks(lines: list[str], is_prose: bool) -> list[tuple[str, str]]:
    """Group consecutive lines that have the same template, as (template, text) pairs."""
    groups = groupby(lines[:1000], lambda line: _template(line, is_prose))
    return [(template, "\n".join(group)) for template, group in groups]


def _template(line: str, is_prose: bool) -> str:
    """Return the part of a line that stays the same when its values change."""
    if _FENCE.match(line):
        return "fence"
    if is_prose:
        return "prose"
    label = LABELLED.fullmatch(line.strip(" []"))
    if label and len(label[1].split()) < 3 and not is_data(label[1]):
        return f"label {re.sub(r'[0-9]+', '0', label[1])}"
    if len(line.split()) > 5 and line.rstrip()[-1] in ".:!?" and line[0].isalpha():
        return "prose"
    return re.sub(r"(?<!\S)[^\s\d]*+\d\S*", "0", " ".join(line.split()))


def _value_changes(olds: Sequence[Layout], new: Layout, place: str, opens_strings: bool) -> Iterator[Change]:
    recorded, current = [old.values for old in olds], new.values
    if any(events.keys() == {""} for events in (*recorded, new.values)) and new.kind == "JSON":
        # A single value has no event type, so all are taken as one kind.
        recorded, current = [{"": old.all_values} for old in olds], {"": new.all_values}
    for name in dict.fromkeys([*(name for events in recorded for name in events), *current]):
        before = [value for events in recorded for value in events.get(name, ())]
        if before and name in current:
            old, fresh = (
                Shape.of(*events, opens_strings=opens_strings) for events in (before, current[name])
            )
            where = f"{place} event {name} $" if name else f"{place} $"
            # Among events, a key that only some have is a new kind of event.
            for change in between(old, fresh, where, any_new_key=new.kind == "an event stream"):
                # A new XML element may wrap the old ones.
                yield Change(*change) if new.kind == "XML" else change
        elif before:
            was_required = all(name in events for events in recorded)
            yield (Change if was_required else Absence)(f"{place}, event types", name or "unnamed", None)
        else:
            is_harmless = name[:1].isalpha() and not NOTICE.search(name)
            yield (Addition if is_harmless else Change)(f"{place}, event types", None, name or "unnamed")
