"""Find, read and validate a project's settings."""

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

_SIGNS_OF_A_PROJECT = (
    "tests/cassettes",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "pytest.ini",
    "tox.ini",
)
_MAX_FILE_SIZE = 2**24


class DefaultHosts(tuple[str, ...]):
    """The default of `allow_hosts`. Unlike a list that the user gives, it does not let HTTP through."""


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
    #: None leaves the choice to each cassette.
    clock: Annotated[str | None, values.choice("recorded", "real")] = None
    passthrough: Annotated[tuple[str, ...], values.texts] = ()
    allow_hosts: Annotated[tuple[str, ...], values.texts] = DefaultHosts(("loopback", "unix"))
    secrets: Annotated[tuple[str, ...], values.secret_names] = ()
    not_secret: Annotated[tuple[str, ...], values.harmless_names] = ()
    #: An option added to `not_secret`. The audit cannot know that, unless the cassette says so.
    not_secret_from_option: bool = False
    ignore: Annotated[tuple[str | re.Pattern[str], ...], values.ignore_rules] = ()
    versions: Annotated[Mapping[str, str], values.table] = field(default_factory=dict[str, str])
    targets: Annotated[Mapping[str, str], values.table] = field(default_factory=dict[str, str])
    functions: Annotated[tuple[str, ...], values.texts] = ()
    mask: Annotated[tuple[str, ...], values.texts] = ()
    pin: Annotated[tuple[str, ...], values.ignore_rules] = ()
    volatile: Annotated[tuple[str, ...], values.ignore_rules] = ()
    test_command: Annotated[str | None, values.text] = None
    boundaries: Annotated[tuple[str, ...], values.texts] = ()
    exclude: Annotated[tuple[str, ...], values.texts] = ()
    allowed_signers: Annotated[str | None, values.text] = None
    all_tests: Annotated[bool, values.flag] = False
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
        """Override settings with the options of the same name. Those in `_ADDITIVE` are appended instead."""
        changes: dict[str, Any] = {}
        for key, given in options.items():
            if key not in _READERS or given is None or (given == () and key != "allow_hosts"):
                continue
            value = values.read_option(key, given, _READERS[key])
            changes[key] = getattr(self, key) + value if key in _ADDITIVE else value
        if "not_secret" in changes:
            changes["not_secret_from_option"] = True
        return replace(self, **changes) if changes else self

    def relative(self, path: str | Path) -> str:
        """Format a path for reports: with forward slashes, and relative if it is inside the project."""
        inside = str(self.root).rstrip(os.sep) + os.sep
        return os.fspath(path).removeprefix(inside).replace(os.sep, "/")


_READERS = values.readers_of(Settings)
_ADDITIVE = ("passthrough", "secrets", "not_secret", "ignore", "functions")


def load_settings(folder: str | Path | None = None, *, start: str | Path | None = None) -> Settings:
    """Load the settings of the project that contains `start`. `folder` is the value of `--dir`."""
    try:
        root, file = _find_project(os.path.abspath(start) if start else os.getcwd())
    except FileNotFoundError:
        raise FieldtapeError("The current folder no longer exists. Change to your project's.") from None
    try:
        content = files.content(file, _MAX_FILE_SIZE) if file else b""
    except OSError as error:
        raise FieldtapeError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from None
    except Malformed as error:
        raise FieldtapeError(f"Cannot read {file}: {error}. Put the project's settings there.") from None
    dir_override = os.path.abspath(folder) if folder else os.environ.get("FIELDTAPE_DIR")
    return _parse(root, file, content, dir_override, bool(folder))


def for_own_project(settings: Settings) -> Settings:
    """Move the root to the project that holds the cassettes, if `--dir` or `FIELDTAPE_DIR` names them."""
    if not (settings.dir_from_flag or os.environ.get("FIELDTAPE_DIR")):
        return settings
    root, _ = _find_project(str(settings.dir))
    return settings if root == str(settings.dir) else replace(settings, root=Path(root))


def _find_project(start: str) -> tuple[str, str]:
    """Return the project root and its settings file, which is "" if there is none."""
    folder, passed = start, list[str]()
    while True:
        for name in ("fieldtape.toml", "pyproject.toml"):
            if _has(folder, name):
                return folder, f"{folder}{os.sep}{name}"
        passed.append(folder)
        if _has(folder, ".git"):
            return _node_package(passed, in_repository=True) or folder, ""
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return _node_package(passed, in_repository=False) or start, ""


def _node_package(folders: list[str], *, in_repository: bool) -> str | None:
    """Return the first of some folders that has a package.json, unless another is a project already."""
    package = next((folder for folder in folders if _has(folder, "package.json")), None)
    if not package:
        return None
    at = folders.index(package)
    above = folders[at + 1 :] if in_repository and not _has(package, "tests/cassettes") else []
    return None if any(_has(folder, *_SIGNS_OF_A_PROJECT) for folder in folders[:at] + above) else package


def _has(folder: str, *names: str) -> bool:
    return any(os.access(f"{folder}{os.sep}{name}", os.F_OK) for name in names)


@lru_cache(maxsize=32)
def _parse(root: str, file: str, content: bytes, dir_override: str | None, from_flag: bool) -> Settings:
    parsed: dict[str, Any] = {}
    for raw_key, value in _settings_table(file, content).items():
        key = raw_key.strip().lower().replace("-", "_")
        if key not in _READERS:
            hint = suggestion(key, _READERS) or f" The settings are: {', '.join(_READERS)}."
            raise FieldtapeError(f"{file}: unknown setting {raw_key!r}.{hint}")
        if key in parsed:
            raise FieldtapeError(f"{file}: {key} is set twice. Remove one.")
        try:
            parsed[key] = _READERS[key](value)
        except ValueError as error:
            raise FieldtapeError(f"{file}: bad value for {key}: {error}.") from None
    configured_dir = parsed.pop("dir", "tests/cassettes").replace("\\", "/")
    folder = os.path.join(root, os.path.expanduser(dir_override or configured_dir))
    return Settings(Path(root), Path(os.path.normpath(folder)), from_flag, **parsed)


def _settings_table(file: str, content: bytes) -> dict[str, Any]:
    own_file = file.endswith("fieldtape.toml")
    content = as_utf8(content)
    if not own_file and b"fieldtape" not in content:
        return {}
    # A stray byte from another encoding is harmless in a comment, and shows up in any value it is part of.
    text = content.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FieldtapeError(f"{file} is not valid TOML: {error}. Fix that line.") from None
    section: Any = document
    if not own_file or list(document) == ["tool"]:
        tools: Any = document.get("tool")
        section = cast(dict[str, Any], tools).get("fieldtape", {}) if isinstance(tools, dict) else {}
    if not isinstance(section, dict):
        raise FieldtapeError(f"{file}: tool.fieldtape must be a table. Write it as [tool.fieldtape].")
    return cast(dict[str, Any], section)
