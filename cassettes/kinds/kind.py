"""The pure half of a kind of call: what the codec, matching and reports need to know of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

from ..format.nodes import Reader
from ..model import Facts, Interaction, Source
from ..secrets import Found
from ..settings.ignore import Ignore

#: A place, what was recorded there, and what was asked for. None is a part that is absent.
Difference = tuple[str, str | None, str | None]


class Kind(ABC):
    """A kind of call, such as a process.

    Some request keys mean the same for every kind: `streamed` (the input arrived bit by bit), `temporary`
    (paths whose names are random) and `unmatched` (keys of a JSON input that any value matches). So does
    the outcome's `input_left` (not all input was taken).
    """

    name: str
    #: The channels that carry bytes. Events on any other are marks, such as a signal.
    streams: tuple[str, ...]
    #: The stream that the caller writes.
    input: str
    #: The marks that come from the real thing. The others are the caller's, and a replay waits for them.
    told: tuple[str, ...] = ()
    #: The real thing runs on this machine, so what looks like one of its paths is one.
    runs_here = True
    #: This machine's paths may be in it at all.
    has_paths = True
    #: The code asks for it. If not, it is brought to the code, and is never unused.
    is_asked_for = True
    request_fields: Mapping[str, Reader]
    outcome_fields: Mapping[str, Reader]

    @abstractmethod
    def check(self, request: Facts, outcome: Facts) -> None:
        """Raise `Malformed` unless a stored interaction can be played."""

    @abstractmethod
    def subject(self, request: Facts) -> str:
        """What is called: a program's name, or a host."""

    def aliases(self, request: Facts) -> Sequence[str]:
        """Every name by which `passthrough` can mean this call."""
        return (self.subject(request),)

    @abstractmethod
    def key(self, request: Facts, ignore: Ignore) -> tuple[str, ...]:
        """The parts of a request that must match, subject first."""

    def input_key(self, request: Facts, data: bytes, ignore: Ignore) -> bytes:
        """The input in the form in which it must match."""
        return ignore.data(data)

    def related(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> bool:
        """Whether a recording's key is near enough to a call's for a miss to show the difference."""
        return recorded[0] == asked[0]

    def loosening(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> str | None:
        """An option that a miss between these two keys should mention."""
        return None

    def source(self, interaction: Interaction) -> Source:
        """A new interaction's source, with what only its answer could tell."""
        return interaction.source

    def secrets(self, interaction: Interaction) -> Iterator[tuple[str, Found]]:
        """The secrets that only their place in a stream gives away, each with its channel."""
        return iter(())

    def obstacle(self, recorded: Interaction, request: Facts) -> str | None:
        """Why a recording cannot serve a call even though their keys match, if it cannot."""
        return None

    @abstractmethod
    def failed(self, interaction: Interaction) -> bool:
        """Whether the call went wrong."""

    @abstractmethod
    def title(self, request: Facts) -> str:
        """The call on one line."""

    @abstractmethod
    def result(self, interaction: Interaction) -> str:
        """The outcome in a few words."""

    @abstractmethod
    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Where two keys differ."""

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """Where two inputs differ."""
        if recorded != asked:
            yield self.input, recorded, asked

    @abstractmethod
    def surprises(self, interaction: Interaction) -> Iterator[str]:
        """What in the answer will surprise a parser."""
