"""Search an environment or some bytes for secrets, using every rule."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from .._base.placeholder_syntax import EITHER
from .._base.text import compile_pattern, to_bytes
from . import encodings, hidden, token_formats
from .heuristics import is_plain, names_password, names_secret_variable
from .places import context
from .places.http import in_password_fields
from .span import SecretSpan, compiled
from .spared import Spared
from .word_search import SHORTEST_IN_A_RUN, Found, WordSearch

_MIN_SEARCHED_LENGTH = 8
_LONGEST_REMEMBERED = 500
MAX_LAYERS = 4
_MAX_SEARCHED_SINGLY = 50
_Finder = Callable[[bytes], list[SecretSpan]]
_PLACEHOLDER = EITHER.encode() + rb"|<path:\w+>"


class NamedSecrets:
    """The variable names (`*` is a wildcard) and regexes from `--secret` and the `secrets` setting."""

    def __init__(self, entries: Iterable[str] = (), not_secret: Iterable[str] = ()) -> None:
        self.spared = Spared(not_secret)
        self.variables: list[str] = []
        self.patterns: list[re.Pattern[bytes]] = []
        for entry in entries:
            if re.fullmatch(r"[\w*]+", entry):
                self.variables.append(entry.upper())
            else:
                self.patterns.append(compile_pattern(to_bytes(entry)))

    def has(self, variable: str) -> bool:
        """Whether the user named this variable as a secret."""
        return any(fnmatchcase(variable.upper(), pattern) for pattern in self.variables)


def in_environment(environment: Mapping[str, str], named: NamedSecrets) -> Iterator[tuple[str, bytes]]:
    """Yield (name, value) for each secret in a set of environment variables."""
    for name, text in environment.items():
        value, upper = to_bytes(text).strip(), name.upper()
        if named.has(name):
            if value:
                yield name, value
        elif named.spared.has_variable(name, value):
            continue
        elif names_secret_variable(upper):
            if not is_plain(value):
                yield name, value
        elif b"://" in value and name != "PYTEST_CURRENT_TEST":
            for span in context.in_data(value):
                part = value[span.start : span.end]
                if not is_plain(part) and not named.spared.has(span.name, part):
                    yield f"{name}.password", part


def in_data(data: bytes, named: NamedSecrets) -> list[SecretSpan]:
    """Find the secrets that a user's pattern, a token format or the surrounding text identifies."""
    spans = [SecretSpan.at(match, "pattern") for regex in named.patterns for match in regex.finditer(data)]
    if len(data) >= _MIN_SEARCHED_LENGTH:
        spans += _by_rules(data) if len(data) > _LONGEST_REMEMBERED else _remembered_by_rules(data)
    return [span for span in spans if span.start < span.end]


def _by_rules(data: bytes) -> tuple[SecretSpan, ...]:
    return *token_formats.in_data(data), *context.in_data(data)


# Names, arguments and variables recur in every recording, and a search costs much however short the text.
_remembered_by_rules = lru_cache(maxsize=1024)(_by_rules)


class Hidden(NamedTuple):
    """A secret that only shows once something is decoded."""

    name: str
    value: bytes
    #: The part of the data that holds it, however deep.
    part: hidden.Part
    #: Where it starts in the text of that part, unless it lies deeper.
    at: int | None


def in_encoded_parts(
    data: bytes, found: list[SecretSpan], find: _Finder, layers: int = MAX_LAYERS
) -> Iterator[Hidden]:
    """Find the secrets under escapes, base64 or hex. `found` is what `find` gave for the data as it is."""
    if not layers or len(data) < _MIN_SEARCHED_LENGTH or not (parts := hidden.decoded(_without(found, data))):
        return
    text, part_at = hidden.joined(parts)
    spans = find(text)
    for span in spans:
        value = text[span.start : span.end]
        if (not span.only_here or names_password(span.name)) and b"**" not in value:
            yield Hidden(span.name, value, *part_at(span.start))
    for inner in in_encoded_parts(text, spans, find, layers - 1):
        yield inner._replace(part=part_at(inner.part.start)[0], at=None)


def located(found: Iterable[Hidden], data: bytes) -> Iterator[SecretSpan]:
    """Yield the spans that some hidden secrets have in the data itself."""
    by_part: dict[hidden.Part, dict[bytes, list[Hidden]]] = {}
    for each in found:
        by_part.setdefault(each.part, {}).setdefault(each.value, []).append(each)
    for part, by_value in by_part.items():
        encoded = data[part.start : part.end]
        if len(by_value) > _MAX_SEARCHED_SINGLY:
            places = WordSearch(by_value).find(encoded)
        else:
            places = (place for alike in by_value.values() for place in _places_of(alike, encoded))
        for start, end, value, encoding in places:
            yield SecretSpan(start, end, by_value[value][0].name, True, (value, encoding)).moved(part.start)


def _places_of(alike: list[Hidden], encoded: bytes) -> Iterator[Found]:
    """Find one value in an encoded part, but not where the same word has another role, such as the user's."""
    value, part, wanted = alike[0].value, alike[0].part, {each.at for each in alike}
    is_deep = None in wanted
    spellings = [encodings.Spelling(value, "")]
    if part.is_run or is_deep:
        spellings = encodings.spellings(value, nested=is_deep, shortest=SHORTEST_IN_A_RUN)
    places = sorted({place[0]: place for each in spellings for place in each.find(encoded)}.values())
    in_text = [match.start() for match in re.finditer(re.escape(value), part.text)]
    if len(places) == len(in_text) and not is_deep:
        places = [place for place, at in zip(places, in_text, strict=True) if at in wanted]
    return ((start, end, value, encoding) for start, end, encoding in places)


def sent_passwords(data: bytes) -> list[SecretSpan]:
    """Find the password fields in what a caller sends, however deep. There even a plain word is a secret."""
    spans = in_password_fields(data)
    return [*spans, *located(in_encoded_parts(data, spans, in_password_fields), data)]


def _without(found: list[SecretSpan], data: bytes) -> bytes:
    """Blank out placeholders and found secrets, but not a secret that may go on after an escape."""
    spans = [span[:2] for span in found if not compiled(rb"%|\\u00|&#").match(data, span.end)]
    spans += (match.span() for match in compiled(_PLACEHOLDER).finditer(data))
    if not spans:
        return data
    blanked = bytearray(data)
    for start, end in spans:
        blanked[start:end] = b"*" * (end - start)
    return bytes(blanked)
