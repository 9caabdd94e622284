"""List a project's files, without installed packages and what git or the settings exclude."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...cassettes._base.text import as_utf8, to_text
from ...cassettes.settings import Settings
from ...cassettes.store.names import READABLE

_SKIPPED = ("node_modules", "site-packages", "__pycache__")
#: Ignore patterns, each with the folder that it is relative to. The last match wins.
_Rules = list[tuple[str, Any]]


def project_files(settings: Settings, start: Path | None = None) -> Iterator[Path]:
    """Yield the files under the root, or under a folder that was asked for even if it is ignored itself.

    The cassette folder's own cassettes are left out: they count whether git ignores them or not.
    """
    start = start or settings.root
    root = str(settings.root)
    rules = _add_rules([], root, "\n".join(settings.exclude))
    rules = _add_rules(rules, root, _read(f"{root}/.git/info/exclude"))
    for folder in reversed(start.parents):
        if folder.is_relative_to(settings.root):
            rules = _add_rules(rules, str(folder), _read(f"{folder}/.gitignore"))
    # The folder was asked for, so the rules that ignore it as a whole do not apply.
    return _walk(str(start), [rule for rule in rules if not _is_ignored(f"{start}/", [rule])], settings)


def exclusion(settings: Settings) -> Callable[[Path], bool]:
    """Return a function that tells whether the `exclude` setting names a file."""
    rules = _add_rules([], str(settings.root), "\n".join(settings.exclude))
    return lambda file: bool(rules) and _is_ignored(str(file), rules)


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
        rules = _add_rules(rules, folder, _read(f"{folder}/.gitignore"))
    in_cassette_folder = os.path.join(folder, "").startswith(os.path.join(settings.dir, ""))
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _SKIPPED:
            continue
        if entry.is_dir(follow_symlinks=False):
            if not _is_ignored(f"{entry.path}/", rules):
                yield from _walk(entry.path, rules, settings)
        elif in_cassette_folder and entry.name.endswith(READABLE):
            continue
        elif entry.is_file() and not _is_ignored(entry.path, rules):
            yield Path(entry.path)


def read_start(file: Path, size: int = -1) -> bytes:
    """Return up to `size` bytes of a regular file. Anything else, or an unreadable file, counts as empty."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return opened.read(size)
    return b""


def _read(file: str) -> str:
    return to_text(as_utf8(read_start(Path(file))))


def _add_rules(rules: _Rules, folder: str, text: str) -> _Rules:
    if not text.strip():
        return rules
    import pathspec

    added: _Rules = []
    for line in text.splitlines():
        with suppress(ValueError, re.error):  # Git also skips a pattern that it cannot read.
            patterns: Any = pathspec.GitIgnoreSpec.from_lines([line]).patterns
            added += ((os.path.join(folder, ""), rule) for rule in patterns if rule.include is not None)
    return [*rules, *added]


def _is_ignored(path: str, rules: _Rules) -> bool:
    for folder, pattern in reversed(rules):
        if path.startswith(folder) and pattern.regex.search(path[len(folder) :]):
            return pattern.include
    return False
