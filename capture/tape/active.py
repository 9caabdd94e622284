"""The base class of recorders and players: the tape as the hooks see it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Protocol, TypeVar

from ...cassettes._base.text import printable, shorten
from ...cassettes.errors import Miss
from ...cassettes.kinds import Kind
from ...cassettes.model import Cassette, Interaction, Request
from ...cassettes.settings import Settings
from . import call_limit, call_sites
from .call import AnyCall
from .logged_call import LoggedCall
from .misses import Misses
from .options import TapeOptions

if TYPE_CHECKING:
    from ...cassettes.redaction.redactor import Redactor
    from ...cassettes.store.writing import Saved

T = TypeVar("T")


def named_by(patterns: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a list such as `passthrough` has any of these names."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns for name in names)


class Children(Protocol):
    """Serves the calls that a tape's real child processes make in their turn."""

    #: Whether a real child has been started.
    is_used: bool

    def environment(self, given: Mapping[str, str]) -> dict[str, str] | None:
        """Return the variables that send a child's calls to the tape, or None if it needs none."""
        ...

    def why_unplayed(self, recording: Interaction) -> str:
        """Give the likely reason why no child asked for a recording."""
        ...

    def close(self) -> None:
        """Stop serving."""
        ...


class ActiveTape(ABC):
    """A recorder or a player. Users see it through `public_tape.Tape`."""

    #: Nothing real may be reached, so a connection that no hook serves is a miss.
    offline = False
    #: A notice for each stale cassette.
    stale: Sequence[str] = ()
    #: Where a recording went, once it is saved.
    saved: "Saved | None" = None
    #: Whoever opens the tape sets this.
    children: Children | None = None

    def __init__(self, settings: Settings, options: TapeOptions, cassettes: Sequence[Cassette] = ()) -> None:
        """`settings` are the project's, and `options` have been checked."""
        self.options = options
        self.settings = settings = settings.with_options(**options)
        #: The cassettes that it plays.
        self.cassettes = cassettes
        #: What the code really asked for, in order. Calls that passed through are not in it.
        self.calls: list[LoggedCall] = []
        self.misses = Misses(settings)
        #: Takes away the hooks that are this tape's alone.
        self.unhook: Callable[[], None] = lambda: None
        #: Ends code that catches every error, and goes on past the cap.
        self.stop_the_loop: Callable[[Miss], None] = call_limit.break_out
        self._all, self._futile = call_limit.caps(
            settings.max_calls, sum(len(each.interactions) for each in cassettes)
        )

    @property
    def unused(self) -> list[Interaction]:
        """The recordings that have not been played."""
        return []

    @property
    def fault_report(self) -> str:
        """What a failure's report should say of this tape."""
        return ""

    @property
    def forked(self) -> bool:
        """Whether this is a copy of the tape, in a forked process."""
        return self.misses.forked

    def is_passthrough(self, kind: Kind, request: Request) -> bool:
        """Whether `passthrough` names this call."""
        return bool(self.settings.passthrough) and named_by(self.settings.passthrough, kind.aliases(request))

    def answer(self, call: AnyCall[T]) -> T:
        """Count and log a call, then record or play it."""
        __tracebackhide__ = True
        sent = bytearray() if call.input is None else call.input
        asked = LoggedCall(call.kind.name, call.request, call.site or call_sites.caller(self.settings), sent)
        if over := self._all.count():
            self._end_the_loop(self._all, over, call.kind.subject(call.request))
        self.calls.append(asked)
        return self.serve(call, asked)

    @abstractmethod
    def serve(self, call: AnyCall[T], asked: LoggedCall) -> T:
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
        """Return the variables that send a real child's own calls to this tape, or None if it needs none."""
        return self.children.environment(environment) if self.children and not self.forked else None

    def new_redactor(self) -> "Redactor":
        """A redactor that knows the secrets in the environment."""
        from ...cassettes.redaction.redactor import Redactor

        return Redactor(self.settings)

    def miss(self, message: str, *, first: bool = False) -> Miss:
        """Make the error for a call that cannot be served, and keep it for the end of the block."""
        miss = Miss(printable("\n\n".join(filter(None, (message, self.fault_report))), keep="\n"))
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
        miss = self.miss(passed.message(shorten(self.new_redactor().shown_text(title), 300)), first=True)
        if over > call_limit.CAUGHT_AT_MOST:
            self.stop_the_loop(miss)
        raise miss
