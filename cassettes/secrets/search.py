"""Search an environment or some bytes for secrets, using every rule."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from .._base.text import compile_pattern, to_bytes
from . import context, token_formats
from .heuristics import is_plain, names_secret_variable
from .span import SecretSpan

_MIN_SEARCHED_LENGTH = 8


class NamedSecrets:
    """The variable names (`*` is a wildcard) and regexes from `--secret` and the `secrets` setting."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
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
        elif names_secret_variable(upper):
            if not is_plain(value):
                yield name, value
        elif b"://" in value and name != "PYTEST_CURRENT_TEST":
            for span in context.in_data(value):
                part = value[span.start : span.end]
                if not is_plain(part):
                    yield f"{name}.password", part


def in_data(data: bytes, named: NamedSecrets) -> list[SecretSpan]:
    """Find the secrets that a user's pattern, a token format or the surrounding text identifies."""
    spans = [SecretSpan.at(match, "pattern") for regex in named.patterns for match in regex.finditer(data)]
    if len(data) >= _MIN_SEARCHED_LENGTH:
        spans += (*token_formats.in_data(data), *context.in_data(data))
    return [span for span in spans if span.start < span.end]
