"""Find the changes of format between two plain texts, by aligning the skeletons of their lines.

No text says which of its parts are values. So a word counts as fixed if both texts have it, and a part of a
skeleton counts as format if most lines of one text have it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from . import same_lines
from .changes import Addition, Change
from .labels import inline_label_changes, label_changes, own_labels
from .layout import Layout
from .skeletons import (
    DATES,
    END,
    FREE,
    NUMBER,
    UNIT,
    Line,
    Skeleton,
    Text,
    agree,
    date_changes,
    described,
    shown,
)

_MAX_LINES_AT_AN_END = 100
_KEY = re.compile(r" *(?:- )?[A-Za-z_][\w-]*:(?: |$)")
_SENTENCE = re.compile(r"[^\W\d]['\")*]*[.!?]['\")*]*(?: [A-Z]|$)|[\u3002\uff01\uff1f]")


def changes(old: Layout, new: Layout, place: str) -> list[Change]:
    """Return how the format of `new` differs from that of `old`."""
    is_among_labels = any(side.kind == "labelled lines" or _is_nested_keys(side.lines) for side in (old, new))
    sides = [
        [Line.of(line, is_among_labels=is_among_labels) for line in _sample(side.lines)]
        for side in (old, new)
    ]
    old_words, new_words = ({word for line in lines for word in line.words} for lines in sides)
    fixed = old_words & new_words
    before, after = (Text(lines, [line.skeleton(fixed) for line in lines]) for lines in sides)
    if _are_answers(before, after):
        found = [*_remarks(before, after)]
    elif any(headers := (_header(old, before, after), _header(new, after, before))):
        found = [*_table_changes(before, after, *headers), *same_lines.rule_changes(before, after)][:1]
    else:
        found = [*label_changes(before, after, fixed)] or [*inline_label_changes(before, after)]
        if all(isinstance(change, Addition) for change in found):
            labels = own_labels(before, after) | own_labels(after, before)
            rows = before.without(labels), after.without(labels)
            found += (
                [*_row_changes(*rows)][:1]
                or [*_edge_changes(before, after, labels)]
                or [*same_lines.changes(before, after), *same_lines.rule_changes(before, after)][:1]
            )
    return [change._replace(where=f"{place}, {change.where}") for change in found]


def _is_nested_keys(lines: list[str]) -> bool:
    """Whether nearly all lines start with a key, as in YAML."""
    return sum(bool(_KEY.match(line)) for line in lines) >= max(3, 0.8 * len(lines))


def _sample(lines: list[str]) -> list[str]:
    return lines[:_MAX_LINES_AT_AN_END] + lines[_MAX_LINES_AT_AN_END:][-_MAX_LINES_AT_AN_END:]


def _are_answers(old: Text, new: Text) -> bool:
    """Whether both may be what a person or a model wrote: prose, or a word or a small number."""

    def is_prose(text: Text) -> bool:
        sentences = [line for line in text.lines if _SENTENCE.search(line.text)]
        free = sum(FREE in skeleton[:4] and skeleton[0] != NUMBER for skeleton in text.skeletons)
        is_list = all(re.match(r"\s*(?:\d+[.)]|[-*•]) \S+ ", line.text) for line in text.lines)
        is_mostly_sentences = 3 * sum(len(line.text) for line in sentences) > sum(
            len(line.text) for line in text.lines
        )
        return is_mostly_sentences or is_list or free == len(text.lines)

    def is_brief(text: Text) -> bool:
        return len(text.lines) == 1 and bool(re.fullmatch(r"\d{1,3}|\"?[^\W\d]+\"?", text.lines[0].text))

    if {old.skeletons[0][0], new.skeletons[0][0]} == {NUMBER} and (is_brief(old) or is_brief(new)):
        return False
    return all(is_prose(text) or is_brief(text) for text in (old, new))


def _remarks(old: Text, new: Text) -> Iterator[Change]:
    """Yield the lines that a program, and not the author, put round only one of two answers."""

    def remarks(text: Text) -> dict[str, str]:
        ends = (text.lines[0], text.lines[-1])
        return {
            line.label: shown(line)
            for line in ends
            if re.fullmatch(r"[a-z_]+|[A-Z_]{4,}|Warning|Error", line.label)
        }

    before, after = remarks(old), remarks(new)
    for label in sorted(before.keys() ^ after.keys()):
        yield Change("a line round the text", before.get(label), after.get(label))
    one, other = ([shown(line) for line in text.lines] for text in (old, new))
    if one == other[1:] or other == one[1:]:
        yield Change("the first line", one[0], other[0])


def _header(layout: Layout, text: Text, other: Text) -> Line | None:
    """Return the line that names a text's columns, unless it may be a row that has only words."""
    for number, line in enumerate(text.lines[:4]):
        if line.has_values or len(line.words) < 2 or line.label or line.text[-1] in ".:":
            continue
        rows = [row for row in text.lines[number + 1 :] if row.words or row.has_values][:3]
        gaps = len(re.findall(r"\S(?:  |\t)", line.text))
        is_shared = any(2 * len({*line.words} & {*each.words}) >= len(line.words) for each in other.lines[:4])
        is_over_values = bool(rows) and all(row.has_values for row in rows)
        if (table := layout.table) and table.is_headed and line.words[0] in table.first[0]:
            is_in_capitals = line.text.isupper() and not any(row.text.isupper() for row in rows)
            if is_shared or is_over_values or is_in_capitals or table.separator != "spaces":
                return line
        has_titles = line.text.istitle() and bool(rows) and not any(row.text.istitle() for row in rows)
        if (gaps > 1 and is_over_values) or (gaps and has_titles and is_shared):
            return line
    return None


def _table_changes(old: Text, new: Text, one: Line | None, other: Line | None) -> Iterator[Change]:
    """Compare the headers and what is above them. A cell may hold anything, unless all rows changed alike."""
    one, other = one or _most_like(other, old), other or _most_like(one, new)
    if one.tokens != other.tokens:
        yield Change("columns", *(re.sub("  +", "  ", shown(line)) for line in (one, other)))
    starts = old.lines.index(one), new.lines.index(other)
    if starts[0] != starts[1]:
        yield Change("the first line", shown(old.lines[0]), shown(new.lines[0]))
    before, after = old.lines[starts[0] + 1 :], new.lines[starts[1] + 1 :]
    yield from date_changes(before, after, "dates")
    counts = [Counter(kind for row in rows for kind in dict(row.tokens)) for rows in (before, after)]
    for kind in (*DATES, UNIT):
        is_in_all = counts[0][kind] == len(before) or counts[1][kind] == len(after)
        if before and after and is_in_all and not (counts[0][kind] and counts[1][kind]):
            yield Change("the form of its rows", described(before[-1]), described(after[-1]))
    if before and after:
        footers = (change for change in _edge_changes(old, new, set()) if change.where == "the last line")
        yield from (change for change in footers if "  " not in f"{change.before}{change.after}")


def _most_like(header: Line | None, text: Text) -> Line:
    names = set(header.words if header else ())
    return max(text.lines[:6], key=lambda line: len(names.intersection(line.words)))


def _usual_start(text: Text) -> tuple[Skeleton, Line]:
    """Return the longest start that most lines share, and one of those lines."""
    rows, length = list(zip(text.skeletons, text.lines, strict=True)), 0
    while rows[0][0][length:]:
        [(part, times)] = Counter(skeleton[length] for skeleton, _ in rows).most_common(1)
        if 2 * times <= len(text.lines):
            break
        rows, length = [row for row in rows if row[0][length] == part], length + 1
    return rows[0][0][:length], rows[0][1]


def _row_changes(old: Text, new: Text) -> Iterator[Change]:
    if not old.lines or not new.lines:
        return
    (old_start, one), (new_start, other) = _usual_start(old), _usual_start(new)
    # Where one text's lines go their own ways, as in a log, the other's may go any way.
    short, long = sorted((old_start, new_start), key=len)
    has_free_end = 1 < len(short) < len(long) and long[: len(short)] == short
    if not ((new.allows(old_start) and old.allows(new_start)) or has_free_end or _is_shorter_list(old, new)):
        yield Change("the form of its lines", described(one), described(other))
    yield from date_changes(old.lines, new.lines, "dates")
    if old_start == new_start and old_start[-1:] == (END,):
        before, after = (
            [line for line, skeleton in zip(*text, strict=True) if skeleton == old_start]
            for text in (old, new)
        )
        if _words_moved(before, after):
            yield Change("columns", shown(one), shown(other))


def _is_shorter_list(old: Text, new: Text) -> bool:
    """Whether one text is a line or two of the kinds that the other has, or the same list on one line."""
    short, long = sorted((old, new), key=lambda text: len(text.lines))
    if len(long.lines) > 1:
        return len(short.lines) < 3 and set(short.skeletons) <= set(long.skeletons)
    [one], [other] = old.skeletons, new.skeletons
    return abs(len(one) - len(other)) > 1 and set(pairwise(one[:-1])) == set(pairwise(other[:-1]))


def _words_moved(old: list[Line], new: list[Line]) -> bool:
    """Whether rows of one skeleton have more or fewer columns of words, or have them in another order."""
    widths = [{len(line.words) for line in lines} for lines in (old, new)]
    if any(len(width) > 1 for width in widths):
        return False
    before, after = (
        [set(column) for column in zip(*(line.words for line in lines), strict=True)] for lines in (old, new)
    )
    shared = {(i, j) for i, one in enumerate(before) for j, other in enumerate(after) if one & other}
    if len(before) == len(after):
        return any(i != j and (j, i) in shared and (i, i) not in shared for i, j in shared)
    has_full_names = any(
        re.search(r"[A-Z][a-z]+ (?:[a-z]+ )*[A-Z][a-z]", line.text) for line in (old[0], new[0])
    )
    is_fixed = min(len(old), len(new)) > 1 or len(shared) > (0 if old[0].has_values else 2)
    return is_fixed and not has_full_names


def _edge_changes(old: Text, new: Text, labels: set[str]) -> Iterator[Change]:
    """Yield a first or last line that is like no other line in either text, such as a banner or a total."""
    for index, where in ((0, "the first line"), (-1, "the last line")):
        odd = [_is_odd(text, other, index, labels) for text, other in ((old, new), (new, old))]
        if any(odd):
            texts = (
                shown(text.lines[index]) if is_odd else None
                for text, is_odd in zip((old, new), odd, strict=True)
            )
            yield Change(where, *texts)


def _is_odd(text: Text, other: Text, index: int, labels: set[str]) -> bool:
    line, skeleton = text.lines[index], text.skeletons[index]
    if len(text.lines) < 2 or line.label in labels or (index == -1 and line.text[0].isspace()):
        return False
    if len(line.words) > 1 and line.words[:2] == other.lines[index].words[:2]:  # Both texts have this line.
        return False
    rest = text.skeletons[1:] if index == 0 else text.skeletons[:-1]
    if FREE in skeleton[:2]:  # A sentence is odd only where there is no other.
        return not any(FREE in each[:3] for each in rest + other.skeletons)
    return not other.allows(skeleton[:4]) and not any(agree(skeleton[:2], each) for each in rest)
