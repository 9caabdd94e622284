"""Validate the values of settings and options. Each reader raises `ValueError`, saying what it expected."""

import os
import re
import shlex
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, cast, get_origin, get_type_hints

from .._base.quantities import parse_duration, parse_size
from ..errors import FieldtapeError
from ..secrets import NamedSecrets
from ..secrets.spared import Spared
from .ignore import Ignore

Reader = Callable[[object], Any]


@cache
def readers_of(cls: type) -> dict[str, Reader]:
    """Return the reader of each field of a class that is declared as `Annotated[type, reader]`."""
    hints = get_type_hints(cls, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items() if get_origin(hint) is Annotated}


def read_option(name: str, value: object, reader: Reader) -> Any:
    """Read an option's value. Raises `FieldtapeError` if it is bad."""
    try:
        return reader(value)
    except ValueError as error:
        raise FieldtapeError(f"Bad value for {name}: {error}.") from None


def text(value: object) -> str:
    """Read text or a path, which must not be blank."""
    value = str(value) if isinstance(value, Path) else value
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"expected some text in quotes, found {value!r}")
    return value


def texts(value: object) -> tuple[str, ...]:
    """Read a list of texts. A single text counts as a list of one."""
    return tuple(map(text, _items(value)))


def choice(*choices: str) -> Callable[[object], str]:
    """Return a reader that accepts one of `choices`, in any letter case."""

    def read(value: object) -> str:
        word = str(value).strip().lower()
        if word not in choices:
            raise ValueError(f"expected {' or '.join(map(repr, choices))}, found {value!r}")
        return word

    return read


def flag(value: object) -> bool:
    """Read true or false."""
    return bool(value) if value in (0, 1) else choice("true", "false")(value) == "true"


def whole_number(minimum: int, maximum: int) -> Callable[[object], int]:
    """Return a reader that accepts an integer within inclusive bounds."""

    def read(value: object) -> int:
        if type(value) is not int or not minimum <= value <= maximum:
            raise ValueError(f"expected a whole number from {minimum} to {maximum:,}, found {value!r}")
        return value

    return read


def duration(value: object) -> float:
    """Read a duration, such as "90d", as seconds."""
    return parse_duration(str(value))


def durations(value: object) -> dict[str, float]:
    """Read a table of durations."""
    return {name: parse_duration(item) for name, item in table(value).items()}


def size(value: object) -> int:
    """Read a size, such as "64MB", as bytes."""
    return parse_size(str(value))


def table(value: object) -> dict[str, str]:
    """Read a table of texts, each of which must split into shell words."""
    if not isinstance(value, dict):
        raise ValueError(f'expected a table such as {{name = "text"}}, found {value!r}')
    entries = {name: text(item) for name, item in cast(dict[str, object], value).items()}
    for entry in entries.values():
        split_words(entry)
    return entries


def secret_names(value: object) -> tuple[str, ...]:
    """Read a list of variables and patterns to redact."""
    names = texts(value)
    _check_patterns(NamedSecrets, names)
    return names


def harmless_names(value: object) -> tuple[str, ...]:
    """Read a list of names, JSON paths and patterns that are not to be redacted."""
    names = texts(value)
    _check_patterns(Spared, names)
    return names


def ignore_rules(value: object) -> tuple[str | re.Pattern[str], ...]:
    """Read a list of names, JSON paths and patterns."""
    rules: list[Any] = [item if type(item) is re.Pattern else text(item) for item in _items(value)]
    _check_patterns(Ignore, rules)
    return tuple(rules)


def split_words(line: str) -> list[str]:
    """Split a `--via` prefix or version arguments as a shell would."""
    try:
        return [os.path.expanduser(word) for word in shlex.split(line)]
    except ValueError:
        raise ValueError(f"{line!r} has a quote that is never closed") from None


def _items(value: object) -> Iterable[Any]:
    return cast(Iterable[Any], value if isinstance(value, list | tuple | set) else [value])


def _check_patterns(compile_all: Callable[[Any], object], rules: object) -> None:
    try:
        compile_all(rules)
    except re.error as error:
        pattern = os.fsdecode(error.pattern or "")
        raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None
