"""What the format, matching and reports need to know of a kind of call."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Generic, TypeGuard

from ..model import Interaction, Source
from ..model.records import OutcomeT, RequestT
from ..protocols.json_diff import Difference
from ..secrets import SecretSpan
from ..settings.ignore import Ignore


class Kind(ABC, Generic[RequestT, OutcomeT]):
    """The rules for one kind of call, such as a process. They do no I/O."""

    name: str
    #: The channels that carry bytes. Events on any other are marks, such as a signal.
    streams: tuple[str, ...]
    #: The stream that the caller writes.
    input: str
    #: The marks that come from the real thing. The others are the caller's, and a replay waits for them.
    output_marks: tuple[str, ...] = ()
    #: The real thing runs on this machine, so what looks like one of its paths is one.
    is_local = True
    #: This machine's paths may be in it at all.
    has_paths = True
    #: The code asks for it. If not, it is brought to the code, and is never unused.
    is_requested = True
    request_type: type[RequestT]
    outcome_type: type[OutcomeT]

    @cached_property
    def no_outcome(self) -> OutcomeT:
        """The outcome of a call that has not ended yet."""
        return self.outcome_type()

    def owns(self, interaction: Interaction) -> TypeGuard[Interaction[RequestT, OutcomeT]]:
        """Whether an interaction is of this kind, and so has its request and outcome types."""
        return interaction.kind == self.name

    def among(self, interactions: Iterable[Interaction]) -> list[Interaction[RequestT, OutcomeT]]:
        """Pick out the interactions of this kind."""
        return [each for each in interactions if self.owns(each)]

    def check(self, request: RequestT, outcome: OutcomeT) -> None:
        """Raise `Malformed` if a stored interaction has all its required keys and still cannot be played."""

    @abstractmethod
    def subject(self, request: RequestT) -> str:
        """What is called: a program's name, or a host."""

    def aliases(self, request: RequestT) -> Sequence[str]:
        """Every name by which `passthrough` can mean this call."""
        return (self.subject(request),)

    @abstractmethod
    def key(self, request: RequestT, ignore: Ignore) -> tuple[str, ...]:
        """The parts of a request that must match, subject first."""

    def input_key(self, request: RequestT, data: bytes, ignore: Ignore) -> bytes:
        """The input in the form in which it must match."""
        return ignore.data(data)

    def related(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> bool:
        """Whether a recording's key is near enough to a call's for a miss to show the difference."""
        return recorded[0] == asked[0]

    def option_hint(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> str | None:
        """An option that a miss between these two keys should mention."""
        return None

    def source(self, interaction: Interaction[RequestT, OutcomeT]) -> Source:
        """A new interaction's source, with what only its answer could tell."""
        return interaction.source

    def secrets(self, interaction: Interaction[RequestT, OutcomeT]) -> Iterator[tuple[str, SecretSpan]]:
        """The secrets that only their place in a stream gives away, each with its channel."""
        return iter(())

    def mismatch(self, recorded: Interaction[RequestT, OutcomeT], request: RequestT) -> str | None:
        """Why a recording cannot serve a call even though their keys match, if it cannot."""
        return None

    @abstractmethod
    def failed(self, interaction: Interaction[RequestT, OutcomeT]) -> bool:
        """Whether the call went wrong."""

    @abstractmethod
    def title(self, request: RequestT) -> str:
        """The call on one line."""

    @abstractmethod
    def result(self, interaction: Interaction[RequestT, OutcomeT]) -> str:
        """The outcome in a few words."""

    @abstractmethod
    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Where two keys differ."""

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """Where two inputs differ."""
        if recorded != asked:
            yield self.input, recorded, asked

    @abstractmethod
    def surprises(self, interaction: Interaction[RequestT, OutcomeT]) -> Iterator[str]:
        """What in the answer will surprise a parser."""
