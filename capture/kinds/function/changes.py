"""Find what a function did to its arguments, and do the same to those of a replayed call.

A change names one object by its place among the arguments, and says what became of its attributes and
items. Objects are changed in place, so that every other reference to them sees it.
"""

# pyright: reportUnknownArgumentType=false, reportUnknownMemberType=false, reportUnknownVariableType=false

import dataclasses
import enum
import json
import re
import weakref
from collections import deque
from collections.abc import Container, Iterator, Mapping
from typing import Any

from . import objects, values

_Place = tuple[Any, ...]  # An argument's name, then ".attribute", or an index or a key in a tuple of its own.
_SEQUENCES = (list, deque)
_COPIERS: Any = ((dict, dict), ((list, deque, tuple), list), (set, set), (bytearray, bytes))
_PLAIN = (str, int, float, bool, bytes, type(None))
_CONNECTION = re.compile(r"\._|(?is:\A\..*(?:conn|session|client|pool|cursor|sock|engine|channel|handle))")
_MAX_DEPTH = 100


class _Content:
    """What one object held when it was last looked at. Calls that overlap share it, so a change is one's."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.attributes = objects.attributes(value)
        self.items: Any = None
        for kind, copy in _COPIERS:
            if isinstance(value, kind):
                self.items = copy(value)

    def parts(self) -> Iterator[tuple[Any, Any]]:
        yield from ((f".{name}", item) for name, item in self.attributes.items())
        if isinstance(self.items, dict):
            yield from (((key,), item) for key, item in self.items.items())
        elif isinstance(self.items, list):
            yield from (((number,), item) for number, item in enumerate(self.items))


_watched: weakref.WeakValueDictionary[int, _Content] = weakref.WeakValueDictionary()


def _has_content(value: Any) -> bool:
    kind = type(value)
    if kind in _PLAIN or issubclass(kind, enum.Enum):
        return False
    is_container = issubclass(kind, dict | list | deque | tuple | set | bytearray)
    is_record = dataclasses.is_dataclass(kind) or values.is_model(kind)
    return is_container or is_record or not objects.is_from_library(kind)


def _walk(arguments: Mapping[str, Any], owners: Container[str]) -> Iterator[tuple[_Place, _Content]]:
    queue: deque[tuple[_Place, Any]] = deque(((name,), value) for name, value in arguments.items())
    seen: set[int] = set()
    while queue:
        place, value = queue.popleft()
        if id(value) in seen or len(place) > _MAX_DEPTH:
            continue
        if _has_content(value) or (len(place) == 1 and place[0] in owners):
            seen.add(id(value))
            content = _watched.get(id(value)) or _Content(value)
            yield place, content
            queue += (((*place, step), item) for step, item in content.parts() if type(item) not in _PLAIN)


class Watch:
    """Holds what the arguments of a real call were like before it."""

    def __init__(self, arguments: Mapping[str, Any], skipped: set[str], lost: dict[str, set[str]]) -> None:
        """What cannot be stored is left out for the `skipped` names, and is an error for the others.

        `lost` has, for each receiver, the attributes that changed in a way which was not stored. A replay has
        not got those, so what happens inside them is of no use. More are added to it.
        """
        self._skipped, self._lost = skipped, lost
        hidden = {(owner, f".{name}") for owner, names in lost.items() for name in names}
        self._contents = [each for each in _walk(arguments, lost) if each[0][:2] not in hidden]
        _watched.update((id(content.value), content) for _, content in self._contents)

    def changes(self, result: Any) -> list[dict[str, Any]]:
        """Return the changes as JSON data. Raises `Unstorable` for one that could not be given back."""
        contents, self._contents = self._contents, []
        found: list[dict[str, Any]] = []
        for place, before in contents:
            now = _Content(before.value)
            change = self._in_attributes(place, before.attributes, now.attributes)
            try:
                change |= _in_items(_label(place), before.items, now.items)
            except values.Unstorable:
                if not self._leave_out(place, None):
                    raise
            before.attributes, before.items = now.attributes, now.items
            if before.value is result and not isinstance(result, tuple):
                change["returned"] = True
            if change:
                found.append({"in": [_write_step(step, _label(place)) for step in place], **change})
        return found

    def _in_attributes(self, place: _Place, before: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
        change: dict[str, Any] = {}
        for name, item in now.items():
            if name in before and _is_same(before[name], item):
                continue
            if type(item) is int and type(before.get(name)) is int and item == before[name] + 1:
                change.setdefault("count", []).append(name)  # So that calls may come in another order.
                continue
            try:
                change.setdefault("set", {})[name] = _write(item, f"{_label(place)}.{name}")
            except values.Unstorable:
                if not self._leave_out((*place, f".{name}"), item):
                    raise
        change["unset"] = [name for name in before if name not in now]
        return {key: part for key, part in change.items() if part}

    def _leave_out(self, place: _Place, item: Any) -> bool:
        """Leave out a value that only the real method needs, such as a connection that it opened."""
        names = [step for step in place if isinstance(step, str)]
        is_resource = any(hasattr(type(item), name) for name in ("close", "aclose", "acquire", "__enter__"))
        is_inside = place[0] in self._lost and (is_resource or any(map(_CONNECTION.match, names)))
        if is_inside and len(names) > 1:
            self._lost[place[0]].add(names[1][1:])
        return is_inside or any(name.lstrip(".") in self._skipped for name in names)


def _is_same(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) and type(one) in _PLAIN and one == other)


def _write(value: Any, label: str) -> Any:
    try:
        stored = values.write(value, label)
    except RecursionError:
        raise values.Unstorable(f"{label} contains itself") from None
    values.read(json.loads(json.dumps(stored)))
    return stored


def _label(place: _Place) -> str:
    return "what it left in " + "".join(step if isinstance(step, str) else f"[{step[0]!r}]" for step in place)


def _write_step(step: Any, label: str) -> Any:
    return step if isinstance(step, str) else [_write(step[0], f"a key of {label}")]


def _in_items(label: str, before: Any, now: Any) -> dict[str, Any]:
    if isinstance(now, dict):
        kept = [key for key in before if key in now]
        removed = [key for key in before if key not in now]
        put = {key: item for key, item in now.items() if key not in before or not _is_same(before[key], item)}
        is_reordered = list(now)[: len(kept)] != kept
        change = {"remove": removed, "put": put, "order": list(now) if is_reordered else []}
    elif isinstance(now, set):
        change = {"remove": before - now, "add": now - before}
    elif isinstance(now, bytes):
        return {} if now == before else {"bytes": _write(now, label)}
    elif not isinstance(now, list):
        return {}
    elif len(now) >= len(before) and all(map(_is_same, before, now)):
        change = {"append": now[len(before) :]}
    else:  # An item that only moved is named by its old index, so that it stays the same object.
        old = {id(item): number for number, item in enumerate(before) if type(item) not in _PLAIN}
        return {"become": [old[id(item)] if id(item) in old else [_write(item, label)] for item in now]}
    return {key: _write(part, label) for key, part in change.items() if part}


def apply(stored: Any, arguments: Mapping[str, Any], owners: Container[str], result: Any) -> Any:
    """Make the stored changes to a call's arguments. Return its result, which may be one of them."""
    try:
        targets = [_find(change["in"], arguments, owners) for change in stored]
        for target, change in zip(targets, stored, strict=True):
            _apply(target, change)
            result = target if change.get("returned") else result
    except values.Unstorable:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:  # The data is untrusted.
        raise values.Unstorable(f"its changes do not fit these arguments ({error!r})") from None
    return result


def _find(place: list[Any], arguments: Mapping[str, Any], owners: Container[str]) -> Any:
    value = arguments[place[0]]
    for step in place[1:]:
        if isinstance(step, str):
            value = objects.attributes(value)[step[1:]]
        else:
            value = _Content(value).items[values.read(step[0])]
    if not _has_content(value) and not (len(place) == 1 and place[0] in owners):
        raise TypeError(f"a {type(value).__name__} is not changed")
    return value


def _apply(target: Any, change: dict[str, Any]) -> None:
    for name, item in change.get("set", {}).items():
        objects.set_attribute(target, name, values.read(item))
    for name in change.get("count", ()):
        objects.set_attribute(target, name, objects.attributes(target)[name] + 1)
    for name in change.get("unset", ()):
        objects.delete_attribute(target, name)

    def part(key: str) -> Any:
        return values.read(change.get(key, []))

    if isinstance(target, dict):
        for key in part("remove"):
            target.pop(key, None)
        for key, item in dict(part("put")).items():
            target[key] = item
        for key in part("order"):
            target[key] = target.pop(key)
    elif isinstance(target, set):
        target.difference_update(part("remove"))
        target.update(part("add"))
    elif isinstance(target, bytearray) and "bytes" in change:
        target[:] = part("bytes")
    elif isinstance(target, _SEQUENCES):
        if "become" in change:
            items = [target[each] if type(each) is int else values.read(each[0]) for each in change["become"]]
            target.clear()
            target.extend(items)
        target.extend(part("append"))
