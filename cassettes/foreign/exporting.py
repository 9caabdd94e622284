"""Our cassettes in other tools' formats, and what those cannot hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from .._base.quantities import count
from ..model import UNDATED, Cassette, Interaction
from . import asciicast, har, vcrpy

#: Each names the kind of call that it `HOLDS`, and can `write` those.
FORMATS = {each.NAME: each for each in (vcrpy, har, asciicast)}
PLURALS = {"http": "HTTP", "process": "processes"}


def export(cassette: Cassette, form: str) -> tuple[str, list[str]]:
    """The file's text, and a sentence for each thing that it leaves out."""
    of_kind = [each for each in cassette.interactions if each.kind == FORMATS[form].HOLDS]
    kept: list[Any] = [each for each in of_kind if each.argv or (each.status and not each.outcome.error)]
    return FORMATS[form].write(kept), list(_losses(cassette, kept, form))


def _losses(cassette: Cassette, kept: Sequence[Interaction], form: str) -> Iterator[str]:
    holds = FORMATS[form].HOLDS
    others = Counter(each.kind for each in cassette.interactions if each.kind != holds)
    for kind, number in others.items():
        yield f"{form} holds only {PLURALS[holds]}, so it cannot hold {count(number, f'{kind} call')}"
    if failures := len(cassette.interactions) - others.total() - len(kept):
        yield f"{form} cannot hold network failures, so it leaves out {count(failures, 'request')}"
    if any(sum(event.channel == "body" for event in each.events) > 1 for each in kept):
        yield f"{form} cannot hold a stream's chunks and their times"
    if holds == "http" and any(
        placeholder.startswith("secret:") for each in kept for placeholder in each.redacted
    ):
        yield "secrets stay placeholders, which other tools take literally when they match"
    if form == "har" and any(each.captured_at == UNDATED for each in kept):
        yield "har needs a date for each request, so an undated one says 1970-01-01"
    if cassette.date_source == "git":
        yield f"{form} cannot say that the date is only that of a commit"
    if cassette.seal:
        yield f"{form} cannot hold the seal, the sources or the recipe"
