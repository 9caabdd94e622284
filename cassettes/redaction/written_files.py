"""Prepare what commands wrote in scratch folders for storing: no secret, and no content twice."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .._base.text import is_utf8, to_bytes
from ..kinds.named_files import is_a_bare_secret
from ..model import Interaction, Outcome, ProcessOutcome, StoredChange
from ..model.records import OutcomeT, RequestT
from ..secrets import KnownSecrets
from ..secrets.heuristics import is_plain

_SHORTEST_REPEAT = 100  # Shorter content takes no more room than a reference to it.


def _changes(outcome: Outcome) -> Iterator[StoredChange]:
    if isinstance(outcome, ProcessOutcome):
        yield from (change for folder in outcome.written for change in folder.changes)


def learn_bare_secrets(outcome: Outcome, known: KnownSecrets) -> None:
    """Learn the content of each file that only its name shows to be a credential, such as `token`."""
    for change in _changes(outcome):
        value = to_bytes(change.content or "").strip()
        is_word = not change.type and len(value.split()) == 1 and is_utf8(value) and not is_plain(value)
        if is_word and ".git/" not in change.path and is_a_bare_secret(change.path, value, ()):
            known.learn("file", value)


def without_repeats(
    redacted: Sequence[Interaction[RequestT, OutcomeT]],
) -> list[Interaction[RequestT, OutcomeT]]:
    """Store repeated content once in each take. The digest is of redacted content, so it tells no secret."""
    counts = Counter((call.take, change.content) for call in redacted for change in _changes(call.outcome))
    digests: dict[tuple[int, str], str] = {}

    def shorten(take: int, change: StoredChange) -> StoredChange:
        content = change.content or ""
        # Stand-ins for secrets are filled in for each interaction by itself.
        if len(content) < _SHORTEST_REPEAT or counts[take, content] < 2 or "<secret:" in content:
            return change
        if digest := digests.get((take, content)):
            return replace(change, content=None, same_as=digest)
        digest = digests[take, content] = f"file:{hashlib.sha256(to_bytes(content)).hexdigest()[:16]}"
        return replace(change, digest=digest)

    def shorten_call(call: Interaction[RequestT, OutcomeT]) -> Interaction[RequestT, OutcomeT]:
        if not isinstance(outcome := call.outcome, ProcessOutcome) or not outcome.written:
            return call
        written = tuple(
            replace(folder, changes=tuple(shorten(call.take, each) for each in folder.changes))
            for folder in outcome.written
        )
        return replace(call, outcome=replace(outcome, written=written))

    return list(map(shorten_call, redacted))
