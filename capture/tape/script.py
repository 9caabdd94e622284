"""The interface through which a hook plays a recording."""

from collections.abc import Callable
from typing import Protocol

from ...cassettes.errors import Miss
from ...cassettes.model import (
    Event,
    FunctionOutcome,
    FunctionRequest,
    HttpOutcome,
    HttpRequest,
    Interaction,
    ProcessOutcome,
    ProcessRequest,
    WebSocketRequest,
)
from ...cassettes.model.records import OutcomeT, RequestT

NEVER_GAVE_UP = (
    "It hangs by a fault, and its caller did not give up within `patience`. Give the call a time-out."
)


class Script(Protocol[RequestT, OutcomeT]):
    """A recording as it plays: the hook sends the caller's input and receives the recorded output."""

    #: How the call ends. It is known at once for a call that never started, else when `receive` gives None.
    outcome: OutcomeT | None
    #: Set when the caller's input turned out to match no recording.
    miss: Miss | None
    #: Called when the tape ends, if the hook sets it.
    on_tape_end: Callable[[], None] | None

    #: 0 plays at once, and 1 in real time.
    pace: float
    #: How long to wait for what the caller did in the recording, beyond the time that it took then.
    patience: float

    @property
    def recordings(self) -> list[Interaction[RequestT, OutcomeT]]:
        """The recordings that may yet serve the call."""
        ...

    @property
    def likely_outcome(self) -> OutcomeT:
        """The outcome of the recording that fits best so far, as this run should see it."""
        ...

    @property
    def input_wanted(self) -> int | None:
        """How many more bytes of input may be taken from a shared stdin, or None for all."""
        ...

    def whole(self) -> Interaction[RequestT, OutcomeT]:
        """Return the whole recording, for a call whose input was all known at its start."""
        ...

    def at_once(self) -> Interaction[RequestT, OutcomeT] | None:
        """Return the whole recording, if nothing in it waits for the caller or the clock."""
        ...

    def turn(self) -> float:
        """Return the seconds to wait before asking again, or 0 when the call may finish.

        A hook that plays `whole` asks this just before its caller gets the end.
        """
        ...

    def overrun(self, reason: str) -> Miss:
        """Return the error for a caller that wants more than the recording holds."""
        ...

    def marks(self, channel: str) -> set[bytes]:
        """Return the marks of one channel that the recording may wait for."""
        ...

    def send(self, data: bytes) -> None:
        """Pass on input. Empty `data` ends the input."""
        ...

    def mark(self, channel: str, data: bytes) -> None:
        """Pass on something else that the caller did, such as a signal."""
        ...

    def receive(self) -> Event | float | None:
        """Return the next event, or the seconds to wait at most before asking again, or None at the end."""
        ...

    def hurry(self) -> None:
        """Stop waiting for anything but input and marks that the recording cannot do without."""
        ...


ProcessScript = Script[ProcessRequest, ProcessOutcome]
HttpScript = Script[HttpRequest, HttpOutcome]
WebSocketScript = Script[WebSocketRequest, HttpOutcome]
FunctionScript = Script[FunctionRequest, FunctionOutcome]
