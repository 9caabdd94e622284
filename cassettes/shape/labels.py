"""Compare the labels of two plain texts, as in `name: value` and `name=value`, and what follows them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from .._base.text import shorten
from .changes import Addition, Change
from .forms import form_of
from .skeletons import Line, Text, agree, date_changes, described, shown

#: Words that tell of trouble, and so never name just one more part.
NOTICE = re.compile(r"(?i)err|fail|fatal|warn|deprecat|notice|\bnote\b|\bhint|\btip\b")
_INLINE_LABEL = re.compile(r"(?<![^ \t,;])[A-Za-z_]{1,40}(?==[^=]|: +\d)")


def own_labels(text: Text, other: Text) -> set[str]:
    """Return the labels that the program wrote. If the texts share none, they are names in rows of data."""
    ours, theirs = ({line.label for line in side.lines} - {""} for side in (text, other))
    return ours if ours & theirs else set()


def label_changes(old: Text, new: Text, fixed: set[str]) -> Iterator[Change]:
    """Yield the labels that were lost or gained, and those whose value has another form."""
    before, after = ({line.label: line for line in text.lines[::-1] if line.label} for text in (old, new))
    if before.keys().isdisjoint(after):
        if before and after and _are_renamed(old, new):
            yield Change("labels", *(", ".join(reversed(side)) for side in (before, after)))
        return
    lowered = Counter(label.lower() for label in before.keys() ^ after.keys())
    old_counts, new_counts = (Counter(line.label for line in text.lines if line.label) for text in (old, new))
    counts = old_counts | new_counts
    most = max(counts.values())
    for label in reversed(after | before):
        one, other, where = before.get(label), after.get(label), f"the label {label}"
        if one and other:
            yield from islice(_value_changes(one, other, fixed, where), 1)
        elif most > 2 and 2 * counts[label] <= most and lowered[label.lower()] < 2:
            continue  # Only some of the records have it.
        elif one:
            yield Change(where, shown(one), None)
        elif other:
            is_banner = other is new.lines[0] or NOTICE.search(label)
            yield (Change if is_banner else Addition)(where, None, shown(other))


def _are_renamed(old: Text, new: Text) -> bool:
    """Whether two texts that share no label have other labels, and not other names in rows of data."""
    before, after = ({line.label for line in text.lines} for text in (old, new))
    if all(sum(label.count(" ") > 1 for label in side) > 1 for side in (before, after)):
        return True  # Names are seldom phrases.
    if "" in before | after or not len(before) == len(after) == len(old.lines) == len(new.lines):
        return False
    values = [[line.text.partition(line.label)[2] for line in text.lines] for text in (old, new)]
    is_uniform = len(before) > 1 and len({*old.skeletons, *new.skeletons}) == 1
    return values[0] == values[1] or not is_uniform


def inline_label_changes(old: Text, new: Text) -> Iterator[Change]:
    """Compare the names of lines such as `id=5 size=3`."""
    before, after = (
        Counter(name for line in text.lines for name in dict.fromkeys(_INLINE_LABEL.findall(line.text)))
        for text in (old, new)
    )
    lost = any(times == len(old.lines) and name not in after for name, times in before.items())
    gained = any(times == len(new.lines) and name not in before for name, times in after.items())
    if before & after and (lost or gained):
        yield Change("labels", *(shorten(", ".join(names), 200) for names in (before, after)))


def _value_changes(old: Line, new: Line, fixed: set[str], where: str) -> Iterator[Change]:
    yield from date_changes([old], [new], where)
    one, other = old.skeleton(fixed), new.skeleton(fixed)
    has_only_fixed_words = fixed.issuperset(old.words + new.words)
    before, after = (line.text.partition(line.label)[2].lstrip() for line in (old, new))
    forms = [form_of(value[1:].strip(), old.label) for value in (before, after)]
    has_other_marks = has_only_fixed_words and not agree(one, other) and min(len(one), len(other)) > 3
    if before[0] != after[0] or has_other_marks or not forms[0].fits(forms[1]):
        yield Change(where, described(old), described(new))
