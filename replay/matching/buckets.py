"""File recordings by their request's key, and find the pools that fit a call.

A key leads to buckets, and the input to pools in them: by hash, or by a rare word where there are wildcards.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ...cassettes._base.text import to_bytes
from ...cassettes.kinds import Kind
from ...cassettes.model import Interaction, Request
from ...cassettes.settings.ignore import Ignore
from .pools import Bucket, Group, Pool, Recording
from .templates import Template
from .wildcards import Wildcards
from .word_index import WordIndex

_ID_IN_KEY = re.compile(rb'([0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})[^"]{,40}" ?:')


class Asked(NamedTuple):
    """A call, with what it has in the place of a pool's wildcards."""

    kind: Kind
    request: Request
    in_key: list[bytes]
    in_input: list[bytes]
    given: bytes = b""


class _InputRules(NamedTuple):
    """How a recording's input is compared, beyond the project's `ignore`."""

    unmatched: tuple[str, ...]
    keeps_order: bool


class Buckets:
    """The recordings of one tape. A bucket's inputs are parsed when a call first reaches it."""

    def __init__(self, ignore: Ignore, wildcards: Wildcards) -> None:
        self._ignore = ignore
        self._wildcards = wildcards
        #: The group of each recording whose bucket has been reached, by its `order`.
        self.group_of: dict[int, Group] = {}
        self._by_key: dict[Hashable, dict[Hashable, tuple[Bucket, Template | None]]] = {}
        self._by_shape: dict[Hashable, Bucket] = {}
        self._with_wildcards: dict[tuple[str, str], WordIndex[Bucket]] = defaultdict(WordIndex)
        self._key_templates: dict[int, Template] = {}

    def add(self, recording: Recording, kind: Kind) -> None:
        """File a recording."""
        interaction = recording.interaction
        if interaction.secrets:
            self._wildcards.secrets.add(interaction)
        key = kind.key(interaction.request, self._ignore)
        rules = _InputRules(interaction.request.unmatched, _has_made_keys(interaction, kind))
        buckets = self._by_key.setdefault((kind.name, key), {})
        if rules not in buckets:
            template = self._wildcards.template(_joined(key), interaction)
            buckets[rules] = self._bucket_for(kind, key, rules, template), template
        bucket, template = buckets[rules]
        bucket.recordings.append(recording)
        if template:
            self._key_templates[recording.order] = template
            if shorter := kind.key_without_secrets(interaction.request, self._ignore):
                self._by_key.setdefault((kind.name, shorter), {})[key, rules] = bucket, template

    def _bucket_for(
        self, kind: Kind, key: tuple[str, ...], rules: _InputRules, template: Template | None
    ) -> Bucket:
        # The subject itself may have a wildcard, as a server has its port.
        subject = "" if template and len(template.fixed[0]) < len(to_bytes(key[0])) else key[0]
        shape = kind.name, subject, rules, template.shape if template else key
        if not (bucket := self._by_shape.get(shape)):
            ignore = self._ignore.in_sent_order() if rules.keeps_order else self._ignore
            bucket = self._by_shape[shape] = Bucket(template, ignore.with_keys(rules.unmatched))
            if template:
                self._with_wildcards[kind.name, subject].add(template.fixed, bucket)
        return bucket

    def pools(self, kind: Kind, request: Request, given: bytes | None) -> Iterator[tuple[Pool, Asked]]:
        """Yield the pools that fit a call's key and its input, if that is known."""
        key = kind.key(request, self._ignore)
        exact = self._by_key.get((kind.name, key), {}).values()
        found = {bucket: template.to_pair_as_recorded if template else [] for bucket, template in exact}
        for subject in (key[0], "") if self._with_wildcards else ():
            if not (others := self._with_wildcards.get((kind.name, subject))):
                continue
            joined = _joined(key)
            for bucket in others.find(joined):
                if bucket.template and bucket not in found and (values := bucket.template.split(joined)):
                    found[bucket] = values
        for bucket, in_key in found.items():
            if not bucket.groups:
                bucket.sort(kind, self._wildcards, self.group_of)
            for pool, in_input in bucket.pools(kind, request, given):
                yield pool, Asked(kind, request, in_key, in_input, given or b"")

    def templates(self, recording: Recording) -> tuple[Template | None, Template | None]:
        """Return the templates of a recording's key and input. A text with no wildcards has none."""
        return self._key_templates.get(recording.order), self.group_of[recording.order].template

    def values_in_key(self, recording: Recording, kind: Kind, request: Request) -> list[bytes]:
        """Return what a request has in the place of the wildcards in a recording's key."""
        template = self._key_templates.get(recording.order)
        values = template.split(_joined(kind.key(request, self._ignore))) if template else None
        return values or []


def _has_made_keys(recording: Interaction, kind: Kind) -> bool:
    """Whether ids that its run made are keys in its input. Another run's would sort in another order."""
    made = recording.request.made
    if not made or not any(note.startswith("id ") for note in made):
        return False
    keys = _ID_IN_KEY.findall(recording.stream(kind.input))
    return not {f"id {key.decode()}" for key in keys}.isdisjoint(made)


def _joined(key: tuple[str, ...]) -> bytes:
    return to_bytes("\0".join(key))
