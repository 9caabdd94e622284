"""What every tape does: decide what becomes of a call, and remember misses that the code swallowed."""

import os
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import IO, TYPE_CHECKING, Any, TypeVar

from ..cassettes.effects import FileChange, RowChange
from ..cassettes.errors import Miss
from ..cassettes.model import Cassette, Facts, Interaction
from ..cassettes.protocols import Kind
from ..cassettes.quantities import count
from ..cassettes.redaction import Redactor
from ..cassettes.settings import Settings
from ..cassettes.text import printable, shorten, to_bytes, to_text
from . import sites
from .seam import Asked, Call

if TYPE_CHECKING:
    from ..cassettes.protocols.models import ModelCall
    from .reach import Reach
    from .trajectory import Trajectory

T = TypeVar("T")

# The caps on replay where `max_calls` is not set.
_MOST_REPEATED, _MOST_FUTILE = 10_000, 200
_CAUGHT_AT_MOST = 10


class Runaway(BaseException):
    """Gets past `except Exception`. The end of the block raises the `Miss` that it stands for."""


def _break_out(miss: Miss) -> None:
    raise Runaway(str(miss))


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
        #: Ends code that catches every error, and goes on past the cap.
        self.stop_the_loop: Callable[[Miss], None] = _break_out
        self._counts = [0, 0]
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
    def remark(self) -> str:
        """What a failure's report should say of this tape."""
        return ""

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

    @property
    def model_calls(self) -> "list[ModelCall]":
        """Each call to a model, with the conversation that the code sent and the answer, if one came."""
        return [model for call in self.calls if call.kind == "http" and (model := call.interaction.model)]

    @property
    def turns(self) -> int:
        """How many calls a model has answered, without being cut off."""
        whole = (
            call.interaction for call in self.calls if call.kind == "http" and "error" not in call.outcome
        )
        return sum(bool(each.model and each.model.answered) for each in whole)

    @property
    def tool_calls(self) -> "Trajectory":
        """The tools that models asked for, and those that ran by MCP or `functions`, in order."""
        from . import trajectory

        return trajectory.of([(call.began, call.interaction) for call in self.calls])

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The last conversation that a model answered, as OpenAI's chat messages."""
        answered = [each for each in self.model_calls if each.answered]
        return answered[-1].openai_messages() if answered else []

    def count_call(self, title: str, *, is_futile: bool = False) -> None:
        """Count a call against the cap.

        `is_futile`: it was counted already, and has missed or met a fault.
        """
        __tracebackhide__ = True
        self._counts[is_futile] += 1
        if not (given := self.settings.max_calls) and self._counts[is_futile] <= _MOST_FUTILE:
            return
        recorded = sum(len(each.interactions) for each in self.recorded())
        limit = (
            (None if given else _MOST_FUTILE)
            if is_futile
            else given or (recorded and recorded + _MOST_REPEATED)
        )
        if not limit or (over := self._counts[is_futile] - limit) <= 0:
            return
        message = (
            f"The code made more than {count(limit, 'call')}{' that failed' * is_futile}, "
            "so it may be in an endless loop.\n\n"
            f"  {self.redactor().shown({'title': shorten(title, 300)})['title']}\n\nIf it "
            "needs that many, raise max_calls."
        )
        miss = self.miss(message)
        self._misses.insert(0, self._misses.pop())  # the loop is the finding, not its first turn
        if over > _CAUGHT_AT_MOST:
            self.stop_the_loop(miss)
        raise miss

    def answer(self, call: Call[T]) -> T:
        """Record or play a call."""
        sent = bytearray() if call.input is None else call.input
        asked = Asked(call.kind.name, call.request, call.site or sites.caller(self.settings), sent)
        self.count_call(call.kind.subject(call.request))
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
        self._counts = [0, 0]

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
        miss = Miss(printable("\n\n".join(filter(None, (message, self.remark))), keep="\n"))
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
