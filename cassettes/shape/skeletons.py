"""Reduce a line of text to its skeleton: the classes of its values, and the marks between them."""

import re
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from itertools import groupby
from typing import NamedTuple

from .._base.text import shorten
from .changes import Change
from .forms import form_of

WORDS, NUMBER, UNIT, END = "words", "number", "number with a unit", "end"
#: Ends a skeleton where free text begins, in which any mark or number may follow.
FREE = "free text"
_MAX_LENGTH = 400
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_DAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? +)?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?"
_ZONE = r"(?:Z| ?[+-]\d\d:?\d\d| [A-Z]{1,3}T| UTC)"
_UNIT = r"(?:[kKMGTP]i?B?|B|[nuµm]?s|[mhd])"
DATES = {
    "time YYYY-MM-DDThh:mmZ": rf"\d{{4}}-\d\d-\d\dT{_CLOCK}Z",
    "time YYYY-MM-DDThh:mm+hhmm": rf"\d{{4}}-\d\d-\d\dT{_CLOCK} ?[+-]\d{{4}}",
    "time YYYY-MM-DDThh:mm+hh:mm": rf"\d{{4}}-\d\d-\d\dT{_CLOCK}{_ZONE}",
    "time YYYY-MM-DDThh:mm": rf"\d{{4}}-\d\d-\d\dT{_CLOCK}",
    "time YYYY-MM-DD hh:mm+hh:mm": rf"\d{{4}}-\d\d-\d\d {_CLOCK} ?[+-]\d\d:\d\d",
    "time YYYY-MM-DD hh:mm:ss": rf"\d{{4}}-\d\d-\d\d (?=\d\d:\d\d:){_CLOCK}{_ZONE}?",
    "time YYYY-MM-DD hh:mm": rf"\d{{4}}-\d\d-\d\d {_CLOCK}{_ZONE}?",
    "date YYYY-MM-DD": r"\d{4}-\d\d-\d\d",
    "date YYYY/MM/DD": r"\d{4}/\d\d/\d\d",
    "date NN/NN/YY": r"\d\d?/\d\d?/\d\d(?:\d\d)?",
    "date NN.NN.YYYY": r"\d\d[.-]\d\d[.-]\d{4}",
    "date DD-Month-YY": rf"\d\d-{_MONTH}-\d\d(?:\d\d)?",
    "time Month DD hh:mm YYYY": rf"{_DAY}{_MONTH} +\d\d? {_CLOCK}{_ZONE}? \d{{4}}{_ZONE}?",
    # `ls -l` gives the year of an old file, and the time of a new one.
    "date Month DD": rf"{_DAY}{_MONTH} +\d\d?,? +(?:\d{{4}}|{_CLOCK})",
    "date DD Month YYYY": rf"{_DAY}\d\d? {_MONTH} \d{{4}}",
}
#: The first class that matches a whole value names it.
_CLASSES = {
    **DATES,
    "bytes in hex": r"(?i:[\da-f]{2}(?::[\da-f]{2}){5,})",
    "time of day": _CLOCK,
    "URL": r"[a-z]{2,12}://[^\s\"'<>)]+",
    "UUID": r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}",
    "hash": r"[\da-f]{32,}|[\dA-F]{32,}",
    "version with v": r"v\d+\.\d[\w.+~-]*",
    "percentage": r"\d+(?:\.\d+)?%",
    UNIT: rf"(?:\d+(?:\.\d+)?{_UNIT})+",
    # Versions and short hashes too: either may be all digits next time.
    NUMBER: r"[-+]?\d+(?:\.\d+)?|\d+\.\d+[.+~-][\w.+~-]+"
    r"|0x[\da-f]+|[a-f]{7,}|(?=[a-f]*\d)(?:[\da-f]{4,}|[\dA-F]{4,})",
    WORDS: r"[-./~@]*\w(?:[\w./@+~-]|'(?=[a-z]))*",
}
_NAMES = list(_CLASSES)
_MARK_NAMES = {"\t": "tab", "+": "'-'"}
_TOKEN = re.compile(
    "|".join(rf"({pattern})(?![\w/@+~-]|\.\w)" for pattern in _CLASSES.values())
    + r"|\t+|[-+]{2,}|(?P<mark>\S)(?P=mark)*"
)
_LABEL = re.compile(r"\s*([A-Za-z][A-Za-z_ ()-]{0,38}?)\s*(:(?=\s|$)|=(?!=))")
Skeleton = tuple[str, ...]


class Line(NamedTuple):
    """A line, taken apart."""

    text: str
    #: Each value or mark, as its class and its text.
    tokens: list[tuple[str, str]]
    #: The name before a colon or an equals sign at its start, if there is one.
    label: str

    @staticmethod
    def of(text: str, *, is_among_labels: bool) -> "Line":
        """Take a line apart. Unless it is among labels, a quoted line or a heading has none."""
        text = text[:_MAX_LENGTH]
        may_have_label = is_among_labels or not (text[0].isspace() or text.endswith(":"))
        label = _LABEL.match(text) if may_have_label else None
        return Line(text, [*map(_token, _TOKEN.finditer(text))], label[1] if label else "")

    @property
    def words(self) -> list[str]:
        """Its words and names."""
        return [text for kind, text in self.tokens if kind == WORDS]

    @property
    def has_values(self) -> bool:
        """Whether it has a number, a date or the like, and not only words and marks."""
        return any(kind != WORDS and kind in _CLASSES for kind, _ in self.tokens)

    def skeleton(self, fixed: AbstractSet[str]) -> Skeleton:
        """Return its classes and marks. Three words in a row are free text, unless most are `fixed`."""
        parts: list[str] = []
        for kind, group in groupby(self.tokens, lambda token: token[0]):
            texts = [text for _, text in group]
            parts += [kind] * len(texts) if kind in _CLASSES and kind != WORDS else [kind]
            plain = [text for text in texts if text.rstrip(".").replace("'", "").isalpha()]
            if kind == WORDS and len(plain) > 2 and 2 * sum(text in fixed for text in plain) <= len(plain):
                return (*parts, FREE)
        return (*parts, FREE if len(self.text) == _MAX_LENGTH else END)


def _token(found: re.Match[str]) -> tuple[str, str]:
    if "@" in found[0] and "address" in (form := form_of(found[0]).name):
        return form, found[0]
    if found.lastindex and found.lastindex <= len(_NAMES):
        return _NAMES[found.lastindex - 1], found[0]
    mark = found[0][0]  # The length of a rule or a bar is a width.
    return _MARK_NAMES.get(mark, repr(mark)), found[0]


class Text(NamedTuple):
    """Some lines, each with its skeleton."""

    lines: list[Line]
    skeletons: list[Skeleton]

    def without(self, labels: set[str]) -> "Text":
        """Return the text without the lines that have these labels."""
        kept = [index for index, line in enumerate(self.lines) if line.label not in labels]
        return Text([self.lines[index] for index in kept], [self.skeletons[index] for index in kept])

    def allows(self, start: Skeleton) -> bool:
        """Whether any line may start like this."""
        return any(agree(start, skeleton) for skeleton in self.skeletons)


def agree(one: Skeleton, other: Skeleton) -> bool:
    """Whether two skeletons are equal, as far as both go or until free text begins."""
    differences = (pair for pair in zip(one, other, strict=False) if pair[0] != pair[1])
    return FREE in next(differences, (FREE,))


def shown(line: Line) -> str:
    """Return a line for a report."""
    return shorten(line.text.strip(), 100)


def described(line: Line) -> str:
    """Return a line for a report, with its skeleton below it."""
    classes = [part for part in line.skeleton(set(line.words)) if part != END]
    return f"{shown(line)}\n({shorten(', '.join(classes), 120)})"


def date_changes(old: Sequence[Line], new: Sequence[Line], where: str) -> Iterator[Change]:
    """Yield a change if both sides have dates, and no form of them in common."""
    before, after = (
        {kind: text for line in lines for kind, text in line.tokens if kind in DATES} for lines in (old, new)
    )
    if before and after and before.keys().isdisjoint(after):
        yield Change(where, *("{} ({})".format(*side.popitem()) for side in (before, after)))
