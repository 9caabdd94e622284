"""Keep the typed answers that cassettes can judge in a committed file, so that any checkout has verdicts.

The file holds no verdict, only what was observed: one answer a line, sorted, with no line numbers.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ...cassettes._base import files
from ...cassettes._base.text import as_utf8
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.settings import Settings
from .entries import DAMAGE, Observed, from_entry

#: In the cassette folder, the folder for the real calls behind doubles.
FOLDER = "doubles"


class Kept(NamedTuple):
    """The content of the file."""

    answers: list[Observed]
    #: The first line that could not be read.
    damaged_at: int | None = None


def path_of(settings: Settings) -> Path:
    """Return the file's path."""
    return settings.dir / FOLDER / "observed.jsonl"


def load(settings: Settings) -> Kept:
    """Read every line that can be read, so that both sides of a merge conflict count."""
    path, paths = path_of(settings), MachinePaths(settings.root)
    if not os.path.lexists(path):
        return Kept([])
    try:
        lines = as_utf8(files.content(path, settings.max_file)).splitlines()
    except DAMAGE:
        return Kept([], 1)
    answers: list[Observed] = []
    damaged_at = None
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                answers.append(from_entry(json.loads(line), None, paths))
        except DAMAGE:
            damaged_at = damaged_at or number
    return Kept(answers, damaged_at)


def save(answers: Iterable[Observed], settings: Settings) -> bool:
    """Write the file, or remove it if there is nothing to keep. Return whether it changed."""
    path = path_of(settings)
    content = "".join(sorted(set(map(_line, answers)))).encode()
    if not content and not os.path.lexists(path):
        return False
    with files.locked(path, settings.relative(path)):
        if not content:
            path.unlink()
        elif path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == content:
            return False
        else:
            files.replace(path, content)
    return True


def _line(answer: Observed) -> str:
    entry = answer.entry
    first = {"fingerprint": entry["fingerprint"], "test": entry["test"]}
    stored = first | entry | {"made_at": [[entry["made_at"][0][0], 0]]}
    for call in entry["calls"]["interactions"]:
        call["request"].pop("env_digest", None)  # It differs from one machine to the next.
    return json.dumps(stored, separators=(",", ":")) + "\n"
