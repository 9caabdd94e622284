"""What every tape does: decide what becomes of a call."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, TypeVar

from ...cassettes._base.text import printable, shorten
from ...cassettes.errors import Miss
from ...cassettes.kinds import Kind
from ...cassettes.model import Cassette, Facts, Interaction
from ...cassettes.settings import Settings
from ..public_tape import CallLog
from . import call_limit, call_sites
from .call import Asked, Call
from .misses import Misses

if TYPE_CHECKING:
    from ...cassettes.redaction.redactor import Redactor
    from ..child_programs.environment import Reach

T = TypeVar("T")


def named_by(patterns: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a list such as `passthrough` has any of these names."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns for name in names)


class Tape(CallLog, ABC):
    """A recorder or a player."""

    #: Nothing real may be reached, so a connection that no hook serves is a miss.
    offline = False

    def __init__(self, settings: Settings, cassettes: Sequence[Cassette] = ()) -> None:
        super().__init__()
        self.settings = settings
        #: The cassettes that it plays.
        self.cassettes = cassettes
        self.misses = Misses(settings)
        #: Takes away the hooks that are this tape's alone.
        self.unhook: Callable[[], None] = lambda: None
        #: Ends code that catches every error, and goes on past the cap.
        self.stop_the_loop: Callable[[Miss], None] = call_limit.break_out
        self._all, self._futile = call_limit.caps(
            settings.max_calls, sum(len(each.interactions) for each in cassettes)
        )
        self._reach: Reach | None = None
        self._reaching = threading.Lock()

    @property
    def unused(self) -> list[Interaction]:
        """The recordings that have not been played."""
        return []

    @property
    def remark(self) -> str:
        """What a failure's report should say of this tape."""
        return ""

    @property
    def inbound(self) -> list[Interaction]:
        """The inbound messages of its cassettes, in order."""
        return [
            each for cassette in self.cassettes for each in cassette.interactions if each.kind == "inbound"
        ]

    @property
    def forked(self) -> bool:
        """Whether this is a copy of the tape, in a forked process."""
        return self.misses.forked

    def lets_through(self, kind: Kind, request: Facts) -> bool:
        """Whether `passthrough` names this call."""
        return bool(self.settings.passthrough) and named_by(self.settings.passthrough, kind.aliases(request))

    def answer(self, call: Call[T]) -> T:
        """Record or play a call."""
        __tracebackhide__ = True
        return self.serve(call, self.note(call))

    def note(self, call: Call[T]) -> Asked:
        """Count a call, and add it to `calls`."""
        __tracebackhide__ = True
        sent = bytearray() if call.input is None else call.input
        asked = Asked(call.kind.name, call.request, call.site or call_sites.caller(self.settings), sent)
        if over := self._all.count():
            self._end_the_loop(self._all, over, call.kind.subject(call.request))
        self.calls.append(asked)
        return asked

    def answer_if(self, call: Call[T], suits: Callable[[Interaction], bool]) -> T | None:
        """Play a call if a recording that `suits` would answer it at once. Otherwise it was never made."""
        return None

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

    def child_environment(self, environment: Mapping[str, str]) -> Mapping[str, str] | None:
        """The variables for a real child, so that its own calls come to this tape. None if it needs none."""
        from ..child_programs.environment import Reach

        with self._reaching:
            self._reach = self._reach or Reach(self, strict=False)
        return None if self.forked else self._reach.environment(environment)

    def end_reach(self) -> None:
        """Stop serving real children."""
        if self._reach:
            self._reach.close()

    def redactor(self) -> "Redactor":
        """A redactor that knows the secrets in the environment."""
        from ...cassettes.redaction.redactor import Redactor

        redactor = Redactor(self.settings)
        redactor.learn_environment(os.environ)
        return redactor

    def miss(self, message: str, *, first: bool = False) -> Miss:
        """Make the error for a call that cannot be served, and keep it for the end of the block."""
        miss = Miss(printable("\n\n".join(filter(None, (message, self.remark))), keep="\n"))
        self.misses.keep(miss, first=first)
        return miss

    def take_misses(self, escaping: BaseException | None = None) -> Miss | None:
        """One error for the misses since the last look. `escaping` is what the code let through."""
        return self.misses.take(escaping)

    def count_call(self, title: str, *, is_futile: bool = False) -> None:
        """Count a call against the cap. A futile one was counted already, and has missed or met a fault."""
        __tracebackhide__ = True
        counter = self._futile if is_futile else self._all
        if over := counter.count():
            self._end_the_loop(counter, over, title)

    def count_afresh(self) -> None:
        """Let the cap start again, as it does for each run."""
        self._all.made = self._futile.made = 0

    def _end_the_loop(self, passed: call_limit.Cap, over: int, title: str) -> None:
        __tracebackhide__ = True
        # The loop is the finding, not its first turn.
        miss = self.miss(passed.message(shorten(self.redactor().shown_text(title), 300)), first=True)
        if over > call_limit.CAUGHT_AT_MOST:
            self.stop_the_loop(miss)
        raise miss
