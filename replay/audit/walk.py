"""List a project's files, without installed packages and what git or the settings exclude."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...capture.git_dates import git
from ...cassettes._base.text import as_utf8, to_text
from ...cassettes.settings import Settings
from ...cassettes.store.names import READABLE

_SKIPPED = ("node_modules", "site-packages", "__pycache__")


class _Rule(NamedTuple):
    """One line of an ignore file, with the folder that it is relative to."""

    folder: str
    regex: re.Pattern[str]
    ignores: bool
    only_folders: bool
    #: It ends in `**`, and so names all that is below.
    any_depth: bool


def repository_of(folder: Path) -> Path | None:
    """Return the root of the git repository, worktree or submodule that holds a folder."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def project_files(settings: Settings, start: Path | None = None) -> Iterator[Path]:
    """Yield the files under the root, or under a folder that was asked for even if it is ignored itself.

    The cassette folder's own cassettes are left out: they count whether git ignores them or not.
    """
    start = start or settings.root
    top = repository_of(start) or settings.root
    by_git = _repository_rules(top)
    for folder in reversed(start.parents):
        if folder.is_relative_to(top):
            by_git += _rules(folder, _read(folder / ".gitignore"))

    def inside(rules: list[_Rule]) -> list[_Rule]:
        """The folder was asked for, so the rules that ignore it as a whole do not apply."""
        path = f"{start}/"
        return [
            rule for rule in rules if not (rule.ignores and rule.regex.search(path.removeprefix(rule.folder)))
        ]

    excluded = inside(_rules(settings.root, "\n".join(settings.exclude)))
    found = dict.fromkeys(_walk(str(start), inside(by_git), excluded, settings))
    if os.path.exists(top / ".git"):
        found |= dict.fromkeys(_added_by_force(start, excluded, settings))
    return iter(found)


def _added_by_force(start: Path, excluded: list[_Rule], settings: Settings) -> Iterator[Path]:
    """Yield the files that an ignore rule names, but that git tracks and so does not ignore."""
    for name in git(start, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard").split("\0")[:-1]:
        file, parts = start / name, name.split("/")
        is_skipped = any(part.startswith(".") or part in _SKIPPED for part in parts) or any(
            _is_ignored(str(path), path != file, excluded) for path in (file, *file.parents[: len(parts) - 1])
        )
        is_own = file.is_relative_to(settings.dir) and name.endswith(READABLE)
        if not is_skipped and not is_own and os.path.isfile(file):
            yield file


def exclusion(settings: Settings) -> Callable[[Path], bool]:
    """Return a function that tells whether the `exclude` setting names a file, or a folder above it."""
    rules = _rules(settings.root, "\n".join(settings.exclude))

    def is_excluded(file: Path) -> bool:
        return any(_is_ignored(str(path), path != file, rules) for path in (file, *file.parents))

    return is_excluded if rules else lambda _: False


def _walk(folder: str, by_git: list[_Rule], excluded: list[_Rule], settings: Settings) -> Iterator[Path]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        return
    names = {entry.name for entry in entries}
    if folder != str(settings.root) and ("pyvenv.cfg" in names or "conda-meta" in names):
        return
    if ".git" in names:  # The rules of an outer repository end here.
        by_git = _repository_rules(Path(folder))
    if ".gitignore" in names:
        by_git = by_git + _rules(Path(folder), _read(Path(folder, ".gitignore")))
    in_cassette_folder = os.path.join(folder, "").startswith(os.path.join(settings.dir, ""))
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _SKIPPED:
            continue
        is_folder = entry.is_dir(follow_symlinks=False)
        # The lists stay apart, so that a `!` in one cannot undo the other.
        if _is_ignored(entry.path, is_folder, by_git) or _is_ignored(entry.path, is_folder, excluded):
            continue
        if is_folder:
            yield from _walk(entry.path, by_git, excluded, settings)
        elif entry.is_file() and not (in_cassette_folder and entry.name.endswith(READABLE)):
            yield Path(entry.path)


def read_start(file: Path, size: int = -1) -> bytes:
    """Return up to `size` bytes of a regular file. Anything else, or an unreadable file, counts as empty."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return opened.read(size)
    return b""


def _read(file: Path) -> str:
    return to_text(as_utf8(read_start(file)))


def _repository_rules(top: Path) -> list[_Rule]:
    folder = top / ".git"
    if pointer := _read(folder).removeprefix("gitdir:").strip():  # a worktree or a submodule
        folder = top / pointer
        folder /= _read(folder / "commondir").strip()
    return _rules(top, _read(folder / "info/exclude"))


def _rules(folder: Path, text: str) -> list[_Rule]:
    if not text.strip():
        return []
    import pathspec

    rules: list[_Rule] = []
    for line in re.split(r"\r?\n", text):
        only_folders = line.rstrip(" ").endswith("/")
        glob = line.rstrip(" ")[:-1] if only_folders else line
        any_depth = glob.removeprefix("!").rpartition("/")[2] == "**"
        with suppress(ValueError, re.error):  # Git also skips a pattern that it cannot read.
            spec: Any = pathspec.GitIgnoreSpec.from_lines([glob])
            rules += (
                _Rule(os.path.join(folder, ""), pattern.regex, pattern.include, only_folders, any_depth)
                for pattern in spec.patterns
                if pattern.include is not None
            )
    return rules


def _is_ignored(path: str, is_folder: bool, rules: list[_Rule]) -> bool:
    """Whether the last rule that names this very path ignores it. As in git, its folders are judged apart."""
    for rule in reversed(rules):
        if path.startswith(rule.folder) and (is_folder or not rule.only_folders):
            match = rule.regex.search(path[len(rule.folder) :])
            # pathspec's one group marks a match of a folder above.
            if match and (rule.any_depth or not any(match.groups())):
                return rule.ignores
    return False
