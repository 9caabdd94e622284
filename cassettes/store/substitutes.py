"""While tests judge new recordings, read those in place of the cassettes, and log which are opened.

A variable names the listing of substitutes, so every child serves them too, and no cassette is touched.
"""

import json
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from .._base.runtime.pytest_session import TRIAL_VARIABLE

#: Each is given the real path of every cassette that this process opens.
listeners: list[Callable[[str], None]] = []
# These are kept here, since a test may clear the environment.
_listing = os.environ.get(TRIAL_VARIABLE, "")
_substitutes: dict[str, str] | None = None


def write(folder: Path, substitutes: Mapping[str, str]) -> str:
    """Write a listing, which maps real paths to the files that stand for them. Return its path."""
    with tempfile.NamedTemporaryFile("w", dir=folder, suffix=".json", delete=False) as file:
        json.dump(substitutes, file)
    Path(f"{file.name}.log").touch()
    return file.name


def serve(listing: str) -> None:
    """Use another listing from now on, here and in children."""
    global _listing, _substitutes
    _listing, _substitutes = listing, None
    os.environ[TRIAL_VARIABLE] = listing


def is_trial() -> bool:
    """Whether this process is part of a run that judges new recordings."""
    return bool(_listing)


def source_of(path: Path) -> Path:
    """Return the file to read for a cassette."""
    global _substitutes
    if not _listing:
        return path
    if _substitutes is None:
        _substitutes = dict(json.loads(Path(_listing).read_bytes()))
    real = os.path.realpath(path)
    with open(f"{_listing}.log", "ab") as log:
        log.write(os.fsencode(real) + b"\0")
    for listener in listeners:
        listener(real)
    return Path(_substitutes.get(real, path))


def note_test(test: str, failure: str | None, opened: Sequence[str]) -> None:
    """Log how a Node test has ended, and the cassettes that were open in it."""
    with open(f"{_listing}.tests", "a") as log:
        log.write(json.dumps([test, failure, [*map(os.path.realpath, opened)]]) + "\n")


def ended_tests(listing: str) -> list[tuple[str, str | None, list[str]]]:
    """Return what `note_test` has logged under a listing."""
    log = Path(f"{listing}.tests")
    return [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []


def take_opened(listing: str = "") -> set[str]:
    """Return the cassettes that any process has opened under a listing since the last call."""
    with open(f"{listing or _listing}.log", "r+b") as log:
        opened = log.read().split(b"\0")[:-1]
        log.truncate(0)
    return set(map(os.fsdecode, opened))
