"""Sort recordings into pools, whose members are equal but for their wildcards and details."""

from collections.abc import Container, Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...cassettes.kinds import Kind
from ...cassettes.model import Cassette, Interaction, Request
from ...cassettes.redaction.placeholders import SECRET
from ...cassettes.settings.ignore import Ignore
from .templates import Bindings, Template
from .wildcards import Wildcards
from .word_index import WordIndex


class Recording(NamedTuple):
    """An interaction, with its place on the tape."""

    order: int
    interaction: Interaction
    cassette: Cassette


@dataclass(eq=False, slots=True, kw_only=True)
class Pool:
    """Recordings that can stand in for each other, in recorded order."""

    recordings: list[Recording] = field(default_factory=list[Recording])
    #: The recordings by each thing that sets them apart. Made when a call first needs it.
    by_mark: "dict[Hashable, Pool] | None" = None
    #: How often it was asked for after it was used up.
    times_missed: int = 0
    #: Calls took from it in an order that may not be the recorded one.
    is_raced: bool = False
    _first_waiting: int = 0

    def waiting(self, played: Container[int]) -> Iterator[Recording]:
        """Yield the recordings that are left to play."""
        for at in range(self._first_waiting, len(self.recordings)):
            if self.recordings[at].order not in played:
                yield self.recordings[at]
            elif at == self._first_waiting:
                self._first_waiting += 1


@dataclass(eq=False, slots=True)
class Group(Pool):
    """Recordings with the very same input."""

    input: bytes
    template: Template | None
    #: The real program ended without reading all its input, so extra input still matches.
    open_ended: bool

    def match(self, key: bytes) -> Bindings | None:
        """Return the wildcard bindings if a whole input matches, else None."""
        if key == self.input or (self.open_ended and key.startswith(self.input)):
            return {}
        return self.template.match(key) if self.template else None

    def split(self, key: bytes) -> list[bytes] | None:
        """Return what a whole input has in the place of each wildcard, or None if it differs otherwise."""
        if self.open_ended and key != self.input and key.startswith(self.input):
            return []
        if self.template:
            return self.template.split(key)
        return [] if key == self.input else None


class Bucket:
    """The recordings whose requests are equal, but for their wildcards and their input."""

    def __init__(self, template: Template | None, ignore: Ignore) -> None:
        """`ignore` is the project's, and whatever more these recordings skip in their input."""
        self.template = template
        self.recordings: list[Recording] = []
        #: By their input, and by the checks of its secrets, since two captures may give those one name.
        self.groups: dict[tuple[bytes | str | None, ...], Group] = {}
        self._ignore = ignore
        #: The key of each recorded input. Most calls send the very same bytes, which then need no parsing.
        self._keys: dict[bytes, bytes] = {}
        self._pool_of: dict[Group, Pool] = {}
        #: A key of another length changes their words, so the index may not find them.
        self._framed: list[tuple[Group, Pool]] = []
        self._inexact: WordIndex[tuple[Group, Pool]] | None = None

    def sort(self, kind: Kind, wildcards: Wildcards, group_of: dict[int, Group]) -> None:
        """Group the recordings by their input, and note each one's group. This parses every input."""
        by_shape: dict[Hashable, Pool] = {}
        for recording in self.recordings:
            interaction = recording.interaction
            given = interaction.stream(kind.input)
            key = self._keys.get(given) or kind.input_key(interaction.request, given, self._ignore)
            self._keys[given] = key
            checks: list[str | None] = []
            if b"<" in key:
                names = {found[1].decode() for found in SECRET.finditer(key)}
                checks = [each.check for each in interaction.secrets if each.name in names]
            if not (group := self.groups.get((key, *checks))):
                template = wildcards.template(key, interaction)
                group = self.groups[key, *checks] = Group(key, template, interaction.outcome.input_left)
                if template or group.open_ended:
                    self._add_inexact(group, by_shape)
            group.recordings.append(recording)
            group_of[recording.order] = group
            if pool := self._pool_of.get(group):
                pool.recordings.append(recording)

    def _add_inexact(self, group: Group, by_shape: dict[Hashable, Pool]) -> None:
        self._inexact = self._inexact or WordIndex()
        fixed = group.template.fixed if group.template else [group.input]
        if group.open_ended or not group.template:
            self._inexact.add([*fixed, b""], (group, group))
            return
        shape = group.template.shape
        if shape not in by_shape:
            by_shape[shape] = Pool()
            self._inexact.add(fixed, (group, by_shape[shape]))
            if group.template.is_framed:
                self._framed.append((group, by_shape[shape]))
        self._pool_of[group] = by_shape[shape]

    def pools(self, kind: Kind, request: Request, given: bytes | None) -> list[tuple[Pool, list[bytes]]]:
        """Return the pools that fit an input, each with what stands in the place of its wildcards."""
        if given is None:
            return [(group, []) for group in self.groups.values()]
        key = self._keys.get(given) or kind.input_key(request, given, self._ignore)
        found: dict[Pool, list[bytes]] = {}
        if exact := self.groups.get((key,)):
            found[self._pool_of.get(exact, exact)] = exact.template.recorded if exact.template else []
        for group, pool in self._inexact.find(key) if self._inexact else ():
            if pool not in found and (values := group.split(key)) is not None:
                found[pool] = values
        if not found:
            found = {pool: values for group, pool in self._framed if (values := group.split(key))}
        return list(found.items())
