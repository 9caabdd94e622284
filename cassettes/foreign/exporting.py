"""Export a cassette to another tool's format, and report what that format cannot hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from .._base.quantities import count
from ..model import UNDATED, Cassette, Interaction
from . import asciicast, har, vcrpy

#: Each module has `HOLDS`, the kind of call that its format can store, and a `write` function.
FORMATS = {module.NAME: module for module in (vcrpy, har, asciicast)}
PLURALS = {"http": "HTTP", "process": "processes"}


def export(cassette: Cassette, form: str) -> tuple[str, list[str]]:
    """Return the file's text, and a sentence for each thing that it leaves out."""
    of_kind = [call for call in cassette.interactions if call.kind == FORMATS[form].HOLDS]
    kept: list[Any] = [call for call in of_kind if call.argv or (call.status and not call.outcome.error)]
    return FORMATS[form].write(kept), list(_losses(cassette, kept, form))


def _losses(cassette: Cassette, kept: Sequence[Interaction], form: str) -> Iterator[str]:
    holds = FORMATS[form].HOLDS
    others = Counter(call.kind for call in cassette.interactions if call.kind != holds)
    for kind, number in others.items():
        yield f"{form} holds only {PLURALS[holds]}, so it cannot hold {count(number, f'{kind} call')}"
    if failures := len(cassette.interactions) - others.total() - len(kept):
        yield f"{form} cannot hold network failures, so it leaves out {count(failures, 'request')}"
    if any(sum(event.channel == "body" for event in call.events) > 1 for call in kept):
        yield f"{form} cannot hold a stream's chunks and their times"
    if holds == "http" and any(name.startswith("secret:") for call in kept for name in call.redacted):
        yield "secrets stay placeholders, which other tools take literally when they match"
    if form == "har" and any(call.captured_at == UNDATED for call in kept):
        yield "har needs a date for each request, so an undated one says 1970-01-01"
    if cassette.date_source == "git":
        yield f"{form} cannot say that the date is only that of a commit"
    if cassette.seal:
        yield f"{form} cannot hold the seal, the sources or the recipe"
