"""What every tape does: decide what becomes of a call, and remember misses that the code swallowed."""

import os
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import IO, TYPE_CHECKING, TypeVar

from ..cassettes.effects import FileChange, RowChange
from ..cassettes.errors import Miss
from ..cassettes.model import Cassette, Facts, Interaction
from ..cassettes.protocols import Kind
from ..cassettes.quantities import count
from ..cassettes.redaction import Redactor
from ..cassettes.settings import Settings
from ..cassettes.text import printable, to_bytes, to_text
from . import sites
from .seam import Asked, Call

if TYPE_CHECKING:
    from .reach import Reach

T = TypeVar("T")


def named_by(patterns: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a list such as `passthrough` has any of these names."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns for name in names)


class Tape(ABC):
    """A recorder or a player."""

    #: Nothing real may be reached, so a connection that no hook serves is a miss.
    offline = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        #: What the code really asked for, in order. Calls that passed through are not in it.
        self.calls: list[Asked] = []
        #: Takes away the hooks that are this tape's alone.
        self.unhook: Callable[[], None] = lambda: None
        self._misses: list[Miss] = []
        self._process = os.getpid()
        self._reach: Reach | None = None
        self._reaching = threading.Lock()
        self._from_forks: IO[bytes] | None = None

    @property
    def unused(self) -> list[Interaction]:
        """The recordings that have not been played."""
        return []

    @property
    def files(self) -> list[FileChange]:
        """The watched files that the calls so far created, changed or removed, in order."""
        return [file for call in self.calls for file in call.files]

    @property
    def rows(self) -> list[RowChange]:
        """The rows that the calls so far changed in watched SQLite files, in order."""
        return [row for call in self.calls for row in call.rows]

    @property
    def inbound(self) -> list[Interaction]:
        """The inbound messages of its cassettes, in order."""
        return [
            each for cassette in self.recorded() for each in cassette.interactions if each.kind == "inbound"
        ]

    def answer(self, call: Call[T]) -> T:
        """Record or play a call."""
        sent = bytearray() if call.input is None else call.input
        asked = Asked(call.kind.name, call.request, call.site or sites.caller(self.settings), sent)
        self.calls.append(asked)
        return self.serve(call, asked)

    def lets_through(self, kind: Kind, request: Facts) -> bool:
        """Whether `passthrough` names this call."""
        return bool(self.settings.passthrough) and named_by(self.settings.passthrough, kind.aliases(request))

    @abstractmethod
    def serve(self, call: Call[T], asked: Asked) -> T:
        """Record or play a call."""

    @abstractmethod
    def stop(self) -> None:
        """Wrap up the calls that are still going on."""

    @abstractmethod
    def finish(self, failure: str | None) -> None:
        """Do what is due at the end of a `with` block. `failure` says how the block failed, if it did."""

    def executable(self, program: str) -> str | None:
        """Where a program that this tape can play was installed."""
        return None

    def recorded(self) -> Sequence[Cassette]:
        """The cassettes that it plays."""
        return ()

    def child_environment(self, environment: Mapping[str, str]) -> Mapping[str, str] | None:
        """The variables for a real child, so that its own calls come to this tape. None if it needs none."""
        from .reach import Reach

        with self._reaching:
            self._reach = self._reach or Reach(self, strict=False)
        return None if self.forked else self._reach.environment(environment)

    def end_reach(self) -> None:
        """Stop serving real children."""
        if self._reach:
            self._reach.close()

    def redactor(self) -> Redactor:
        """A redactor that knows the secrets in the environment."""
        redactor = Redactor(self.settings)
        redactor.learn_environment(os.environ)
        return redactor

    @property
    def forked(self) -> bool:
        """Whether this is a copy of the tape, in a forked process."""
        return os.getpid() != self._process

    def miss(self, message: str) -> Miss:
        """Make the error for a call that cannot be served, and keep it for the end of the block."""
        miss = Miss(printable(message, keep="\n"))
        self._misses.append(miss)
        if self._from_forks and self.forked:
            os.write(self._from_forks.fileno(), to_bytes(str(miss)) + b"\0")
        return miss

    def expect_fork(self) -> None:
        """Give a forked process a way to report its misses."""
        self._from_forks = self._from_forks or tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115

    def collect_forks(self) -> None:
        """Take over the misses of forked processes."""
        if self._from_forks and not self.forked:
            with self._from_forks as reports:
                reports.seek(0)
                self._misses += (Miss(to_text(text)) for text in reports.read().split(b"\0") if text)
            self._from_forks = None

    def take_misses(self, escaping: BaseException | None = None) -> Miss | None:
        """One error for the misses since the last look. `escaping` is what the code let through."""
        misses, self._misses = self._misses, []
        if not misses:
            return None
        first = misses[0]
        others = (
            len({str(miss).partition("\n")[2].partition("\n\n")[0] for miss in misses}) - 1
        )  # not retries
        if first is escaping and not others:
            return first
        headline, _, rest = str(first).partition("\n")
        if first is not escaping and (catcher := sites.catcher(first, self.settings)):
            headline += f" Your code caught the error at {catcher}."
        more = f"\n\n{count(others, 'other call')} missed too." if others else ""
        return Miss(f"{headline}\n{rest}{more}")
