"""A call as a test reads it from `tape.calls`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ...cassettes._base import clock
from ...cassettes.kinds import KINDS
from ...cassettes.model import UNDATED, CallParts, Event, Interaction, Outcome, Request, Source
from ...cassettes.protocols.http.headers import Headers


@dataclass
class LoggedCall(CallParts):
    """A call that the code under test made: an item of `tape.calls`."""

    kind: str
    request: Request
    #: Where it was made, as "path:line".
    site: str | None
    #: Its input so far.
    sent: bytes | bytearray = field(default=b"", repr=False)
    #: How it ended, once it has.
    outcome: Outcome = field(init=False, repr=False)

    #: When it began, on `clock.ticks`. :meta private:
    began: float = field(default_factory=clock.ticks, repr=False, compare=False)
    #: Returns the interaction so far, with times counted from `began`. The tape sets this. :meta private:
    view: Callable[[], Interaction] | None = field(default=None, repr=False, compare=False)
    #: Replaces `view` when one whole recording answered, so that the playback can be freed. :meta private:
    answer: Interaction | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        self.outcome = KINDS[self.kind].no_outcome

    @property
    def interaction(self) -> Interaction:
        """The call as this run has seen it: what the code sent, and what it has got so far."""
        if self.view:
            return self.view()
        answer = self.answer or Interaction(
            self.kind, self.request, (), self.outcome, UNDATED, Source(), self.site
        )
        return self.answered_by(answer)

    def answered_by(self, recording: Interaction) -> Interaction:
        """Return a recording with this call's request, and all of its input at the start. :meta private:"""
        channel = KINDS[self.kind].input
        output = (event for event in recording.events if event.channel != channel)
        return replace(recording, request=self.request, events=(Event(0, channel, bytes(self.sent)), *output))

    @property
    def stdin(self) -> bytes:
        """What a process was given."""
        return bytes(self.sent)

    @property
    def headers(self) -> Headers:
        """An HTTP request's headers."""
        return self.request_headers

    @property
    def body(self) -> bytes:
        """An HTTP request's body."""
        return bytes(self.sent)
