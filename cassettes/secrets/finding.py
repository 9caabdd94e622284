"""The secrets in an environment or in some bytes, by every rule."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from .._base.text import compile_pattern, to_bytes
from . import context, forms
from .found import SecretSpan
from .judging import is_plain, names_secret_variable


class NamedSecrets:
    """What `--secret` and the `secrets` setting add: variable names, with `*` if wanted, and patterns."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self.variables: list[str] = []
        self.patterns: list[re.Pattern[bytes]] = []
        for entry in entries:
            if re.fullmatch(r"[\w*]+", entry):
                self.variables.append(entry.upper())
            else:
                self.patterns.append(compile_pattern(to_bytes(entry)))

    def has(self, variable: str) -> bool:
        """Whether a variable is named."""
        return any(fnmatchcase(variable.upper(), each) for each in self.variables)


def in_environment(environment: Mapping[str, str], named: NamedSecrets) -> Iterator[tuple[str, bytes]]:
    """The secrets among a set of variables, as (name, value)."""
    for name, text in environment.items():
        value, upper = to_bytes(text).strip(), name.upper()
        if named.has(name):
            if value:
                yield name, value
        elif names_secret_variable(upper):
            if not is_plain(value):
                yield name, value
        elif b"://" in value and name != "PYTEST_CURRENT_TEST":
            for found in context.in_data(value):
                if not is_plain(part := value[found.start : found.end]):
                    yield f"{name}.password", part


def in_data(data: bytes, named: NamedSecrets) -> list[SecretSpan]:
    """The secrets that can be told from their form or their surroundings."""
    found = [
        SecretSpan.at(match, "pattern") for pattern in named.patterns for match in pattern.finditer(data)
    ]
    if len(data) >= 8:
        found += (*forms.in_data(data), *context.in_data(data))
    return [each for each in found if each.start < each.end]
