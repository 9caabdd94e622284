"""Choose the folders of a Node test in which what commands write is recorded, and restored."""

import os
import re
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ...capture.file_watch.scratch import is_inside, real_path
from ...capture.git_dates import git
from ...cassettes._base.runtime import this_run
from ...cassettes.settings import Settings

_LAST_WORD = re.compile(rb"[A-Za-z\d]{6,64}\Z")
_RANDOM_DIGITS = re.compile(r"[\da-f]{8}")


def note_made(made: Iterable[tuple[str, str]], settings: Settings) -> None:
    """Take the folders that Node has made, each after the way in which it did."""
    for how, path in made:
        if how == "mkdtemp":
            this_run.words.update(_LAST_WORD.findall(os.fsencode(path)))
        if _is_scratch(path := os.path.realpath(path), settings):
            was_chosen = this_run.folders.pop(path, False)
            this_run.folders[path] = was_chosen or how != "parent"


def note_left_to_command(argv: list[str]) -> None:
    """Take the new names in the temporary folder under which a command is to make a file or a folder."""
    folder = tempfile.gettempdir()
    for name in re.findall(re.escape(folder) + r"/([\w.-]+)", "\0".join(argv)):
        words = re.split(rb"[\W_]", name.encode())
        is_new = _RANDOM_DIGITS.search(name) or not this_run.words.isdisjoint(words)
        if is_new and not os.path.lexists(path := f"{real_path(folder)}/{name}"):
            this_run.folders[path] = True


def _is_scratch(path: str, settings: Settings) -> bool:
    root, temporary = real_path(str(settings.root)), real_path(tempfile.gettempdir())
    if is_inside(root, path) or is_inside(path, real_path(str(settings.dir))):
        return False
    if not is_inside(path, root):
        return path.startswith(f"{temporary}/")
    inside = Path(path).relative_to(root)
    return inside.parts[0] != ".git" and "node_modules" not in inside.parts and inside not in _tracked(root)


@cache
def _tracked(root: str) -> set[Path]:
    """Return the folders in which git has files, and the links and submodules that it has."""
    names = git(Path(root), "ls-files", "-z").split("\0")
    return {folder for name in names for folder in (Path(name), *Path(name).parents)}
