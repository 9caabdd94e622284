"""Settings: where they come from, and what each may hold."""

import os
import re
import shlex
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from .._base import files
from .._base.quantities import parse_duration, parse_size
from .._base.text import as_utf8, suggestion
from ..errors import FieldtapeError, Malformed
from ..secrets import Named
from .ignore import Ignore

_LARGEST_FILE = 2**24


@dataclass(frozen=True)
class Settings:
    """A project's settings. docs/settings.md describes each one."""

    root: Path
    dir: Path
    #: `--dir` chose the folder, so commands that fieldtape suggests must repeat it.
    dir_from_flag: bool = False
    max_age: float = 90 * 86400
    max_ages: Mapping[str, float] = field(default_factory=dict[str, float])
    on_stale: str = "warn"
    unused: str = "warn"
    passthrough: tuple[str, ...] = ()
    allow_hosts: tuple[str, ...] = ("loopback", "unix")
    secrets: tuple[str, ...] = ()
    ignore: tuple[str | re.Pattern[str], ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict[str, str])
    targets: Mapping[str, str] = field(default_factory=dict[str, str])
    functions: tuple[str, ...] = ()
    mask: tuple[str, ...] = ()
    pin: tuple[str, ...] = ()
    volatile: tuple[str, ...] = ()
    boundaries: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    allowed_signers: str | None = None
    vcr: bool = False
    patience: float = 10
    max_stream: int = 64 * 2**20
    max_file: int = 256 * 2**20
    max_depth: int = 32
    max_watch: int = 16 * 2**20
    max_calls: int | None = None
    max_message: int = 8 * 2**20
    max_messages: int = 10_000
    # These are options of a tape or a command, and no keys of the settings file.
    watch: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    upstream: Mapping[str, str] = field(default_factory=dict[str, str])
    proxy: bool = False

    def with_options(self, **options: object) -> "Settings":
        """Apply a tape's or a command's options. Lists but `allow_hosts` add to the project's."""
        changes: dict[str, Any] = {}
        for key, given in options.items():
            if given is None or (given == () and key != "allow_hosts") or (given is False and key == "proxy"):
                continue
            try:
                value = (_READERS.get(key) or _OPTIONS[key])(given)
            except ValueError as error:
                raise FieldtapeError(f"Bad value for {key}: {error}.") from None
            adds = key in ("passthrough", "secrets", "ignore", "functions")
            changes[key] = getattr(self, key) + value if adds else value
        if not changes:
            return self
        # `replace` would take a tenth of the time that a tape needs to open.
        changed = object.__new__(Settings)
        vars(changed).update(vars(self), **changes)
        return changed

    def relative(self, path: str | Path) -> str:
        """A path as reports give it: from the project root where it lies inside, with forward slashes."""
        inside = str(self.root).rstrip(os.sep) + os.sep
        return os.fspath(path).removeprefix(inside).replace(os.sep, "/")


def _text(value: object) -> str:
    value = str(value) if isinstance(value, Path) else value
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"expected some text in quotes, found {value!r}")
    return value


def _choice(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        choice = str(value).strip().lower()
        if choice not in choices:
            raise ValueError(f"expected {' or '.join(map(repr, choices))}, found {value!r}")
        return choice

    return read


def _list(check: Callable[[Any], object] = tuple) -> Callable[[object], tuple[object, ...]]:
    def read(value: object) -> tuple[object, ...]:
        given = cast(Iterable[object], value if isinstance(value, list | tuple | set) else [value])
        items = tuple(item if check is Ignore and _is_pattern(item) else _text(item) for item in given)
        try:
            check(items)
        except re.error as error:
            raise ValueError(
                f"{os.fsdecode(error.pattern or '')!r} is not a regular expression ({error})"
            ) from None
        return items

    return read


def _is_pattern(value: object) -> bool:
    return isinstance(value, re.Pattern)


def _table(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError(f'expected a table such as {{name = "text"}}, found {value!r}')
    table = {name: _text(text) for name, text in cast(dict[str, object], value).items()}
    for text in table.values():
        split_words(text)
    return table


def _whole_number(least: int, most: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        if type(value) is not int or not least <= value <= most:
            raise ValueError(f"expected a whole number from {least} to {most:,}, found {value!r}")
        return value

    return read


def split_words(line: str) -> list[str]:
    """Split a `--via` prefix or version arguments as a shell would."""
    try:
        return [os.path.expanduser(word) for word in shlex.split(line)]
    except ValueError:
        raise ValueError(f"{line!r} has a quote that is never closed") from None


_READERS: dict[str, Callable[[object], Any]] = {
    "dir": _text,
    "max_age": lambda value: parse_duration(str(value)),
    "max_ages": lambda value: {pattern: parse_duration(age) for pattern, age in _table(value).items()},
    "on_stale": _choice("warn", "fail"),
    "unused": _choice("warn", "fail", "ignore"),
    "passthrough": _list(),
    "allow_hosts": _list(),
    "secrets": _list(Named),
    "ignore": _list(Ignore),
    "versions": _table,
    "targets": _table,
    "functions": _list(),
    "mask": _list(),
    "pin": _list(Ignore),
    "volatile": _list(Ignore),
    "boundaries": _list(),
    "exclude": _list(),
    "allowed_signers": _text,
    "vcr": lambda value: _choice("true", "false")(value) == "true",
    "patience": lambda value: parse_duration(str(value)),
    "max_stream": lambda value: parse_size(str(value)),
    "max_file": lambda value: parse_size(str(value)),
    "max_depth": _whole_number(8, 400),
    "max_message": lambda value: parse_size(str(value)),
    "max_calls": _whole_number(1, 10**9),
    "max_messages": _whole_number(1, 1_000_000),
    "max_watch": lambda value: parse_size(str(value)),
}
_OPTIONS: dict[str, Callable[[object], Any]] = {
    "watch": _list(),
    "commands": _list(),
    "upstream": _table,
    "proxy": bool,
}


def load_settings(folder: str | Path | None = None, *, start: str | Path | None = None) -> Settings:
    """The settings of the project around `start`. `folder` is the value of `--dir`, if one was given."""
    try:
        root, file = _find_project(os.path.abspath(start) if start else os.getcwd())
    except FileNotFoundError:
        raise FieldtapeError("The current folder no longer exists. Change to your project's.") from None
    try:
        saved = files.content(file, _LARGEST_FILE) if file else b""
    except OSError as error:
        raise FieldtapeError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from None
    except Malformed as error:
        raise FieldtapeError(f"Cannot read {file}: {error}. Put the project's settings there.") from None
    chosen = os.path.abspath(folder) if folder else os.environ.get("FIELDTAPE_DIR")
    return _parse(root, file, saved, chosen, bool(folder))


def _find_project(start: str) -> tuple[str, str]:
    folder = start
    while True:
        for name in ("fieldtape.toml", "pyproject.toml", ".git"):
            if os.access(path := f"{folder}{os.sep}{name}", os.F_OK):
                return folder, "" if name == ".git" else path
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return start, ""


@lru_cache(maxsize=32)
def _parse(root: str, file: str, saved: bytes, chosen_dir: str | None, from_flag: bool) -> Settings:
    values: dict[str, Any] = {}
    for written, value in _section(file, saved).items():
        key = written.strip().lower().replace("-", "_")
        if key not in _READERS:
            hint = suggestion(key, _READERS) or f" The settings are: {', '.join(_READERS)}."
            raise FieldtapeError(f"{file}: unknown setting {written!r}.{hint}")
        if key in values:
            raise FieldtapeError(f"{file}: {key} is set twice. Remove one.")
        try:
            values[key] = _READERS[key](value)
        except ValueError as error:
            raise FieldtapeError(f"{file}: bad value for {key}: {error}.") from None
    written_dir = values.pop("dir", "tests/cassettes").replace("\\", "/")
    folder = os.path.join(root, os.path.expanduser(chosen_dir or written_dir))
    return Settings(Path(root), Path(os.path.normpath(folder)), from_flag, **values)


def _section(file: str, saved: bytes) -> dict[str, Any]:
    own_file = file.endswith("fieldtape.toml")
    saved = as_utf8(saved)
    if not own_file and b"fieldtape" not in saved:
        return {}
    # A stray byte from another encoding is harmless in a comment, and shows up in any value it is part of.
    text = saved.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FieldtapeError(f"{file} is not valid TOML: {error}. Mend that line.") from None
    section: Any = document
    if not own_file or list(document) == ["tool"]:
        tools: Any = document.get("tool")
        section = cast(dict[str, Any], tools).get("fieldtape", {}) if isinstance(tools, dict) else {}
    if not isinstance(section, dict):
        raise FieldtapeError(f"{file}: tool.fieldtape must be a table. Write it as [tool.fieldtape].")
    return cast(dict[str, Any], section)
