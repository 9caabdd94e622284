"""What vcrpy recorded, as a dated and sealed cassette.

vcrpy's version of each exchange is what is stored, since the suite's filters have been over it. A tape of
ours has watched the real traffic meanwhile, and only what it saw for itself counts as captured.
"""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....capture.git_dates import GitDates
from ....capture.recorder import Recorder
from ....cassettes import foreign
from ....cassettes._base import clock
from ....cassettes.errors import Unreadable
from ....cassettes.foreign.exchange import data_of
from ....cassettes.kinds import HTTP, Kind
from ....cassettes.model import UNDATED, HttpInteraction, Interaction, Metadata, Request, Step
from ....cassettes.protocols.loose_json import LooseJson
from ....cassettes.settings import Settings
from ....cassettes.store import amending, reading, writing
from .matchers import body_of
from .rewriting import REWRITTEN
from .store import ORIGIN, Store, as_ours, in_use


class Witness(Recorder):
    """A recorder that sees only HTTP, and stores nothing by itself."""

    verbatim = True

    def is_passthrough(self, kind: Kind, request: Request) -> bool:
        """vcrpy leaves processes alone."""
        return kind.name != "http"


def save(
    store: Store, witness: Witness, test: str, settings: Settings, hold: str | None
) -> writing.Saved | None:
    """Store the test's own cassette, if vcrpy has changed it."""
    if store.to_save is None or store.own is None:
        return None
    current = in_use(store.own)
    pairs = [pair for pair in store.to_save if not hasattr(pair[0], ORIGIN)]
    kept = [pair for pair in store.to_save if getattr(pair[0], ORIGIN, [None])[0] == current]
    new = _converted(pairs, current, settings)
    seen = witness.interactions()
    interactions = [_witnessed(each, seen) for each in new]
    is_rewritten = None in interactions or any(hasattr(request, REWRITTEN) for request, _ in pairs)
    metadata = Metadata(origin="rewritten" if is_rewritten else None)
    interactions = [
        real or replace(each, captured_at=clock.now()) for real, each in zip(interactions, new, strict=True)
    ]
    onto = None
    if kept and current in store.ours:
        cassette, onto = reading.read_with_document(current, settings)
        reading.sealed(cassette, settings)
        amending.keep_only([getattr(request, ORIGIN)[1] for request, _ in kept], cassette, onto)
    elif kept:
        older, metadata = _imported(_converted(kept, current, settings), current, settings)
        interactions[:0] = older
    path = as_ours(current)
    step = Step(pytest=test, vcr=True)
    saved = writing.save(
        path, interactions, step, witness.redactor, settings, metadata=metadata, hold=hold, onto=onto
    )
    if not saved.pending and path != current:
        os.remove(current)  # as vcrpy would have written over it
    return saved


def _converted(pairs: list[tuple[Any, Any]], path: Path, settings: Settings) -> list[Interaction]:
    entries = [
        {
            "request": {
                "method": request.method,
                "uri": request.uri,
                "headers": dict(request.headers),
                "body": body_of(request),
            },
            "response": {**response, "headers": dict(response["headers"])},
        }
        for request, response in pairs
    ]
    read = foreign.from_data({"version": 1, "interactions": entries}, "", path, settings).interactions
    return [
        _noting_its_form(each, response) for each, (_, response) in zip(HTTP.among(read), pairs, strict=True)
    ]


def _noting_its_form(interaction: HttpInteraction, response: Any) -> Interaction:
    if not interaction.outcome.decoded:
        return interaction
    was_compressed = data_of(LooseJson(response)["body"]["string"]) not in (interaction.body, b"")
    form = "compressed" if was_compressed else "plain"
    return replace(interaction, outcome=replace(interaction.outcome, vcrpy_body=form))


def _witnessed(stored: Interaction, seen: list[Interaction]) -> Interaction | None:
    """A stored exchange with its real date and source, if the very same answer really came."""
    for real in seen:
        is_skipped_hop = not stored.body and 300 <= (stored.status or 0) < 400  # as vcrpy stores aiohttp's
        if (real.method, real.status) == (stored.method, stored.status) and (
            real.body == stored.body or is_skipped_hop
        ):
            seen.remove(real)
            events = [event for event in stored.events if event.channel == "sent"]
            events += (event for event in real.events if event.channel in ("head", "body"))
            source = replace(real.source, name=stored.source.name, server=stored.source.server)
            return replace(
                stored, events=tuple(events), captured_at=real.captured_at, source=source, site=real.site
            )
    return None


def _imported(old: list[Interaction], path: Path, settings: Settings) -> tuple[list[Interaction], Metadata]:
    """What stays of a vcrpy cassette is no capture, and keeps the date that the file had."""
    date, source = None, None
    with suppress(Unreadable):
        cassette = GitDates(settings.root).dated(reading.read(path, settings))
        date, source = cassette.captured_at, cassette.date_source
    metadata = Metadata(origin="imported", imported_from="vcrpy", date_source=source)
    return [replace(each, captured_at=date or UNDATED) for each in old], metadata
