"""When files were last committed: the date of last resort for another tool's cassette."""

import datetime as dt
import subprocess
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..cassettes._base.text import to_text
from ..cassettes.model import Cassette
from ..cassettes.store.names import READABLE
from .tape import bypass

_LOG = (
    "log",
    "-z",
    "--relative",
    "--name-status",
    "-M100%",
    "--no-show-signature",
    "--format=%x01%at %ct %D",
)


class GitDates:
    """A project's git history, read in one call when it is first needed."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def dated(self, cassette: Cassette) -> Cassette:
        """A cassette of another tool's, with its last commit's date if it has none of its own."""
        if (
            cassette.trust != "foreign"
            or cassette.captured_at
            or not cassette.path.is_relative_to(self._root)
        ):
            return cassette
        if not (date := self._dates.get(cassette.path.relative_to(self._root).as_posix())):
            return cassette
        interactions = tuple(replace(each, captured_at=date) for each in cassette.interactions)
        return replace(cassette, interactions=interactions, captured_at=date, date_source="git")

    @cached_property
    def _dates(self) -> dict[str, dt.datetime | None]:
        dates: dict[str, dt.datetime | None] = {}
        now_called: dict[str, str] = {}
        for commit in self._log().split("\x01")[1:]:
            head, _, changes = commit.partition("\0")
            authored, committed, decorations = head.split(" ", 2)
            # Where a shallow clone ends, one commit seems to have added every file.
            date = (
                None
                if "grafted" in decorations.split(", ")
                else dt.datetime.fromtimestamp(min(int(authored), int(committed)), dt.UTC)
            )
            fields = iter(changes.lstrip("\n").split("\0"))
            for status, path in zip(fields, fields, strict=False):
                if status.startswith("R"):  # a move says nothing of when it was recorded
                    new = next(fields)
                    now_called[path] = now_called.get(new, new)
                else:
                    dates.setdefault(now_called.get(path, path), date)
        return dates

    def _log(self) -> str:
        command = ["git", *_LOG, "--", *(f":(icase)*{suffix}" for suffix in READABLE)]
        try:
            with bypass.live():
                return to_text(
                    subprocess.run(
                        command, cwd=self._root, stdin=subprocess.DEVNULL, capture_output=True
                    ).stdout
                )
        except OSError:
            return ""
