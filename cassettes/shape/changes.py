"""How two shapes differ, where that would break a parser."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from .._base.text import shorten
from .forms import FREE
from .tree import ANY_KEY, Shape


class Change(NamedTuple):
    """A place, with what stood there and what stands there now. None is nothing."""

    where: str
    before: str | None
    after: str | None


def between(old: Shape, new: Shape, place: str, *, any_new_key: bool = False) -> Iterator[Change]:
    """What `new` has that `old` does not allow, and what it lacks that `old` always had."""
    was_never_set = old.types.keys() == {"null"} and "null" in new.types
    if new.types.keys() - old.types.keys() and not was_never_set:
        yield Change(place, _types(old), _types(new))
    yield from _forms(old, new, place)
    for key in old.keys | new.keys if old.types["object"] and new.types["object"] else ():
        before, after, inner = old.keys.get(key), new.keys.get(key), f"{place}.{key}"
        was_required, is_required = _is_required(old, key), _is_required(new, key)
        if before and after:
            if was_required and not is_required:
                yield Change(inner, _types(before), f"{_types(after)}, and sometimes absent")
            yield from between(before, after, inner, any_new_key=any_new_key)
        elif was_required or is_required or (any_new_key and after and key != ANY_KEY):
            yield Change(inner, before and _types(before), after and _types(after))
    if old.items and new.items:
        yield from between(old.items, new.items, f"{place}[]", any_new_key=any_new_key)
    if old.inside and new.inside:
        yield from between(old.inside, new.inside, f"{place}(JSON)")


def _is_required(shape: Shape, key: str) -> bool:
    return key != ANY_KEY and key in shape.keys and shape.keys[key].types.total() >= shape.types["object"]


def _types(shape: Shape) -> str:
    return " or ".join(shape.types)


def _forms(old: Shape, new: Shape, place: str) -> Iterator[Change]:
    known = {form: value for form, value in old.forms.items() if form.name != "empty"}
    # Where prose and other forms have stood side by side, anything may.
    if any(not one.fits(other) and FREE in (one.name, other.name) for one in known for other in known):
        return
    for form, value in new.forms.items() if known else ():
        if not any(form.fits(each) for each in known):
            before, example = next(iter(known.items()))
            yield Change(place, f"{before.name} ({_quoted(example)})", f"{form.name} ({_quoted(value)})")
            return


def _quoted(text: str) -> str:
    return json.dumps(shorten(text, 60), ensure_ascii=False)
