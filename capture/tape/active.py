"""The base class of recorders and players: the tape as the hooks see it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from os import getpid  # A test may patch the attribute.
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ...cassettes._base.text import printable, shorten
from ...cassettes.errors import Miss
from ...cassettes.kinds import FUNCTION, Kind
from ...cassettes.model import Cassette, Interaction, Request
from ...cassettes.settings import Settings
from ..clocks.travel import Clock
from . import call_limit
from .call import AnyCall
from .context import call_sites
from .logged_call import LoggedCall
from .misses import Misses
from .options import TapeOptions

if TYPE_CHECKING:
    from ...cassettes.redaction.redactor import Redactor
    from ...cassettes.store.writing import Saved

T = TypeVar("T")


def matches_any_pattern(patterns: Sequence[str], names: Sequence[str]) -> bool:
    """Whether any of these names matches a pattern from a list such as `passthrough`."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns for name in names)


class Children(Protocol):
    """Serves the calls that a tape's real child processes make."""

    #: Whether a real child has been started.
    is_used: bool

    def environment(self, given: Mapping[str, str]) -> dict[str, str] | None:
        """Return the variables that send a child's calls to the tape, or None if it needs none."""
        ...

    def guard(
        self, program: str, given: Mapping[str, str], *, may_bind: bool = True
    ) -> Callable[[], None] | None:
        """Guard the real commands from a child. Return its `preexec_fn`, if it needs one."""
        ...

    def why_unplayed(self, recording: Interaction) -> str:
        """Give the likely reason why no child asked for a recording."""
        ...

    def close(self) -> None:
        """Stop serving."""
        ...


class Link(Protocol):
    """Connects a tape with its copies in worker processes, or a copy with its tape."""

    def check(self, call: AnyCall[T]) -> None:
        """Raise `Miss` if this process must not serve a call."""
        ...

    def forward(self, miss: Miss) -> None:
        """Send a copy's miss to the tape."""
        ...

    def collect(self) -> None:
        """Take over what the copies have sent."""
        ...

    def close(self) -> None:
        """Send or collect for the last time."""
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
    #: Set once the tape is shared between processes.
    link: Link | None = None
    #: The test that opened it, if one did.
    test: str | None = None
    #: Threads that start under it may go on to serve later tapes.
    shares_threads = False
    #: It is a wider fixture's, which is not torn down yet. It is closed while the tests run.
    spans_tests = False
    #: The tapes that it was opened in, the innermost first.
    enclosing: Sequence["ActiveTape"] = ()
    #: The time that code sees while this is the innermost tape. None leaves the time as it is.
    clock: Clock | None = None
    #: Whether `passthrough` has let a program or a request through.
    has_let_through = False

    def __init__(self, settings: Settings, options: TapeOptions, cassettes: Sequence[Cassette] = ()) -> None:
        """`settings` are the project's, and `options` have been checked."""
        self.options = options
        self.settings = settings = settings.with_options(**options)
        #: The cassettes that it plays.
        self.cassettes = cassettes
        #: The dotted names of the functions that they hold.
        self.held_functions = {
            FUNCTION.subject(call.request) for each in cassettes for call in FUNCTION.among(each.interactions)
        }
        #: What the code really asked for, in order. Calls that passed through are not in it.
        self.calls: list[LoggedCall] = []
        self.misses = Misses(settings)
        self._process = getpid()
        #: Removes the hooks that only this tape uses.
        self.unhook: Callable[[], None] = lambda: None
        #: Stops code that catches every error and keeps calling past the limit.
        self.on_runaway: Callable[[Miss], None] = call_limit.raise_runaway
        recordings = sum(len(cassette.interactions) for cassette in cassettes)
        self._all_calls, self._failed_calls = call_limit.limits(settings.max_calls, recordings)

    @property
    def unused(self) -> list[Interaction]:
        """The recordings that have not been played."""
        return []

    @property
    def fault_report(self) -> str:
        """A line about the injected faults, to add to a failure's report."""
        return ""

    @property
    def forked(self) -> bool:
        """Whether this is a copy of the tape, in a forked process."""
        return getpid() != self._process

    def is_passthrough(self, kind: Kind, request: Request) -> bool:
        """Whether `passthrough` names this call."""
        patterns = self.settings.passthrough
        is_named = bool(patterns) and matches_any_pattern(patterns, kind.aliases(request))
        self.has_let_through |= is_named and kind is not FUNCTION
        return is_named

    def answer(self, call: AnyCall[T]) -> T:
        """Count and log a call, then record or play it."""
        __tracebackhide__ = True
        sent = bytearray() if call.input is None else call.input
        logged = LoggedCall(call.kind.name, call.request, call.site or call_sites.caller(self.settings), sent)
        if excess := self._all_calls.count():
            self._end_the_loop(self._all_calls, excess, call.kind.subject(call.request))
        if self.link:
            self.link.check(call)
        elif self.forked:
            raise self.miss(
                "This process was forked without a way to report to the tape, so it makes no call."
            )
        self.calls.append(logged)
        return self.serve(call, logged)

    @abstractmethod
    def serve(self, call: AnyCall[T], logged: LoggedCall) -> T:
        """Record or play a call."""

    @abstractmethod
    def stop(self) -> None:
        """Finish the calls that are still running."""

    @abstractmethod
    def finish(self, failure: str | None) -> None:
        """Save or report at the end of a `with` block. `failure` says how the block failed, if it did."""

    def copier(self) -> "Callable[[], ActiveTape] | None":
        """Return a picklable function that makes a copy for a worker process, or None if none can work."""
        return None

    def share(self, folder: Path) -> None:  # noqa: B027
        """Agree with the other copies, through a private folder, on which recordings have been played."""

    def forget_calls(self) -> None:
        """Leave the calls so far to the process that this one was forked from."""
        self.calls = []

    def hand_over(self) -> object:
        """Return what a copy has recorded since it was last asked, for `take_over`."""
        return None

    def take_over(self, recorded: Any) -> None:  # noqa: B027
        """Add what a copy has recorded."""

    @contextmanager
    def repeating(self) -> Generator[None]:
        """Let the last of equal recordings answer again, for the length of a block."""
        yield

    def executable(self, program: str) -> str | None:
        """Return the recorded path of a program that this tape can play."""
        return None

    def child_environment(self, environment: Mapping[str, str]) -> Mapping[str, str] | None:
        """Return the variables that send a real child's own calls to this tape, or None if it needs none."""
        return self.children.environment(environment) if self.children else None

    def new_redactor(self) -> "Redactor":
        """Return a redactor that knows the secrets in the environment."""
        from ...cassettes.redaction.redactor import Redactor

        return Redactor(self.settings)

    def miss(self, message: str, *, first: bool = False) -> Miss:
        """Make the error for a call that cannot be served, and keep it for the end of the block."""
        miss = Miss(printable("\n\n".join(filter(None, (message, self.fault_report))), keep="\n"))
        self.misses.keep(miss, first=first)
        if self.link:
            self.link.forward(miss)
        return miss

    def take_misses(self, escaping: BaseException | None = None) -> Miss | None:
        """Return one error for all new misses. `escaping` is the exception that the code let through."""
        if self.link:
            self.link.collect()
        return self.misses.take(escaping)

    def count_call(self, title: str, *, failed: bool = False) -> None:
        """Count a call against `max_calls`, or with `failed`, against the limit on misses and faults."""
        __tracebackhide__ = True
        counter = self._failed_calls if failed else self._all_calls
        if excess := counter.count():
            self._end_the_loop(counter, excess, title)

    def reset_call_limits(self) -> None:
        """Reset the call counts for a new run."""
        self._all_calls.calls = self._failed_calls.calls = 0

    def lift_call_limits(self) -> None:
        """Allow any number of calls."""
        self._all_calls, self._failed_calls = call_limit.CallLimit(math.inf), call_limit.CallLimit(math.inf)

    def _end_the_loop(self, limit: call_limit.CallLimit, excess: int, title: str) -> None:
        __tracebackhide__ = True
        # Report the loop first: it matters more than the miss in its first iteration.
        miss = self.miss(limit.message(shorten(self.new_redactor().shown_text(title), 300)), first=True)
        if excess > call_limit.MAX_TIMES_CAUGHT:
            self.on_runaway(miss)
        raise miss
