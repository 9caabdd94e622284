"""Compare the shape of one output with the shapes of the recorded ones."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from .._base.text import shorten
from .changes import Absence, Addition, Change, between
from .forms import FREE_TEXT, SHORT_ANSWER, form_of, is_data
from .layout import LABELLED, Layout
from .tree import Shape

_FENCE = re.compile(r"\s*(?:```|~~~)")
#: Labels and types of event that tell of trouble, or end a stream, and so are never just one more part.
_NOTICE = re.compile(r"(?i)err|fail|fatal|warn|deprecat|notice|\bnote|\bhint|^\[|^$")
_PROSE_KINDS = {"text", "a table", "labelled lines", "HTML", "XML"}


def changes(
    olds: Sequence[Layout], new: Layout, place: str, *, is_prose: bool = False, opens_strings: bool = True
) -> list[Change]:
    """Return how `new` differs from the nearest of `olds`. Its JSON is compared with that of all of them.

    In prose, such as a model's answer, only JSON and the presence of text around it count.
    """
    found = min((list(_layout_changes(old, new, place, is_prose)) for old in olds), key=len)
    alike = [old for old in olds if old.kind == new.kind]
    if alike and new.values and not (is_prose and new.kind != "JSON"):
        found += _value_changes(alike, new, place, opens_strings)
    return found


def _layout_changes(old: Layout, new: Layout, place: str, is_prose: bool) -> Iterator[Change]:
    kinds = {old.kind, new.kind}
    if "nothing" not in kinds:
        for trait in sorted(old.traits ^ new.traits):
            absent = f"no {trait.removeprefix('a ')}"
            yield Change(place, trait, absent) if trait in old.traits else Change(place, absent, trait)
    if is_prose and kinds <= _PROSE_KINDS:
        return
    if len(kinds) > 1:
        if not _may_be_alike(old, new):
            yield Change(place, _described(old), _described(new))
    elif old.table and new.table and not old.table.fits(new.table):
        yield Change(f"{place}, columns", old.table.columns, new.table.columns)
    elif new.kind == "text":
        yield from _text_changes(old, new, place)
    elif new.kind == "JSON":
        yield from _surrounding_changes(old.before, new.before, f"{place}, before the JSON", is_prose)
        yield from _surrounding_changes(old.after, new.after, f"{place}, after the JSON", is_prose)


def _may_be_alike(one: Layout, other: Layout) -> bool:
    """Whether a short text could be a table or a list with too few lines to be recognised as one."""
    text, structured = (one, other) if one.kind == "text" else (other, one)
    if text.kind != "text" or structured.kind not in ("a table", "labelled lines"):
        return False
    if structured.table and structured.table.is_headed:
        return text.lines[0].split() == structured.lines[0].split()
    if structured.kind == "labelled lines":
        return len(structured.lines) < 3 or any(map(LABELLED.fullmatch, text.lines))
    return len(text.lines) < 3 and abs(len(text.lines[-1].split()) - len(structured.lines[-1].split())) < 3


def _described(layout: Layout) -> str:
    return f"{layout.kind} ({shorten(layout.lines[0].strip(), 60)!r})" if layout.lines else layout.kind


def _text_changes(old: Layout, new: Layout, place: str) -> Iterator[Change]:
    """Yield a change if one side's lines all have one form, such as a date, and the other side's do not."""
    before, after = ([form_of(line.strip()) for line in layout.lines[:100]] for layout in (old, new))
    for uniform, other in ((before, after), (after, before)):
        if len({form.name for form in uniform}) != 1 or uniform[0].name in (FREE_TEXT, "id"):
            continue
        # A short number fits free text, but not several lines of different forms.
        has_gained_lines = SHORT_ANSWER in uniform[0].could_be and len(set(other)) > 1
        if has_gained_lines or not all(uniform[0].fits(form) for form in other):
            old_line, new_line = shorten(old.lines[0], 60), shorten(new.lines[0], 60)
            yield Change(place, f"{before[0].name} ({old_line!r})", f"{after[0].name} ({new_line!r})")
            return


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
                is_harmless = not isinstance(change, Addition) or _may_gain(olds[0], new, change)
                yield change if is_harmless else Change(*change)
        elif before:
            was_required = all(name in events for events in recorded)
            yield (Change if was_required else Absence)(f"{place}, event types", name or "unnamed", None)
        else:
            yield (Change if _NOTICE.search(name) else Addition)(
                f"{place}, event types", None, name or "unnamed"
            )


def _may_gain(old: Layout, new: Layout, addition: Addition) -> bool:
    """Whether a new key leaves the rest in place. An XML element may wrap others, and a label be a banner."""
    if new.kind != "labelled lines":
        return new.kind != "XML"
    starts_alike = next(iter(old.all_values[0])) == next(iter(new.all_values[0]))
    return starts_alike and not _NOTICE.search(addition.where.partition(" $.")[2])
