"""Compare two sets of recordings, and decide whether they are the same or differ in wording or in shape."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from ...cassettes._base.text import as_utf8, shorten, to_text
from ...cassettes.kinds import KINDS
from ...cassettes.model import Interaction
from ...cassettes.protocols import framing, json_diff
from ...cassettes.settings import Settings
from ...cassettes.settings.ignore import Ignore
from ...cassettes.shape import Shape, outputs
from ...cassettes.shape.changes import Addition, Change, between, weighed
from .aspects import MODEL_TEXT, REMOVED, Aspects, watched_files
from .rules import Rules

_MAX_REWORDINGS = 20
_MAX_JSON_BYTES = 2**18
_Groups = dict[tuple[Hashable, ...], list[Interaction]]


class Comparison(NamedTuple):
    """A verdict, with the changes that decided it."""

    verdict: str
    changes: list[Change]

    @staticmethod
    def of(shape: Sequence[Change], wording: Sequence[Change]) -> "Comparison":
        """Return the verdict that some changes make."""
        if shape:
            changes = sorted(dict.fromkeys(shape), key=lambda change: isinstance(change, Addition))
            return Comparison("additive" if isinstance(changes[0], Addition) else "shape", changes)
        return Comparison("wording" if wording else "same", _first_of(wording))


def _first_of(wording: Sequence[Change]) -> list[Change]:
    cut = Change(f"... and more: only the first {_MAX_REWORDINGS} changes of wording are listed", None, None)
    return [*dict.fromkeys(wording[:_MAX_REWORDINGS]), *([cut] if wording[_MAX_REWORDINGS:] else [])]


def rewordings(old: Sequence[Interaction], new: Sequence[Interaction]) -> list[Change]:
    """Return the values that moved, call by call, whatever else did."""
    pairs = zip(map(Aspects.of, old), map(Aspects.of, new), strict=False)
    found = (change for pair in pairs for change in _wording_changes(*pair))
    return _first_of(list(islice(found, _MAX_REWORDINGS + 1)))


def compare(
    old: Sequence[Interaction], new: Sequence[Interaction], settings: Settings, *, count_is_shape: bool
) -> Comparison:
    """Compare each call with its recordings. With `count_is_shape`, one call more or less is `shape`."""
    rules, shape, wording = Rules(settings), list[Change](), list[Change]()
    pairs = _pair_groups(_group_calls(old, settings), _group_calls(new, settings))
    for olds, news in pairs:
        call = (news or olds)[0]
        title = shorten(KINDS[call.kind].title(call.request), 80)
        if not olds or not news:
            change = Change("calls", title, None) if olds else Change("calls", None, title)
            (shape if count_is_shape else wording).append(change)
            continue
        prefix = f"{title}: " if len(pairs) > 1 else ""
        before, after = [*map(Aspects.of, olds)], [*map(Aspects.of, news)]
        found = [] if rules.skips("files") else [*_file_changes(olds, news)]
        found += weighed(_shape_changes(before, after, rules))
        found += [
            change
            for change in _vanished(before, after, rules)
            if all(change.where != other.where for other in found)
        ]
        shape += (change._replace(where=prefix + change.where) for change in found)
        count_change = Change("calls", str(len(olds)), str(len(news)))
        for one, other in zip_longest(before, after):
            found = (
                islice(_wording_changes(one, other), _MAX_REWORDINGS + 1) if one and other else [count_change]
            )
            wording += (change._replace(where=prefix + change.where) for change in found)
        if [file for call in olds for file in call.files] != [file for call in news for file in call.files]:
            wording.append(Change(f"{prefix}files", "their content", "other content"))
    return Comparison.of(shape, wording)


def compare_file(
    content: bytes, recordings: Sequence[Interaction], settings: Settings, *, file_is_first: bool
) -> Comparison:
    """Compare a fixture file with the output that it is nearest to."""
    rules, results = Rules(settings), list[Comparison]()
    for recording in recordings:
        streams = Aspects.of(recording).outputs
        for place in [place for place in streams if place != "stderr" and streams[place]] or list(streams)[
            :1
        ]:
            # An editor's byte order mark and line ends say nothing about the real output.
            typed = (
                as_utf8(content) if b"\r\n" in streams[place] else as_utf8(content).replace(b"\r\n", b"\n")
            )
            pair = [Aspects(outputs={place: data}) for data in (typed, streams[place])]
            old, new = pair if file_is_first else pair[::-1]
            results.append(
                Comparison.of(weighed(_shape_changes([old], [new], rules)), list(_wording_changes(old, new)))
            )
    return min(results, key=_distance)


def _distance(result: Comparison) -> tuple[bool, bool, bool, int]:
    is_outside_json = any(" $" not in where and "JSON" not in where for where, _, _ in result.changes)
    return result.verdict == "shape", result.verdict == "additive", is_outside_json, len(result.changes)


def _group_calls(calls: Sequence[Interaction], settings: Settings) -> _Groups:
    """Group calls by kind, subject, request and input, so that takes and repeats show what varies."""
    ignore = Ignore(settings.ignore)
    groups: _Groups = defaultdict(list)
    for call in calls:
        kind = KINDS[call.kind]
        key = kind.key(call.request, ignore)
        sent = kind.input_key(call.request, call.stream(kind.input), ignore) if kind.is_requested else b""
        # Each take of a conversation has other words in its later turns, and they are still the same turns.
        turn = repr((len(call.model.messages), call.model.messages[:2])) if call.model else None
        groups[call.kind, key[0], key, turn or sent].append(call)
    return groups


def _pair_groups(old: _Groups, new: _Groups) -> list[tuple[list[Interaction], list[Interaction]]]:
    """Pair equal groups first, and the rest in order by ever shorter prefixes of their keys."""
    old, new, pairs = dict(old), dict(new), list[tuple[list[Interaction], list[Interaction]]]()
    # The kind alone is enough only if both sides have the same number of groups.
    for length in (4, 3, 2, 1) if len(old) == len(new) else (4, 3, 2):
        waiting: dict[Hashable, list[tuple[Hashable, ...]]] = defaultdict(list)
        for key in reversed(old):
            waiting[key[:length]].append(key)
        for key in list(new):
            if alike := waiting[key[:length]]:
                pairs.append((old.pop(alike.pop()), new.pop(key)))
    return [*pairs, *((calls, []) for calls in old.values()), *(([], calls) for calls in new.values())]


def _shape_changes(olds: list[Aspects], news: list[Aspects], rules: Rules) -> Iterator[Change]:
    yield from _exact_changes([old.exact for old in olds], [new.exact for new in news], rules)
    yield from _exact_changes([*map(rules.pinned, olds)], [*map(rules.pinned, news)], rules)
    is_model = any(MODEL_TEXT in old.outputs for old in olds)
    calls_tools = any(new.values for new in news)
    for place in _places([new.outputs for new in news], rules):
        is_prose = place == MODEL_TEXT
        opens_strings = is_prose or not is_model
        recorded = [*map(rules.layout_of, _distinct_outputs(olds, place))]
        if not recorded:
            continue
        for layout in map(rules.layout_of, _distinct_outputs(news, place)):
            # A model that calls a tool may or may not write some text as well.
            if not (is_prose and calls_tools and "nothing" in (layout.kind, recorded[0].kind)):
                yield from outputs.changes(
                    recorded, layout, place, is_prose=is_prose, opens_strings=opens_strings
                )
    for place in _places([new.values for new in news], rules):
        before = rules.drop_volatile([value for old in olds for value in old.values.get(place, ())])
        after = rules.drop_volatile([value for new in news for value in new.values.get(place, ())])
        if before:
            yield from _without_defaults([*between(Shape.of(*before), Shape.of(*after), f"{place} $")], olds)


def _without_defaults(changes: list[Change], olds: list[Aspects]) -> list[Change]:
    """Drop the loss of a field that may only be zero now, unless an unknown one may have taken its place."""
    if any(isinstance(change, Addition) and ".#" in change.where for change in changes):
        return changes
    unsent = {name for old in olds for name in old.may_be_unsent}
    texts = {name for old in olds for name in old.texts}

    def may_be_zero(change: Change) -> bool:
        name = change.where.rpartition(".")[2]
        if change.after is None:
            return name in unsent and name not in texts
        return name in unsent and change.after.endswith("sometimes absent")

    return [change for change in changes if not may_be_zero(change)]


def _vanished(olds: list[Aspects], news: list[Aspects], rules: Rules) -> Iterator[Change]:
    """Yield each output that has become empty or blank, whatever its layout was."""
    for place in _places([old.outputs for old in olds], rules):
        before = [rules.without_volatile(old.outputs.get(place, b"")).strip() for old in olds]
        after = [new.outputs.get(place, b"").strip() for new in news]
        is_lost = (any(before) and not any(after)) or (all(before) and not all(after))
        if is_lost and place != MODEL_TEXT:  # A model that calls a tool may write nothing.
            yield Change(place, repr(shorten(to_text(next(filter(None, before))), 60)), "nothing")


def _places(parts: Iterable[Iterable[str]], rules: Rules) -> list[str]:
    return [place for place in dict.fromkeys(chain.from_iterable(parts)) if not rules.skips(place)]


def _distinct_outputs(side: list[Aspects], place: str) -> list[bytes]:
    return list(dict.fromkeys(call.outputs[place] for call in side if place in call.outputs))


def _exact_changes(olds: list[dict[str, str]], news: list[dict[str, str]], rules: Rules) -> Iterator[Change]:
    for place in _places(olds + news, rules):
        known = dict.fromkeys(old.get(place) for old in olds)
        for new in news:
            if new.get(place) not in known:
                yield Change(place, " or ".join(filter(None, known)) or None, new.get(place))


def _file_changes(olds: list[Interaction], news: list[Interaction]) -> Iterator[Change]:
    """Yield the files that only one side wrote. One that exists already may have been rewritten unchanged."""
    before = [*map(watched_files, olds)]
    always_written = before[0][0].intersection(*(written for written, _ in before))
    for written, present in map(watched_files, news):
        for path in sorted(written.difference(*(known for _, known in before))):
            yield Change("files written", None, path)
        for path in sorted(always_written - present):
            if not path.endswith(REMOVED) or path.removesuffix(REMOVED) in present:
                yield Change("files written", path, None)


def _output_differences(place: str, before: bytes, after: bytes) -> Iterable[json_diff.Difference]:
    """Compare two outputs by JSON path if that finds a difference, and otherwise line by line."""
    values = [framing.json_value(data) if len(data) < _MAX_JSON_BYTES else None for data in (before, after)]
    by_path = () if None in values else islice(json_diff.changes(f"{place} $", *values), _MAX_REWORDINGS + 1)
    lines = enumerate(zip_longest(to_text(before).split("\n"), to_text(after).split("\n")), 1)
    return list(by_path) or (
        (f"{place}, line {number}", old, new) for number, (old, new) in lines if old != new
    )


def _wording_changes(old: Aspects, new: Aspects) -> Iterator[Change]:
    for place in sorted(old.outputs | new.outputs, key=lambda place: place != MODEL_TEXT):
        before, after = old.outputs.get(place, b""), new.outputs.get(place, b"")
        if before != after:
            for where, *texts in _output_differences(place, before, after):
                yield Change(where, *(shorten(text, 200) if text else text for text in texts))
    for place in old.values.keys() | new.values.keys():
        if old.may_be_unsent and place in old.values and place in new.values:  # gRPC's, told by field
            for one, other in zip_longest(old.values[place], new.values[place]):
                for where, *texts in json_diff.changes(f"{place} $", one, other):
                    yield Change(where, *(shorten(text, 200) if text else text for text in texts))
        elif old.values.get(place) != new.values.get(place):
            yield Change(place, *(shorten(str(side.values.get(place)), 200) for side in (old, new)))
    for place in old.details | new.details:
        if old.details.get(place) != new.details.get(place):
            yield Change(place, old.details.get(place), new.details.get(place))
