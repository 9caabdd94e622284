"""Keep a cassette's incidental values when a new recording says the same, so that a diff shows only news.

Incidental are timings, chunks, `Date` headers, random names, and the order of calls that raced. An earlier
recording's are as real as the new ones, and a replay tells neither from the other. Whatever a replay compares
must come from the new recording, or recording again could not mend a miss.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from itertools import groupby

from ...kinds import KINDS
from ...model import Event, Interaction, Outcome, ProcessRequest
from ...model.records import TIMES
from .likeness import Likeness, Name, likenesses, times_in_answers

#: A call that became this much slower or faster, in seconds and as a factor, gets its new timings.
_SECONDS, _FACTOR = 2, 3


def keep_incidentals(
    new: Sequence[Interaction], old: Sequence[Interaction], *, of_fixture: bool, needed: Collection[bytes]
) -> Sequence[Interaction]:
    """Return `new` with the incidental values of `old`, wherever the two agree. Both are redacted.

    `needed` are made values that stay new, since other cassettes have them.
    """
    if not new or not old:
        return new
    news = {*times_in_answers([*new, *old]), *needed}
    after, before = (likenesses(calls, news, of_fixture=of_fixture) for calls in (new, old))
    twins: dict[int, int] = {}
    _pair_up(twins, after, before, lambda each: each.question)
    order = _order(new, old, twins)
    _pair_up(twins, after, before, lambda each: each.answer)
    pairs = {
        number: (after[number], before[twin])
        for number, twin in twins.items()
        if after[number].answer == before[twin].answer and _took_as_long(new[number], old[twin])
    }
    equal = {number: then for number, (now, then) in pairs.items() if now.question == then.question}
    unchanged = _with_old_names(after, equal)
    kept = list(new)
    for number, (now, then) in pairs.items():
        if number in unchanged:
            kept[number] = _with_content(now.call, then.call)
        elif now.answered_names == then.answered_names and not now.call.request.streamed:
            kept[number] = _with_answer(now.call, then.call)
    return [kept[number] for number in order]


def _pair_up(
    twins: dict[int, int],
    new: Sequence[Likeness],
    old: Sequence[Likeness],
    key: Callable[[Likeness], Hashable],
) -> None:
    """Give each new call that has no twin yet the first free old one with its key."""
    taken = set(twins.values())
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for number, each in enumerate(old):
        if number not in taken:
            free[key(each)].append(number)
    for number, each in enumerate(new):
        if number not in twins and (numbers := free.get(key(each))):
            twins[number] = numbers.popleft()


def _order(new: Sequence[Interaction], old: Sequence[Interaction], twins: dict[int, int]) -> list[int]:
    """Put calls that raced into the order of their twins. Equal requests keep their own order."""
    order: list[int] = []
    sorts = [(call.take, call.test, call.in_background or bool(call.outcome.finished)) for call in new]
    for (*_, may_race), stretch in groupby(range(len(new)), sorts.__getitem__):
        numbers = list(stretch)
        paired = [number for number in numbers if number in twins]
        if may_race and any(new[at].outcome.finished or old[twins[at]].outcome.finished for at in paired):
            in_old_order = iter(sorted(paired, key=twins.__getitem__))
            numbers = [next(in_old_order) if number in twins else number for number in numbers]
        order += numbers
    return order


def _took_as_long(new: Interaction, old: Interaction) -> bool:
    short, long = sorted(call.events[-1].at if call.events else 0 for call in (new, old))
    return long < short + _SECONDS or long < short * _FACTOR


def _with_old_names(new: Sequence[Likeness], equal: dict[int, Likeness]) -> set[int]:
    """Return the calls that can become their `equal` old ones. A name stays old in all calls, or in none."""
    renamed = {
        number: {pair for pair in zip(new[number].names, old.names, strict=False) if pair[0] != pair[1]}
        for number, old in equal.items()
    }
    if len(equal) < len(new) and not new[0].has_all_names:
        return {number for number in equal if not renamed[number]}
    pairs = {
        pair for number, old in equal.items() for pair in zip(new[number].names, old.names, strict=False)
    }
    pairs |= {(name, name) for number, each in enumerate(new) if number not in equal for name in each.names}
    news, olds = Counter(name for name, _ in pairs), Counter(old for _, old in pairs)
    stay_new = [name for name, old in pairs if news[name] > 1 or olds[old] > 1 or not name.is_twin_of(old)]
    calls_with: dict[Name, list[int]] = defaultdict(list)
    for number, own in renamed.items():
        for name, old in own:
            calls_with[name].append(number)
            calls_with[old].append(number)  # If that is a new name too, the two would be one.
    while stay_new:
        for number in calls_with.pop(stay_new.pop(), ()):
            stay_new += (name for name, _ in renamed.pop(number, ()))
    return set(renamed)


def _with_content(new: Interaction, old: Interaction) -> Interaction:
    request = old.request
    if isinstance(request, ProcessRequest) and isinstance(new.request, ProcessRequest):
        request = replace(request, env_digest=new.request.env_digest)
    outcome = _old_outcome(new, old)
    source = new.source
    if source.server:  # Its port may be one of the random names.
        source = replace(source, server=old.source.server, name=old.source.name)
    return replace(new, request=request, events=old.events, outcome=outcome, source=source)


def _with_answer(new: Interaction, old: Interaction) -> Interaction:
    """Return a call whose request has changed, with the old form of its equal answer."""
    channel = KINDS[new.kind].input
    first = next((event for event in old.events if event.channel == channel and event.data), None)
    if bool(first) != bool(given := new.stream(channel)):
        return new
    events = [
        Event(event.at, channel, given) if event is first else event
        for event in old.events
        if event is first or event.channel != channel or not event.data
    ]
    return replace(new, events=tuple(events), outcome=_old_outcome(new, old))


def _old_outcome(new: Interaction, old: Interaction) -> Outcome:
    return replace(old.outcome, **{key: getattr(new.outcome, key) for key in TIMES})
