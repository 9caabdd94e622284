"""How one output differs in shape from those that were recorded."""

import difflib
import re
from collections.abc import Iterator, Sequence

from .._base.text import shorten
from .changes import Change, between
from .forms import FREE, form_of, is_data
from .layout import LABELLED, Layout
from .tree import Shape

_FENCE = re.compile(r"\s*(?:```|~~~)")
_FREE_KINDS = {"text", "a table", "labelled lines", "HTML", "XML"}


def changes(
    olds: Sequence[Layout], new: Layout, place: str, *, is_prose: bool = False, opens_strings: bool = True
) -> list[Change]:
    """What sets `new` apart from the nearest of `olds`. All of them teach what its JSON may hold.

    In prose, such as a model's answer, only JSON and the presence of text around it count.
    """
    found = min((list(_of_layout(old, new, place, is_prose)) for old in olds), key=len)
    alike = [old for old in olds if old.kind == new.kind]
    if alike and new.values and not (is_prose and new.kind != "JSON"):
        found += _of_values(alike, new, place, opens_strings)
    return found


def _of_layout(old: Layout, new: Layout, place: str, is_prose: bool) -> Iterator[Change]:
    kinds = {old.kind, new.kind}
    for trait in sorted(old.traits ^ new.traits) if "nothing" not in kinds else ():
        yield Change(
            place,
            *(trait if trait in each.traits else f"no {trait.removeprefix('a ')}" for each in (old, new)),
        )
    if is_prose and kinds <= _FREE_KINDS:
        return
    if len(kinds) > 1:
        if not _may_be_alike(old, new):
            yield Change(place, _described(old), _described(new))
    elif old.table and new.table and not old.table.fits(new.table):
        yield Change(f"{place}, columns", old.table.columns, new.table.columns)
    elif new.kind == "text":
        yield from _of_text(old, new, place)
    for side in ("before", "after") if kinds == {"JSON"} else ():
        yield from _of_surroundings(
            getattr(old, side), getattr(new, side), f"{place}, {side} the JSON", is_prose
        )


def _may_be_alike(one: Layout, other: Layout) -> bool:
    """Whether a short text could be a table or a list with too few lines to be known for one."""
    text, more = (one, other) if one.kind == "text" else (other, one)
    if text.kind != "text" or more.kind not in ("a table", "labelled lines"):
        return False
    if more.table and more.table.is_headed:
        return text.lines[0].split() == more.lines[0].split()
    if more.kind == "labelled lines":
        return len(more.lines) < 3 or any(map(LABELLED.fullmatch, text.lines))
    return len(text.lines) < 3 and abs(len(text.lines[-1].split()) - len(more.lines[-1].split())) < 3


def _described(layout: Layout) -> str:
    return f"{layout.kind} ({shorten(layout.lines[0].strip(), 60)!r})" if layout.lines else layout.kind


def _of_text(old: Layout, new: Layout, place: str) -> Iterator[Change]:
    """Lines that are all of one form, such as a date, must stay so."""
    before, after = ([form_of(line.strip()) for line in each.lines[:100]] for each in (old, new))
    for steady, other in ((before, after), (after, before)):
        if len({form.name for form in steady}) == 1 and steady[0].name not in (FREE, "id"):
            is_an_answer = (
                "an answer" in steady[0].could_be and len(other) > 1
            )  # a number where a number stood alone
            if not all(steady[0].fits(form) for form in other) or (is_an_answer and len({*other}) > 1):
                yield Change(
                    place,
                    *(
                        f"{forms[0].name} ({shorten(each.lines[0], 60)!r})"
                        for forms, each in ((before, old), (after, new))
                    ),
                )
                return


def _of_surroundings(old: list[str], new: list[str], place: str, is_prose: bool) -> Iterator[Change]:
    before, after = _blocks(old, is_prose), _blocks(new, is_prose)
    marks = ([mark for mark, _ in each] for each in (before, after))
    for change, old_start, old_end, start, end in difflib.SequenceMatcher(
        None, *marks, autojunk=False
    ).get_opcodes():
        gone, come = before[old_start:old_end], after[start:end]
        is_reworded = len(gone) == len(come) and not any(
            mark.startswith(("label", "fence")) for mark, _ in (*gone, *come)
        )
        if change != "equal" and not is_reworded:
            yield Change(place, *("\n".join(line for _, line in each) or None for each in (gone, come)))


def _blocks(lines: list[str], is_prose: bool) -> list[tuple[str, str]]:
    """Lines, each with the part of it that is no value.

    A run of sentences, or of equal marks, is one block.
    """
    blocks: list[tuple[str, str]] = []
    for line in lines[:1000]:
        if _FENCE.match(line):
            mark = "fence"
        elif is_prose:
            mark = "prose"
        elif (
            (label := LABELLED.fullmatch(line.strip(" []")))
            and len(label[1].split()) < 3
            and not is_data(label[1])
        ):
            mark = f"label {re.sub(r'[0-9]+', '0', label[1])}"
        elif len(line.split()) > 5 and line.rstrip()[-1] in ".:!?" and line[0].isalpha():
            mark = "prose"
        else:
            mark = re.sub(r"(?<!\S)[^\s\d]*+\d\S*", "0", " ".join(line.split()))
        if blocks and blocks[-1][0] == mark:
            blocks[-1] = mark, f"{blocks[-1][1]}\n{line}"
        else:
            blocks.append((mark, line))
    return blocks


def _of_values(olds: Sequence[Layout], new: Layout, place: str, opens_strings: bool) -> Iterator[Change]:
    every = [old.values for old in olds]
    if any(each.keys() == {""} for each in (*every, new.values)) and new.kind == "JSON":
        # A single value has no event type, so all are taken as one kind.
        every, now = [_as_one(each) for each in every], _as_one(new.values)
    else:
        now = new.values
    for name in dict.fromkeys([*(name for each in every for name in each), *now]):
        before = [value for each in every for value in each.get(name, ())]
        if before and name in now:
            old, fresh = (Shape.of(*each, opens_strings=opens_strings) for each in (before, now[name]))
            where = f"{place} {f'event {name} ' * bool(name)}$"
            # Among events, a key that only some have is a new kind of event.
            yield from between(old, fresh, where, any_new_key=new.kind == "an event stream")
        elif not before or all(name in each for each in every):
            shown = name or "unnamed"
            yield Change(f"{place}, event types", shown if before else None, None if before else shown)


def _as_one(values: dict[str, list[object]]) -> dict[str, list[object]]:
    return {"": [value for each in values.values() for value in each]}
