"""Find the differences between two shapes that a parser could notice."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .._base.text import shorten
from .forms import FREE_TEXT
from .tree import ANY_KEY, Shape


class Change(NamedTuple):
    """A place, with what was there before and what is there now. None means that it is absent."""

    where: str
    before: str | None
    after: str | None


class Addition(Change):
    """A new key, label or type of event, which a parser of the old shape passes over."""


class RareAddition(Addition):
    """A new key that only some objects have. It may have been there all along, and unseen."""


class Absence(Change):
    """An optional part that did not come this time. Alone, it is no change."""


def weighed(found: Iterable[Change]) -> list[Change]:
    """Return the changes that count. An absence does beside an addition, since the two may be a rename."""
    changes = list(found)
    may_have_moved = any(type(change) is Addition for change in changes)
    return [change for change in changes if may_have_moved or not isinstance(change, Absence)]


def between(old: Shape, new: Shape, place: str, *, any_new_key: bool = False) -> Iterator[Change]:
    """Yield what `new` has that `old` does not allow, and what it lacks that `old` always had."""
    was_never_set = old.types.keys() == {"null"} and "null" in new.types
    if new.types.keys() - old.types.keys() and not was_never_set:
        yield Change(place, _types(old), _types(new))
    yield from _form_changes(old, new, place)
    if old.types["object"] and new.types["object"]:
        yield from _key_changes(old, new, place, any_new_key)
    else:
        yield from (Absence(f"{place}.{key}", _types(shape), None) for key, shape in old.keys.items())
    # An empty list or a null has none of the keys that were inside.
    if old.items:
        yield from between(old.items, new.items or Shape(), f"{place}[]", any_new_key=any_new_key)
    if old.inside:
        yield from between(old.inside, new.inside or Shape(), f"{place}(JSON)")


def _key_changes(old: Shape, new: Shape, place: str, any_new_key: bool) -> Iterator[Change]:
    gained = [shape for key, shape in new.keys.items() if key not in old.keys and key != ANY_KEY]
    gained_types = {kind for shape in gained for kind in shape.types}
    for key in old.keys | new.keys:
        before, after, inner = old.keys.get(key), new.keys.get(key), f"{place}.{key}"
        was_required, is_required = _is_required(old, key), _is_required(new, key)
        if before and after:
            if was_required and not is_required:
                yield Change(inner, _types(before), f"{_types(after)}, and sometimes absent")
            yield from between(before, after, inner, any_new_key=any_new_key)
        elif before:
            may_be_renamed = key != ANY_KEY and not gained_types.isdisjoint(before.types)
            yield (Change if was_required or may_be_renamed else Absence)(inner, _types(before), None)
        elif after and key != ANY_KEY:
            yield (Addition if is_required or any_new_key else RareAddition)(inner, None, _types(after))


def _is_required(shape: Shape, key: str) -> bool:
    return key != ANY_KEY and key in shape.keys and shape.keys[key].types.total() >= shape.types["object"]


def _types(shape: Shape) -> str:
    return " or ".join(shape.types)


def _form_changes(old: Shape, new: Shape, place: str) -> Iterator[Change]:
    known = {form: value for form, value in old.forms.items() if form.name != "empty"}
    # A place that has held both free text and another form may hold anything.
    if any(not one.fits(other) and FREE_TEXT in (one.name, other.name) for one in known for other in known):
        return
    for form, value in new.forms.items():
        if known and not any(form.fits(other) for other in known):
            before, example = next(iter(known.items()))
            yield Change(place, f"{before.name} ({_quoted(example)})", f"{form.name} ({_quoted(value)})")
            return


def _quoted(text: str) -> str:
    return json.dumps(shorten(text, 60), ensure_ascii=False)
