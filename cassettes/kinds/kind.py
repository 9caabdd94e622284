"""The interface that the format, matching and reports use for every kind of call."""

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
    #: Those of them that few calls have, and that are listed only where they hold something.
    rare_streams: tuple[str, ...] = ()
    #: The stream that the caller writes.
    input: str
    #: The marks that come from the real thing. The others are the caller's, and a replay waits for them.
    output_marks: tuple[str, ...] = ()
    #: Whether the real thing runs on this machine, so that text that looks like a local path is one.
    is_local = True
    #: Whether a recording can contain this machine's paths.
    has_paths = True
    #: Whether the code makes the call. If not, it is delivered to the code, and never reported as unused.
    is_requested = True
    request_type: type[RequestT]
    outcome_type: type[OutcomeT]

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        """The streams that the real thing writes."""
        return tuple(name for name in self.streams if name != self.input)

    @cached_property
    def no_outcome(self) -> OutcomeT:
        """The outcome of a call that has not ended yet."""
        return self.outcome_type()

    def owns(self, interaction: Interaction) -> TypeGuard[Interaction[RequestT, OutcomeT]]:
        """Whether an interaction is of this kind, and so has its request and outcome types."""
        return interaction.kind == self.name

    def among(self, interactions: Iterable[Interaction]) -> list[Interaction[RequestT, OutcomeT]]:
        """Pick out the interactions of this kind."""
        return [interaction for interaction in interactions if self.owns(interaction)]

    def streams_of(self, interaction: Interaction) -> list[str]:
        """Return the streams to list for an interaction."""
        return [name for name in self.streams if name not in self.rare_streams or interaction.stream(name)]

    def check(self, request: RequestT, outcome: OutcomeT) -> None:
        """Raise `Malformed` if a stored interaction has all its required keys and still cannot be played."""

    @abstractmethod
    def subject(self, request: RequestT) -> str:
        """Return what is called, such as a program's name or a host."""

    def aliases(self, request: RequestT) -> Sequence[str]:
        """Return every name by which `passthrough` can mean this call."""
        return (self.subject(request),)

    @abstractmethod
    def key(self, request: RequestT, ignore: Ignore) -> tuple[str, ...]:
        """Return the parts of a request that must match, subject first."""

    def key_without_secrets(self, recorded: RequestT, ignore: Ignore) -> tuple[str, ...] | None:
        """Return a second key for a recording, which a run that lacks its secrets would ask for."""
        return None

    def input_key(self, request: RequestT, data: bytes, ignore: Ignore) -> bytes:
        """Return the input in the form in which it must match."""
        return ignore.data(data)

    def related(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> bool:
        """Whether a recording's key is near enough to a call's for a miss to show the difference."""
        return recorded[0] == asked[0]

    def option_hint(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> str | None:
        """Return an option that a miss between these two keys should mention."""
        return None

    def details_hint(self, labels: Sequence[str]) -> str | None:
        """Return an option that a miss should mention if only the details with these labels differ."""
        return None

    def source(self, interaction: Interaction[RequestT, OutcomeT]) -> Source:
        """Return a new interaction's source, completed with what its response reveals."""
        return interaction.source

    def secrets(self, interaction: Interaction[RequestT, OutcomeT]) -> Iterator[tuple[str, SecretSpan]]:
        """Yield the secrets that are recognised by their position in a stream, each with its channel."""
        return iter(())

    def details(
        self, recorded: Interaction[RequestT, OutcomeT], request: RequestT, ignore: Ignore
    ) -> Iterable[Difference]:
        """Yield what the caller chose beside the key and the input, as (label, recorded, asked).

        The values must agree, but for the recording's secrets and temporary paths. None stands for an absent
        value. Leave out what the recording did not store, so that older cassettes still play.
        """
        return ()

    def credentials(self, recorded: RequestT, request: RequestT) -> Iterable[tuple[bytes, bytes]]:
        """Pair the placeholders that `details` does not compare with the call's values for them."""
        return ()

    def hints(self, request: RequestT, given: bytes) -> Iterable[str]:
        """Return what need not agree, but makes a recording that shares it the better one."""
        return ()

    def is_housekeeping(self, interaction: Interaction[RequestT, OutcomeT]) -> bool:
        """Whether a client makes this call by itself, so that it may come any number of times."""
        return False

    def mismatch(self, recorded: Interaction[RequestT, OutcomeT], request: RequestT) -> str | None:
        """Return why a recording cannot serve a call even though their keys match, if it cannot."""
        return None

    @abstractmethod
    def failed(self, interaction: Interaction[RequestT, OutcomeT]) -> bool:
        """Whether the call went wrong."""

    @abstractmethod
    def title(self, request: RequestT) -> str:
        """Describe the call on one line."""

    @abstractmethod
    def result(self, interaction: Interaction[RequestT, OutcomeT]) -> str:
        """Describe the outcome in a few words."""

    @abstractmethod
    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Yield the differences between two keys."""

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """Yield the differences between two inputs."""
        if recorded != asked:
            yield self.input, recorded, asked

    @abstractmethod
    def surprises(self, interaction: Interaction[RequestT, OutcomeT]) -> Iterator[str]:
        """Yield a warning for each thing in the output that could break a parser."""
