"""A project's files: all but what git ignores, what the settings exclude, and installed packages."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...cassettes._base.text import as_utf8, to_text
from ...cassettes.settings import Settings
from ...cassettes.store.names import READABLE

_NEVER = ("node_modules", "site-packages", "__pycache__")
_Rules = list[tuple[str, Any]]


def project_files(settings: Settings, start: Path | None = None) -> Iterator[Path]:
    """The files under the root, or under a folder that was asked for even if it is ignored itself.

    The cassette folder's own cassettes are left out: they count whether git ignores them or not.
    """
    start = start or settings.root
    root = str(settings.root)
    rules = _with([], root, "\n".join(settings.exclude))
    rules = _with(rules, root, _read(f"{root}/.git/info/exclude"))
    for folder in reversed(start.parents):
        if folder.is_relative_to(settings.root):
            rules = _with(rules, str(folder), _read(f"{folder}/.gitignore"))
    # What would hide the folder itself cannot be meant to hide all that is in it.
    return _walk(str(start), [rule for rule in rules if not _is_ignored(f"{start}/", [rule])], settings)


def exclusion(settings: Settings) -> Callable[[Path], bool]:
    """Tells whether the `exclude` setting names a file."""
    rules = _with([], str(settings.root), "\n".join(settings.exclude))
    return lambda file: _is_ignored(str(file), rules)


def _walk(folder: str, rules: _Rules, settings: Settings) -> Iterator[Path]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        return
    names = {entry.name for entry in entries}
    if "pyvenv.cfg" in names or "conda-meta" in names:
        return
    if ".gitignore" in names:
        rules = _with(rules, folder, _read(f"{folder}/.gitignore"))
    in_cassette_folder = os.path.join(folder, "").startswith(os.path.join(settings.dir, ""))
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _NEVER:
            continue
        if entry.is_dir(follow_symlinks=False):
            if not _is_ignored(f"{entry.path}/", rules):
                yield from _walk(entry.path, rules, settings)
        elif (
            entry.is_file()
            and not (in_cassette_folder and entry.name.endswith(READABLE))
            and not _is_ignored(entry.path, rules)
        ):
            yield Path(entry.path)


def _read(file: str) -> str:
    with suppress(OSError):
        return to_text(as_utf8(Path(file).read_bytes())) if os.path.isfile(file) else ""
    return ""


def _with(rules: _Rules, folder: str, text: str) -> _Rules:
    if not text.strip():
        return rules
    import pathspec

    added: _Rules = []
    for line in text.splitlines():
        with suppress(ValueError, re.error):  # git passes over a pattern that it cannot read, too
            patterns: Any = pathspec.GitIgnoreSpec.from_lines([line]).patterns
            added += ((os.path.join(folder, ""), each) for each in patterns if each.include is not None)
    return [*rules, *added]


def _is_ignored(path: str, rules: _Rules) -> bool:
    for folder, pattern in reversed(rules):
        if path.startswith(folder) and pattern.regex.search(path[len(folder) :]):
            return pattern.include
    return False
