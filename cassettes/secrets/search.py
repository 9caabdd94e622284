"""Search an environment or some bytes for secrets, using every rule."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import accumulate
from typing import NamedTuple

from .._base.text import compile_pattern, to_bytes
from . import hidden, token_formats
from .heuristics import is_plain, names_secret_variable
from .places import context
from .span import SecretSpan, compiled
from .spared import Spared

_MIN_SEARCHED_LENGTH = 8
_MAX_LAYERS = 4
_PLACEHOLDER = rb"<(?:secret|encoded|path):[^<>\s]{1,200}+>"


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
        spans += (*token_formats.in_data(data), *context.in_data(data))
    return [span for span in spans if span.start < span.end]


class Hidden(NamedTuple):
    """A secret that only shows once something is decoded."""

    name: str
    value: bytes
    #: The part of the data that holds it, however deep.
    part: hidden.Part


def in_encoded_parts(
    data: bytes, found: list[SecretSpan], named: NamedSecrets, layers: int = _MAX_LAYERS
) -> Iterator[Hidden]:
    """Find the secrets under escapes, base64 or hex. `found` is what `in_data` gave for the data as it is."""
    if not layers or len(data) < _MIN_SEARCHED_LENGTH or not (parts := hidden.decoded(_without(found, data))):
        return
    text = b"\n".join(part.text for part in parts)
    starts = list(accumulate((len(part.text) + 1 for part in parts), initial=0))
    spans = in_data(text, named)
    for span in spans:
        if not span.only_here and b"**" not in text[span.start : span.end]:
            yield Hidden(span.name, text[span.start : span.end], parts[bisect(starts, span.start) - 1])
    for inner in in_encoded_parts(text, spans, named, layers - 1):
        yield inner._replace(part=parts[bisect(starts, inner.part.start) - 1])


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
