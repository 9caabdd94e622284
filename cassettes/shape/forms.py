"""Classify a string by its form, such as a date, a URL or an id, whatever its value."""

import re
from typing import NamedTuple

from ..redaction.masking.details import CHANNEL

_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
#: The first pattern that matches gives the form. The text of its groups goes into the name.
_FORMS = [
    (name, re.compile(pattern))
    for name, pattern in (
        ("address <digits>@{}", rf"\d{{5,}}@({CHANNEL})"),
        ("address <digits>{}<digits>@{}", rf"\d{{5,}}([:_-])\d+@({CHANNEL})"),
        ("address +<digits>@{}", rf"\+\d{{5,}}@({CHANNEL})"),
        ("e-mail address", r"[\w.+'=-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}"),
        ("address <name>@{}", r"[\w.+-]+@([a-z]+)"),
        ("{}phone number", r"([a-z]+:)?\+\d[\d ().-]{5,20}\d"),
        ("UUID", r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"),
        ("date YYYY{0}MM{0}DD", r"\d{4}([-/])\d\d?[-/]\d\d?"),
        ("date NN{0}NN{0}YYYY", r"\d\d?([-/.])\d\d?[-/.]\d{4}"),
        ("time YYYY-MM-DD{}hh:mmZ", rf"\d{{4}}-\d\d-\d\d([T ]){_TIME}Z"),
        ("time YYYY-MM-DD{}hh:mm+hh:mm", rf"\d{{4}}-\d\d-\d\d([T ]){_TIME} ?[+-]\d\d(?::?\d\d)?"),
        ("time YYYY-MM-DD{}hh:mm", rf"\d{{4}}-\d\d-\d\d([T ]){_TIME}"),
        ("time NN{0}NN{0}YYYY hh:mm", rf"\d\d?([-/.])\d\d?[-/.]\d{{4}},? {_TIME}(?: ?[AP]M)?"),
        ("date DD Month YYYY", rf"(?:[A-Z][a-z]+,? )?\d\d? {_MONTH} \d{{4}}(?:,? {_TIME}.{{0,12}})?"),
        ("date Month DD YYYY", rf"(?:[A-Z][a-z]+,? )?{_MONTH} +\d\d?,? (?:\d{{4}}|{_TIME}).{{0,20}}"),
        ("time of day", _TIME),
        ("URL", r"[a-z][a-z\d+.-]*://\S+"),
    )
]
_MAX_FORM_LENGTH = 2000
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?")
_HEX = re.compile(r"[\da-f]{6,}|[\dA-F]{6,}")
_WORD = re.compile(r"[\w.:/+=~-]+", re.ASCII)
#: Keys whose values people or models write. Such a value may look like anything.
_PROSE_KEY = re.compile(
    r"(?i)(?:.*[_.-])?(?:text|body|content|message|msg|caption|conversation|comment|note|title|subject|summary"
    r"|description|prompt|answer|response|reason(?:ing)?|thinking|query|delta|token|arguments|partial_json)"
)
FREE_TEXT = "text"
#: Free text and short numbers share this form, since either can answer a question.
SHORT_ANSWER = "an answer"
# `sha256` and `rfc3339` are names. Many digits, a hash, a long code, random case or a file path are data.
_DATA = re.compile(
    r"(?s)(?:\D*\d){5}.*|(?=.*\d.*\d)[\da-f]{7,}|(?=.*\d)[A-Z\d]{9,}"
    r"|[a-z]{2,8}_(?=.*[A-Z].*[A-Z].*[A-Z])(?=.*[a-z])[A-Za-z\d]{10,}"
    r"|[A-Za-z\d+/=]*(?:\d[a-z]+[A-Z]|[a-z][A-Z]+\d+[a-z]|\d[A-Z]{2,}[a-z]).*|[\w.-]*/[\w./-]*\.\w{1,4}"
)


class Form(NamedTuple):
    """A string's form, and every form that it could be taken for: a short hash may be all digits."""

    name: str
    could_be: frozenset[str]

    @property
    def broad_name(self) -> str:
        """The name, with ids, numbers and prose as one."""
        return FREE_TEXT if self.name in ("number in a string", "id", "empty") else self.name

    def fits(self, other: "Form") -> bool:
        """Whether two strings may be of one form. An empty one may be of any."""
        return "empty" in (self.name, other.name) or bool(self.could_be & other.could_be)


def _form(name: str, *others: str) -> Form:
    return Form(name, frozenset({name, *others}))


def form_of(text: str, key: str = "") -> Form:
    """Return the form of the string under a key."""
    if not text.strip():
        return _form("empty")
    if len(text) > _MAX_FORM_LENGTH or _PROSE_KEY.fullmatch(key):
        return _form(FREE_TEXT)
    if "<secret:" in text:
        return _form("empty")
    for name, pattern in _FORMS:
        if found := pattern.fullmatch(text):
            return _form(name.format(*found.groups("")))
    also = [f"hex {len(text)}"] if _HEX.fullmatch(text) else []
    if re.fullmatch(r"\d+(?:\.\d+)+", text):
        also.append("dotted")
    if _NUMBER.fullmatch(text):
        if len(text) < 4:
            also.append(SHORT_ANSWER)
        return _form("number in a string", *also)
    if _WORD.fullmatch(text) and re.search(r"\d", text):
        return _form("id", FREE_TEXT, *also)
    return _form(FREE_TEXT, SHORT_ANSWER, *also)


def is_data(key: str) -> bool:
    """Whether a key or a path's segment is itself a value, such as an id or a date, rather than a name."""
    name = form_of(key).name
    return name not in (FREE_TEXT, "id", "empty") or (len(key) < 200 and bool(_DATA.fullmatch(key)))
