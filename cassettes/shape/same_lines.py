"""Find a line that both texts have, in another form. A new version of a program often changes just one."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, pairwise, product

from .changes import Change
from .skeletons import WORDS, Line, Text, described, shown

_MAX_LINES = 20
_RULE = re.compile(r"\s*(?:[-=─━]{5,}|~*\^[~^]*)")
#: A name before a checksum, as in `SHA256(a.txt)= 6b9e…`.
_NAMED_HASH = re.compile(r"([\w -]+)(?:\([^=]*\) ?)?= ?[\dA-Fa-f:]{32,}")


def changes(old: Text, new: Text) -> Iterator[Change]:
    """Yield each line that kept its words, and gained, lost or retyped a value or a mark."""
    # Only a word that no other line has shows that two lines are the same one, and not two rows.
    telling = _rare_words(old) & _rare_words(new)
    for one, other in product(_unlike(old, new), _unlike(new, old)):
        is_same_line = telling.intersection(one.words, other.words)
        if is_same_line and (_has_other_marks(one, other) or _has_other_parts(one, other)):
            yield Change("the form of a line", described(one), described(other))
    if len(old.lines) == len(new.lines) == 1:
        names = [found[1] for line in old.lines + new.lines if (found := _NAMED_HASH.fullmatch(line.text))]
        if len(set(names)) == 2:
            yield Change("labels", *names)


def rule_changes(old: Text, new: Text) -> Iterator[Change]:
    """Yield a rule or a pointer that came or went. Where there are many, their number follows the data."""
    before, after = (
        [shown(line) for line in text.lines if _RULE.fullmatch(line.text)] for text in (old, new)
    )
    if len(before) != len(after) and min(len(before), len(after)) < 2:
        yield Change("rules and pointers", "\n".join(before) or None, "\n".join(after) or None)


def _rare_words(text: Text) -> set[str]:
    counts = Counter(word for line in text.lines for word in set(line.words))
    return {word for word, lines in counts.items() if lines == 1}


def _unlike(text: Text, other: Text) -> list[Line]:
    """Return the lines whose skeleton the other text lacks."""
    known = set(map(_skeleton, other.lines))
    return [line for line in text.lines if _skeleton(line) not in known][:_MAX_LINES]


def _skeleton(line: Line) -> tuple[str, ...]:
    return line.skeleton(set(line.words))


def _has_other_marks(one: Line, other: Line) -> bool:
    before, after = (re.findall(r"\w+", line.text) for line in (one, other))
    return before == after and sum(map(str.isalpha, before)) > 2


def _has_other_parts(one: Line, other: Line) -> bool:
    shared = len({*one.words} & {*other.words})
    if shared < 2 or 3 * shared < 2 * min(len({*one.words}), len({*other.words})):
        return False
    if set(pairwise(_skeleton(one))) == set(pairwise(_skeleton(other))):  # a longer list
        return False
    before, after = _parts(one), _parts(other)
    opcodes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return any(_is_format(before[i:j], after[k:m]) for _, i, j, k, m in opcodes)


def _parts(line: Line) -> list[tuple[str, str]]:
    """Return the words, and the classes of the rest. `1m 3s` is one value."""
    return [part for part, _ in groupby((kind, text if kind == WORDS else "") for kind, text in line.tokens)]


def _is_format(lost: list[tuple[str, str]], gained: list[tuple[str, str]]) -> bool:
    before, after = {kind for kind, _ in lost}, {kind for kind, _ in gained}
    # Words may be a value, and the value that takes their place may look like anything.
    if before and after and (WORDS in before & after or {WORDS} in (before, after)):
        return False
    return before - {WORDS} != after - {WORDS}
