"""Lock an index across processes, so that each recording is played once among them all."""

import fcntl
import os
from array import array
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from .index import Index


class SharedLock:
    """A reentrant lock. Taking it reads what others have played, and leaving it tells them the same."""

    def __init__(self, local: AbstractContextManager[object], path: Path, index: Index) -> None:
        self._local = local
        self._path = path
        self._index = index
        self._depth = self._offset = 0
        self._descriptor = -1
        with self:  # Tell the others what has been played so far.
            pass

    def __enter__(self) -> None:
        self._local.__enter__()
        self._depth += 1
        if self._depth > 1:
            return
        with suppress(FileNotFoundError):  # The tape has ended.
            # A descriptor that stayed open would share its lock with every fork.
            self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
            fcntl.flock(self._descriptor, fcntl.LOCK_EX)
            news = os.pread(self._descriptor, os.fstat(self._descriptor).st_size - self._offset, self._offset)
            self._offset += len(news)
            for order in array("Q", news):
                self._index.take_for_another_process(order)

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        try:
            if not self._depth and self._descriptor >= 0:
                descriptor, self._descriptor = self._descriptor, -1
                with open(descriptor, "ab", buffering=0) as file:
                    file.write(array("Q", self._index.newly_played))
                    self._index.newly_played.clear()
                    fcntl.flock(file, fcntl.LOCK_UN)
        finally:
            self._local.__exit__(None, None, None)
