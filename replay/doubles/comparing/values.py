"""Compare a typed value, from Python or from JSON, with the real values at its place."""

import difflib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, cast

from ....cassettes.protocols.framing import json_value
from ....cassettes.shape.forms import is_data
from ..observation import ANY_FIELD, AS_TEXT, Value
from . import signs, wording
from .judgement import Evidence

#: Only these have no attributes but those that stand for the real object's.
_BARE_CLASSES = ("Mock", "SimpleNamespace")
_KIND_KEYS = ("type", "event", "kind")
_ITERATION = ("__iter__()", "__aiter__()")
_ENTERING = ("__enter__()", "__aenter__()")
_MAX_DEPTH = 40
_MAX_TYPED_ITEMS = 50


def from_json(data: Any, depth: int = 0) -> Value:
    """Return parsed JSON as a value."""
    if depth > _MAX_DEPTH:
        return Value("unknown")
    if isinstance(data, dict):
        entries = cast(dict[str, Any], data).items()
        return Value("dict", "JSON", fields=tuple((key, from_json(item, depth + 1)) for key, item in entries))
    if isinstance(data, list):
        return Value("list", "JSON", tuple(from_json(item, depth + 1) for item in cast(list[Any], data)))
    if data is None:
        return Value("none")
    if isinstance(data, bool):
        return Value("bool", str(data))
    return Value("text" if isinstance(data, str) else "number", str(data))


class ValueComparison:
    """Walks a typed value. `outputs` is offered each text with its place, and says whether it judged it."""

    def __init__(
        self, evidence: Evidence, outputs: Callable[[str, list[str], str], bool] | None = None
    ) -> None:
        self._evidence = evidence
        self._outputs = outputs
        #: For the items of a typed list, the keys that only some of them have.
        self._optional: dict[str, set[str]] = {}

    def compare(self, typed: Value, reals: Sequence[Value], place: str = "") -> None:
        """Note how `typed` stands to every real value that was seen at its place."""
        seen = [real for real in reals if real.type not in ("none", "unknown")]
        if typed.type == "unknown" or (place and signs.is_empty(typed) and typed in reals):
            return
        if typed.type == "none":
            if seen and not place:
                self._evidence.doubt("it gives nothing, where the real answer has a value")
        elif not seen:
            # A real attribute that could not be read exists, at least.
            if not place or not any(real.type == "unknown" for real in reals):
                self._evidence.doubt(f"the real answer has nothing to compare with{_at(place)}")
        elif alike := [real for real in seen if _is_same_type(typed, real)]:
            self._same_type(typed, alike, place)
        elif typed.type == "object" and (inner := _wrapped(typed, seen[0])):
            self.compare(inner, seen, place)
        elif other_kind := _other_kind(typed, seen[0]):
            self._evidence.doubt(f"{other_kind}{_at(place)}")
        elif _may_stand_for(typed, seen, place) or len(seen) < sum(real.type != "none" for real in reals):
            self._evidence.doubt(
                f"it gives {wording.of_value(typed)}{_at(place)}, which this real answer does not show"
            )
        else:
            ours, theirs = wording.of_value(typed), wording.of_value(seen[0])
            edit = f"make {place or 'it'} {wording.type_of(seen[0])}"
            self._evidence.differ(f"{ours}{_at(place)}", f"{theirs}{_at(place)}", edit)

    def _same_type(self, typed: Value, reals: list[Value], place: str) -> None:
        if typed.type == "list":
            self._items(typed, reals, place)
        elif typed.type in ("dict", "object"):
            self._fields(typed, reals, place)
        elif typed.type not in ("text", "bytes"):
            self._evidence.has_likeness = True
        elif self._outputs and self._outputs(typed.text, [real.text for real in reals], place):
            return
        elif _holds_json(typed) and not any(map(_holds_json, reals)):
            self._evidence.doubt(f"it has JSON in the string at {place}, and this real answer does not")
        else:
            self._evidence.has_likeness = True

    def _items(self, typed: Value, reals: list[Value], place: str) -> None:
        if typed.text == "tuple" and all(real.text == "tuple" or real.type == "object" for real in reals):
            if all(len(real.items) != len(typed.items) for real in reals):
                self._evidence.doubt(f"the real tuple has another length than {place or 'its own'}")
                return
            for index, item in enumerate(typed.items):
                found = [real.items[index] for real in reals if index < len(real.items)]
                self.compare(item, found, f"{place}[{index}]")
            return
        items = [item for real in reals for item in real.items]
        if typed.items and not items:
            self._evidence.doubt(f"the real list{_at(place)} is empty")
            return
        self._evidence.has_likeness |= bool(place) and not typed.items  # It has the key and the type right.
        ours = typed.items[:_MAX_TYPED_ITEMS]
        counts = Counter(name for item in ours for name in dict(item.fields))
        self._optional[f"{place}[]"] = {name for name, times in counts.items() if times < len(ours)}
        for item in ours:
            self.compare(item, items, f"{place}[]")

    def _fields(self, typed: Value, reals: list[Value], place: str) -> None:
        before = len(self._evidence.differences)
        like = [real for real in reals if not _other_kind(typed, real)]
        found: dict[str, list[Value]] = {}
        for real in like or reals:
            for name, value in real.fields:
                found.setdefault(name, []).append(value)
        missing: list[tuple[str, Value]] = []
        for name, value in typed.fields:
            if name in found and name != ANY_FIELD:
                self.compare(value, found[name], f"{place}.{name}")
            elif name in _ENTERING and typed.type == "object":
                self.compare(value, reals, place)
            elif name.removesuffix("()") not in found and not (typed.type == "object" and name[:2] == "__"):
                missing.append((name, value))
        if missing:
            self._missing(typed, missing, like or reals, place)
        if not like and len(self._evidence.differences) > before:
            del self._evidence.differences[before:]
            self._evidence.doubts.insert(0, f"{_other_kind(typed, reals[0])}{_at(place)}")

    def _missing(
        self, typed: Value, missing: list[tuple[str, Value]], reals: list[Value], place: str
    ) -> None:
        names = dict.fromkeys(name for real in reals for name, _ in real.fields)
        full = [real for real in reals if real.fields]
        are_dicts = bool(full) and typed.type == "dict" and full[0].type == "dict"
        if are_dicts and signs.is_map(typed, full[0], _last_key(place)):
            self._map_entries(missing, full, place)
            return
        # Where some keys come and go, so may others, but not all of a double's.
        is_related = len(missing) < len(typed.fields) or not _common_keys(full)
        keys_vary = is_related and any(len(real.fields) < len(names) for real in full)
        spellings = set(map(_letters, names))
        # A fake class has attributes of its own, and a real mapping has keys that are no attributes.
        is_inexact = reals[0].type == "object" and typed.text not in _BARE_CLASSES
        for name, _ in missing[:_MAX_TYPED_ITEMS]:
            named = wording.quoted(name) + _at(place)
            may_be_absent = (
                keys_vary
                or name in self._optional.get(place, ())
                or signs.is_optional(name, typed, (full or reals)[0], is_nested=bool(place))
            )
            is_innocent = is_data(name) or (may_be_absent and _letters(name) not in spellings)
            if self._evidence.is_optional(name, names):
                self._evidence.doubt(f"the key {named} is optional, and this real answer lacks it")
                continue
            if is_innocent or is_inexact or ANY_FIELD in (name, *names) or not names:
                self._evidence.doubt(f"this real answer has no {named}, but another may")
                continue
            word = "key" if typed.type == "dict" else "attribute"
            data = [key for key, item in full[0].fields if item.type != "unknown" and key != AS_TEXT]
            data = data or list(names)
            nearest = difflib.get_close_matches(name[:100], data[:200], 1)
            rename = f", or rename it to {wording.quoted(nearest[0])}" if nearest else ""
            self._evidence.differ(
                f"the {word} {named}", f"no such {word}, only {wording.keys(data)}", f"remove {named}{rename}"
            )

    def _map_entries(self, entries: list[tuple[str, Value]], reals: list[Value], place: str) -> None:
        """Compare by values alone. What looks like a map may be a record, so this never accuses."""
        values = [value for real in reals for _, value in real.fields]
        inner = Evidence(self._evidence.is_optional)
        for name, value in entries[:_MAX_TYPED_ITEMS]:
            ValueComparison(inner).compare(value, values, f"{place}.{name}")
        are_ids = all(name == ANY_FIELD or is_data(name) for name, _ in (*entries, *reals[0].fields))
        is_sure = are_ids or signs.names_a_map(_last_key(place))
        if is_sure and inner.has_likeness and not inner.differences and not inner.doubts:
            self._evidence.has_likeness = True
        else:
            name = wording.quoted(entries[0][0])
            self._evidence.doubt(f"the keys{_at(place)} seem to be data, and {name} is not there")


def _at(place: str) -> str:
    return f" at {place}" if place else ""


def _common_keys(records: list[Value]) -> set[str]:
    keys = [set(dict(record.fields)) for record in records]
    return set[str].intersection(*keys) if keys else set()


def _letters(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")


def _last_key(place: str) -> str:
    return place.rpartition(".")[2]


def _holds_json(value: Value) -> bool:
    return value.text.lstrip().startswith(("{", "[")) and json_value(value.text) is not None


def _is_same_type(typed: Value, real: Value) -> bool:
    if real.type == "object" and typed.type == "list":  # a named tuple
        return bool(real.items) and typed.text == "tuple"
    if real.type == "object" and typed.type == "dict":
        return any(name == "__getitem__" for name, _ in real.fields)
    return typed.type == real.type


def _wrapped(mock: Value, real: Value) -> Value | None:
    """Return the list that a mock imitates."""
    if real.type != "list":
        return None
    for name, value in mock.fields:
        if name in _ITERATION + _ENTERING:
            return value
        if name == "__getitem__()":
            return Value("list", items=(value,))
    return None


def _may_stand_for(typed: Value, reals: list[Value], place: str) -> bool:
    """Whether a value of another type than the real ones could still be honest."""
    real = reals[0]
    if len({each.type for each in reals}) > 1 or (real.type == "text" and "<secret:" in real.text):
        return True
    # False, "" and [] often stand for "none", whatever the type of a full answer.
    if all(map(signs.is_empty, reals)) and not (place and real.type == "bool" and typed.type != "dict"):
        return True
    if signs.is_empty(typed) and typed.type != "list":
        return True
    if typed.type == "object":
        has_data = any(not name.endswith(")") for name, _ in typed.fields)
        is_special = real.type in ("list", "dict") and real.text not in ("list", "dict", "JSON")
        return typed.text not in _BARE_CLASSES or not has_data or is_special
    if typed.type == "list" and real.type == "object":
        return any(name in ("__iter__", "__aiter__") for name, _ in real.fields)
    is_filler = typed.type in ("text", "bytes") and signs.is_placeholder(typed.text)
    return is_filler and real.type in ("dict", "list", "object")


def _other_kind(typed: Value, real: Value) -> str:
    """Say why two records need not have the same keys, if they need not."""
    if (ours := signs.state_of(typed)) != (theirs := signs.state_of(real)):
        return f"it stands for {ours}, and the real answer is {theirs}"
    for name, value in typed.fields:
        if name in _KIND_KEYS and value.type == "text":
            other = dict(real.fields).get(name, value)
            if other.type == "text" and other.text != value.text:
                return f"the real answer has nothing of the {name} {wording.quoted(value.text)}"
    return ""
