"""The verdict on two sets of recordings: the same, other wording, or another shape."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from ...cassettes._base.text import as_utf8, shorten, to_text
from ...cassettes.kinds import KINDS
from ...cassettes.model import Interaction
from ...cassettes.protocols import framing, json_diff
from ...cassettes.settings import Settings
from ...cassettes.settings.ignore import Ignore
from ...cassettes.shape import Shape, outputs
from ...cassettes.shape.changes import Change, between
from .aspects import ANSWER, Aspects, files_left
from .rules import Rules

_MOST_WORDINGS = 20


class Comparison(NamedTuple):
    """A verdict, with the changes that decided it."""

    verdict: str
    changes: list[Change]

    @staticmethod
    def of(shape: Sequence[Change], wording: Sequence[Change]) -> "Comparison":
        """The verdict that some changes make."""
        verdict = "shape" if shape else "wording" if wording else "same"
        return Comparison(verdict, list(dict.fromkeys(shape or wording[:_MOST_WORDINGS])))


def compare(
    old: Sequence[Interaction], new: Sequence[Interaction], settings: Settings, *, calls_count: bool
) -> Comparison:
    """Compare each call with the recordings of the same call.

    `calls_count`: one more or fewer is a change of shape.
    """
    rules, shape, wording = Rules(settings), list[Change](), list[Change]()
    pairs = _pairs(_equal_calls(old, settings), _equal_calls(new, settings))
    for olds, news in pairs:
        title = shorten(KINDS[(news or olds)[0].kind].title((news or olds)[0].request), 80)
        if not olds or not news:
            (shape if calls_count else wording).append(
                Change("calls", *(title if each else None for each in (olds, news)))
            )
            continue
        prefix = f"{title}: " * (len(pairs) > 1)
        before, after = [*map(Aspects.of, olds)], [*map(Aspects.of, news)]
        found = [*_of_files(olds, news)] if not rules.skips("files") else []
        found += _of_shape(before, after, rules)
        shape += (each._replace(where=prefix + each.where) for each in found)
        for one, other in zip_longest(before, after):
            moved = (
                _of_wording(one, other)
                if one and other
                else [Change("calls", str(len(olds)), str(len(news)))]
            )
            wording += (each._replace(where=prefix + each.where) for each in islice(moved, _MOST_WORDINGS))
        if [file for each in olds for file in each.files] != [file for each in news for file in each.files]:
            wording.append(Change(f"{prefix}files", "their content", "other content"))
    return Comparison.of(shape, wording)


def compare_file(
    content: bytes, recordings: Sequence[Interaction], settings: Settings, *, file_is_first: bool
) -> Comparison:
    """Compare a fixture file with the output that it is nearest to."""
    rules, results = Rules(settings), list[Comparison]()
    for recording in recordings:
        every = Aspects.of(recording).outputs
        for place in [place for place in every if place != "stderr" and every[place]] or list(every)[:1]:
            # An editor's byte order mark and line ends are no claim about the real thing.
            typed = as_utf8(content) if b"\r\n" in every[place] else as_utf8(content).replace(b"\r\n", b"\n")
            pair = [Aspects(outputs={place: data}) for data in (typed, every[place])]
            old, new = pair if file_is_first else pair[::-1]
            results.append(Comparison.of(list(_of_shape([old], [new], rules)), list(_of_wording(old, new))))
    return min(
        results,
        key=lambda each: (
            each.verdict == "shape",
            any(" $" not in change.where and "JSON" not in change.where for change in each.changes),
            len(each.changes),
        ),
    )


def _equal_calls(
    calls: Sequence[Interaction], settings: Settings
) -> dict[tuple[Hashable, ...], list[Interaction]]:
    """Calls by kind, subject, request and input. Takes and repeats come together, and teach what varies."""
    ignore, groups = Ignore(settings.ignore), defaultdict[tuple[Hashable, ...], list[Interaction]](list)
    for call in calls:
        kind = KINDS[call.kind]
        key = kind.key(call.request, ignore)
        given = kind.input_key(call.request, call.stream(kind.input), ignore) if kind.is_requested else b""
        # Each take of a conversation has other words in its later turns, and they are still the same turns.
        turn = call.model and (len(call.model.messages), call.model.messages[:2])
        groups[call.kind, key[0], key, repr(turn) if turn else given].append(call)
    return groups


def _pairs(
    old: dict[tuple[Hashable, ...], list[Interaction]], new: dict[tuple[Hashable, ...], list[Interaction]]
) -> list[tuple[list[Interaction], list[Interaction]]]:
    """Pair what is equal, then in order what has the same request, the same subject, or stands alone."""
    old, new, pairs = dict(old), dict(new), list[tuple[list[Interaction], list[Interaction]]]()
    for length in (4, 3, 2, *[1] * (len(old) == len(new))):
        waiting: dict[Hashable, list[tuple[Hashable, ...]]] = defaultdict(list)
        for key in reversed(old):
            waiting[key[:length]].append(key)
        for key in list(new):
            if alike := waiting[key[:length]]:
                pairs.append((old.pop(alike.pop()), new.pop(key)))
    return [*pairs, *((each, []) for each in old.values()), *(([], each) for each in new.values())]


def _of_shape(olds: list[Aspects], news: list[Aspects], rules: Rules) -> Iterator[Change]:
    yield from _of_facts(olds, news, lambda each: each.facts, rules)
    yield from _of_facts(olds, news, rules.pinned, rules)
    is_model = any(ANSWER in each.outputs for each in olds)
    for place in dict.fromkeys(place for each in news for place in each.outputs if not rules.skips(place)):
        if layouts := [rules.layout_of(data) for data in _distinct(olds, place)]:
            for data in _distinct(news, place):
                new = rules.layout_of(data)
                if (
                    place != ANSWER
                    or new.kind != "nothing" != layouts[0].kind
                    or not any(each.values for each in news)
                ):
                    yield from outputs.changes(
                        layouts,
                        new,
                        place,
                        is_prose=place == ANSWER,
                        opens_strings=not is_model or place == ANSWER,
                    )
    for place in dict.fromkeys(place for each in news for place in each.values if not rules.skips(place)):
        before, after = (
            rules.steady([value for each in side for value in each.values.get(place, ())])
            for side in (olds, news)
        )
        if before:
            yield from between(Shape.of(*before), Shape.of(*after), f"{place} $")


def _distinct(side: list[Aspects], place: str) -> list[bytes]:
    return list(dict.fromkeys(each.outputs[place] for each in side if place in each.outputs))


def _of_facts(
    olds: list[Aspects], news: list[Aspects], read: Callable[[Aspects], dict[str, str]], rules: Rules
) -> Iterator[Change]:
    before, after = [*map(read, olds)], [*map(read, news)]
    for place in dict.fromkeys(
        place for each in (*before, *after) for place in each if not rules.skips(place)
    ):
        known = dict.fromkeys(each.get(place) for each in before)
        for value in (each.get(place) for each in after):
            if value not in known:
                yield Change(place, " or ".join(filter(None, known)) or None, value)


def _of_files(olds: list[Interaction], news: list[Interaction]) -> Iterator[Change]:
    """A file that is there already, with the same content, was not seen to be written. That is no change."""
    before, after = [*map(files_left, olds)], [*map(files_left, news)]
    for written, there in after:
        for path in sorted(written.difference(*(each for _, each in before))):
            yield Change("files written", None, path)
        for path in sorted(before[0][0].intersection(*(each for each, _ in before)) - there):
            if not path.endswith(" (removed)") or path.removesuffix(" (removed)") in there:
                yield Change("files written", path, None)


def _of_wording(old: Aspects, new: Aspects) -> Iterator[Change]:
    for place in sorted(old.outputs | new.outputs, key=lambda place: place != ANSWER):
        before, after = old.outputs.get(place, b""), new.outputs.get(place, b"")
        if before == after:
            continue
        values = [framing.json_value(each) if len(each) < 2**18 else None for each in (before, after)]
        found = (
            [] if None in values else list(islice(json_diff.changes(f"{place} $", *values), _MOST_WORDINGS))
        )
        lines = zip_longest(to_text(before).split("\n"), to_text(after).split("\n"))
        moved = (
            (f"{place}, line {number}", *pair) for number, pair in enumerate(lines, 1) if pair[0] != pair[1]
        )
        yield from (
            Change(where, one and shorten(one, 200), other and shorten(other, 200))
            for where, one, other in found or moved
        )
    for place in old.values.keys() | new.values.keys():
        if old.values.get(place) != new.values.get(place):
            yield Change(place, *(shorten(str(each.values.get(place)), 200) for each in (old, new)))
    for place in old.details | new.details:
        if old.details.get(place) != new.details.get(place):
            yield Change(place, old.details.get(place), new.details.get(place))
