"""Ask git, above all for the last commit of another tool's cassette that has no date of its own."""

import datetime as dt
import subprocess
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..cassettes._base.text import to_text
from ..cassettes.model import Cassette
from ..cassettes.store.names import READABLE
from .tape import bypass

# Each commit starts with \x01, and its fields are separated by \0.
_LOG = ("log", "-z", "--root", "--relative", "--name-status", "-M100%", "--no-show-signature")
_FORMAT = "--format=%x01%at %ct %D"


class GitDates:
    """A project's git history, read in one call when it is first needed."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def dated(self, cassette: Cassette) -> Cassette:
        """Return the cassette, with its last commit's date if it is another tool's and undated."""
        needs_date = cassette.trust == "foreign" and not cassette.captured_at
        if not needs_date or not cassette.path.is_relative_to(self._root):
            return cassette
        if not (date := self._dates.get(cassette.path.relative_to(self._root).as_posix())):
            return cassette
        interactions = tuple(replace(call, captured_at=date) for call in cassette.interactions)
        return replace(cassette, interactions=interactions, captured_at=date, date_source="git")

    @cached_property
    def _dates(self) -> dict[str, dt.datetime | None]:
        dates: dict[str, dt.datetime | None] = {}
        current_names: dict[str, str] = {}
        for commit in self._log().split("\x01")[1:]:
            head, _, changes = commit.partition("\0")
            authored, committed, decorations = head.split(" ", 2)
            date = dt.datetime.fromtimestamp(min(int(authored), int(committed)), dt.UTC)
            if "grafted" in decorations.split(", "):
                date = None  # The oldest commit of a shallow clone seems to have added every file.
            fields = iter(changes.lstrip("\n").split("\0"))
            for status, path in zip(fields, fields, strict=False):
                if status.startswith("R"):  # A rename does not change when the file was recorded.
                    new = next(fields)
                    current_names[path] = current_names.get(new, new)
                else:
                    dates.setdefault(current_names.get(path, path), date)
        return dates

    def _log(self) -> str:
        return git(self._root, *_LOG, _FORMAT, "--", *(f":(icase)*{suffix}" for suffix in READABLE))


def git(folder: Path, *words: str) -> str:
    """Return what a git command prints, which is nothing if it cannot run. No tape sees it."""
    command = ["git", "-c", "core.fsmonitor=", *words]  # That setting names a program to run.
    try:
        with bypass.live():
            done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return to_text(done.stdout)
