"""Search an environment or some bytes for secrets, using every rule."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from .._base.text import compile_pattern, to_bytes
from . import hidden, token_formats
from .heuristics import is_plain, names_secret_variable
from .places import context
from .span import SecretSpan, compiled
from .spared import Spared

_MIN_SEARCHED_LENGTH = 8
_MAX_LAYERS = 4
_PLACEHOLDER = rb"<(?:secret|path):[^<>\s]{1,200}+>"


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


def in_encoded_parts(
    data: bytes, found: list[SecretSpan], named: NamedSecrets
) -> Iterator[tuple[str, bytes]]:
    """Yield (name, value) for each secret that shows once escapes, base64 or hex are decoded.

    `found` is what `in_data` gave for the data as it is.
    """
    for _ in range(_MAX_LAYERS):
        if len(data) < _MIN_SEARCHED_LENGTH or not (data := hidden.decoded(_without(found, data))):
            return
        found = in_data(data, named)
        yield from ((span.name, data[span.start : span.end]) for span in found if not span.only_here)


def _without(found: list[SecretSpan], data: bytes) -> bytes:
    """Leave out placeholders and known secrets, but not a secret that may go on after an escape."""
    pieces: list[bytes] = []
    position = 0
    for span in sorted(found):
        if not compiled(rb"%|\\u00|&#").match(data, span.end):
            pieces.append(data[position : span.start])
            position = max(position, span.end)
    return compiled(_PLACEHOLDER).sub(b"<>", b"<>".join([*pieces, data[position:]]))
