"""Save what vcrpy recorded as a dated and sealed cassette.

vcrpy's version of each exchange is stored, since it has been through the suite's filters. A `TrafficObserver`
records the real traffic meanwhile, and only an exchange that it also saw counts as captured.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ....capture.git_dates import GitDates
from ....capture.recording.recorder import Recorder
from ....cassettes import foreign
from ....cassettes._base import clock
from ....cassettes.errors import Unreadable
from ....cassettes.foreign.exchange import body_bytes
from ....cassettes.kinds import HTTP, Kind
from ....cassettes.model import UNDATED, HttpInteraction, Interaction, Metadata, Request, Step
from ....cassettes.protocols.loose_json import LooseJson
from ....cassettes.settings import Settings
from ....cassettes.store import reading, writing
from ....cassettes.store.editing import amending
from .matchers import body_of
from .persister import ORIGIN, Persister, existing_path, yaml_path
from .rewriting import REWRITTEN


class TrafficObserver(Recorder):
    """A recorder that sees only HTTP, and stores nothing by itself."""

    verbatim = True
    shares_threads = True  # vcrpy has no rule for threads that outlive a test.

    def is_passthrough(self, kind: Kind, request: Request) -> bool:
        """Let everything but HTTP through, as vcrpy does."""
        return kind.name != "http"

    def copier(self) -> Callable[[], Recorder]:
        """Return a function that makes an observer for a worker process."""
        return partial(TrafficObserver, None, self.settings, {}, Step())


def save(
    persister: Persister, observer: TrafficObserver, test: str, settings: Settings, hold: str | None
) -> writing.Saved | None:
    """Store the test's own cassette, if vcrpy has changed it."""
    if persister.to_save is None:
        return None
    current = existing_path(persister.main_path)
    pairs = [pair for pair in persister.to_save if not hasattr(pair[0], ORIGIN)]
    kept = [pair for pair in persister.to_save if getattr(pair[0], ORIGIN, [None])[0] == current]
    new = _to_interactions(pairs, current, settings)
    seen = observer.interactions()
    interactions = [_with_provenance(stored, seen) for stored in new]
    is_rewritten = None in interactions or any(hasattr(request, REWRITTEN) for request, _ in pairs)
    metadata = Metadata(origin="rewritten" if is_rewritten else None)
    candidates = zip(interactions, new, strict=True)
    interactions = [real or replace(stored, captured_at=clock.now()) for real, stored in candidates]
    onto = None
    if kept and current in persister.fieldtape_cassettes:
        cassette, onto = reading.read_with_document(current, settings)
        reading.sealed(cassette, settings)
        amending.keep_only([getattr(request, ORIGIN)[1] for request, _ in kept], cassette, onto)
    elif kept:
        older, metadata = _imported(_to_interactions(kept, current, settings), current, settings)
        interactions[:0] = older
    path = yaml_path(current)
    step = Step(pytest=test, vcr=True)
    saved = writing.save(
        path, interactions, step, observer.redactor, settings, metadata=metadata, hold=hold, onto=onto
    )
    if not saved.pending and path != current:
        os.remove(current)  # as vcrpy would have written over it
    return saved


def _to_interactions(pairs: list[tuple[Any, Any]], path: Path, settings: Settings) -> list[Interaction]:
    entries: list[dict[str, Any]] = []
    for request, response in pairs:
        fields = {"method": request.method, "uri": request.uri, "headers": dict(request.headers)}
        fields["body"] = body_of(request)
        entries.append({"request": fields, "response": {**response, "headers": dict(response["headers"])}})
    read = foreign.from_data({"version": 1, "interactions": entries}, "", path, settings).interactions
    responses = [response for _, response in pairs]
    return [_with_body_form(*pair) for pair in zip(HTTP.among(read), responses, strict=True)]


def _with_body_form(interaction: HttpInteraction, response: Any) -> Interaction:
    if not interaction.outcome.decoded:
        return interaction
    was_compressed = body_bytes(LooseJson(response)["body"]["string"]) not in (interaction.body, b"")
    form = "compressed" if was_compressed else "plain"
    return replace(interaction, outcome=replace(interaction.outcome, vcrpy_body=form))


def _with_provenance(stored: Interaction, seen: list[Interaction]) -> Interaction | None:
    """Add the real date and source to a stored exchange. Return None if no such response really came."""
    for real in seen:
        is_bare_redirect = not stored.body and 300 <= (stored.status or 0) < 400  # vcrpy drops aiohttp's body
        same_head = (real.method, real.status) == (stored.method, stored.status)
        if same_head and (real.body == stored.body or is_bare_redirect):
            seen.remove(real)
            events = [event for event in stored.events if event.channel == "sent"]
            events += (event for event in real.events if event.channel in ("head", "body"))
            source = replace(real.source, name=stored.source.name, server=stored.source.server)
            return replace(
                stored, events=tuple(events), captured_at=real.captured_at, source=source, site=real.site
            )
    return None


def _imported(old: list[Interaction], path: Path, settings: Settings) -> tuple[list[Interaction], Metadata]:
    """Mark what is kept of a vcrpy cassette as imported, with the date that the file had."""
    date, source = None, None
    with suppress(Unreadable):
        cassette = GitDates(settings.root).dated(reading.read(path, settings))
        date, source = cassette.captured_at, cassette.date_source
    metadata = Metadata(origin="imported", imported_from="vcrpy", date_source=source)
    return [replace(each, captured_at=date or UNDATED) for each in old], metadata
