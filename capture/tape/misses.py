"""Keep a tape's misses until its block ends, since the code may have caught them or forked."""

import os
import tempfile
from typing import IO

from ...cassettes._base.quantities import count
from ...cassettes._base.text import to_bytes, to_text
from ...cassettes.errors import Miss
from ...cassettes.settings import Settings
from . import call_sites


class Misses:
    """Gathers misses, from this process and its forks."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._kept: list[Miss] = []
        self._from_forks: IO[bytes] | None = None
        self._process = os.getpid()

    @property
    def forked(self) -> bool:
        """Whether this is a copy, in a forked process."""
        return os.getpid() != self._process

    def keep(self, miss: Miss, *, first: bool = False) -> None:
        """Remember a miss. With `first`, it becomes the one that is reported in full."""
        self._kept.insert(0 if first else len(self._kept), miss)
        if self._from_forks and self.forked:
            os.write(self._from_forks.fileno(), to_bytes(str(miss)) + b"\0")

    def expect_fork(self) -> None:
        """Give a forked process a way to report its misses."""
        self._from_forks = self._from_forks or tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115

    def collect_forks(self) -> None:
        """Take over the misses of forked processes."""
        if self._from_forks and not self.forked:
            with self._from_forks as reports:
                reports.seek(0)
                self._kept += (Miss(to_text(text)) for text in reports.read().split(b"\0") if text)
            self._from_forks = None

    def take(self, escaping: BaseException | None = None) -> Miss | None:
        """Return one error for all new misses. `escaping` is the exception that the code let through."""
        misses, self._kept = self._kept, []
        if not misses:
            return None
        first = misses[0]
        calls = {str(miss).partition("\n")[2].partition("\n\n")[0] for miss in misses}  # Retries count once.
        others = len(calls) - 1
        if first is escaping and not others:
            return first
        headline, _, rest = str(first).partition("\n")
        if first is not escaping and (catcher := call_sites.catcher(first, self._settings)):
            headline += f" Your code caught the error at {catcher}."
        more = f"\n\n{count(others, 'other call')} missed too." if others else ""
        return Miss(f"{headline}\n{rest}{more}")
