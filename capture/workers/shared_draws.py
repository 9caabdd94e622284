"""Tell a tape's other processes what this one has drawn: an id may be made in one and sent by another."""

import json
import os
import threading
from contextlib import suppress
from io import FileIO  # A test may have mocked `open`.
from pathlib import Path

from ...cassettes._base.runtime import this_run

_MOST_AT_ONCE = 5000


class SharedDraws:
    """One process's end of a file in the tape's private folder, to which each appends lines."""

    def __init__(self, folder: Path, *, is_worker: bool) -> None:
        self._path = folder / "draws"
        self._told = this_run.since(0)[1] if is_worker else 0
        self._read = 0
        self._lock = threading.Lock()

    def exchange(self) -> None:
        """Add this process's new draws, and note those of the others."""
        with self._lock, suppress(FileNotFoundError), FileIO(self._path, "a+") as file:
            new, self._told = this_run.since(self._told)
            if own := [draw[:2] for draw in new if draw.is_own]:
                file.write(json.dumps([os.getpid(), own[-_MOST_AT_ONCE:]]).encode() + b"\n")
            file.seek(self._read)
            for line in file.readall().splitlines(keepends=True):
                if line.endswith(b"\n"):
                    self._read += len(line)
                    pid, draws = json.loads(line)
                    for sort, value in draws if pid != os.getpid() else ():
                        this_run.note(sort, value, is_own=False)
