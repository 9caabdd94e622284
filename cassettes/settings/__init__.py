"""Settings: where they come from, and what each may hold."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, cast

from .._base import files
from .._base.text import as_utf8, suggestion
from ..errors import FieldtapeError, Malformed
from . import values

_LARGEST_FILE = 2**24


@dataclass(frozen=True)
class Settings:
    """A project's settings. Each `Annotated` field is a key of the settings file, and names its reader.

    docs/reference/settings.md describes each one.
    """

    root: Path
    dir: Annotated[Path, values.text]
    #: `--dir` chose the folder, so commands that fieldtape suggests must repeat it.
    dir_from_flag: bool = False
    max_age: Annotated[float, values.duration] = 90 * 86400
    max_ages: Annotated[Mapping[str, float], values.durations] = field(default_factory=dict[str, float])
    on_stale: Annotated[str, values.choice("warn", "fail")] = "warn"
    unused: Annotated[str, values.choice("warn", "fail", "ignore")] = "warn"
    passthrough: Annotated[tuple[str, ...], values.texts] = ()
    allow_hosts: Annotated[tuple[str, ...], values.texts] = ("loopback", "unix")
    secrets: Annotated[tuple[str, ...], values.secret_names] = ()
    ignore: Annotated[tuple[str | re.Pattern[str], ...], values.ignore_rules] = ()
    versions: Annotated[Mapping[str, str], values.table] = field(default_factory=dict[str, str])
    targets: Annotated[Mapping[str, str], values.table] = field(default_factory=dict[str, str])
    functions: Annotated[tuple[str, ...], values.texts] = ()
    mask: Annotated[tuple[str, ...], values.texts] = ()
    pin: Annotated[tuple[str, ...], values.ignore_rules] = ()
    volatile: Annotated[tuple[str, ...], values.ignore_rules] = ()
    boundaries: Annotated[tuple[str, ...], values.texts] = ()
    exclude: Annotated[tuple[str, ...], values.texts] = ()
    allowed_signers: Annotated[str | None, values.text] = None
    vcr: Annotated[bool, values.flag] = False
    patience: Annotated[float, values.duration] = 10
    max_stream: Annotated[int, values.size] = 64 * 2**20
    max_file: Annotated[int, values.size] = 256 * 2**20
    max_depth: Annotated[int, values.whole_number(8, 400)] = 32
    max_message: Annotated[int, values.size] = 8 * 2**20
    max_calls: Annotated[int | None, values.whole_number(1, 10**9)] = None
    max_messages: Annotated[int, values.whole_number(1, 1_000_000)] = 10_000
    max_watch: Annotated[int, values.size] = 16 * 2**20

    def with_options(self, **options: object) -> "Settings":
        """Apply the options that are named like a setting. Lists but `allow_hosts` add to the project's."""
        changes: dict[str, Any] = {}
        for key, given in options.items():
            if key not in _READERS or given is None or (given == () and key != "allow_hosts"):
                continue
            value = values.read_option(key, given, _READERS[key])
            changes[key] = getattr(self, key) + value if key in _ADDED_TO else value
        return replace(self, **changes) if changes else self

    def relative(self, path: str | Path) -> str:
        """A path as reports give it: from the project root where it lies inside, with forward slashes."""
        inside = str(self.root).rstrip(os.sep) + os.sep
        return os.fspath(path).removeprefix(inside).replace(os.sep, "/")


_READERS = values.readers_of(Settings)
_ADDED_TO = ("passthrough", "secrets", "ignore", "functions")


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
    chosen: dict[str, Any] = {}
    for written, value in _section(file, saved).items():
        key = written.strip().lower().replace("-", "_")
        if key not in _READERS:
            hint = suggestion(key, _READERS) or f" The settings are: {', '.join(_READERS)}."
            raise FieldtapeError(f"{file}: unknown setting {written!r}.{hint}")
        if key in chosen:
            raise FieldtapeError(f"{file}: {key} is set twice. Remove one.")
        try:
            chosen[key] = _READERS[key](value)
        except ValueError as error:
            raise FieldtapeError(f"{file}: bad value for {key}: {error}.") from None
    written_dir = chosen.pop("dir", "tests/cassettes").replace("\\", "/")
    folder = os.path.join(root, os.path.expanduser(chosen_dir or written_dir))
    return Settings(Path(root), Path(os.path.normpath(folder)), from_flag, **chosen)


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
