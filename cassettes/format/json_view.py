"""Render a cassette as the JSON that `fieldtape show --json` prints."""

import base64
import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from .._base.quantities import stamp
from ..kinds import KINDS, mcp
from ..model import UNDATED, Cassette, Interaction
from ..settings import Settings
from . import records

_HIDDEN = ("watched", "written", "ended_ms", "tape_ms")


def to_json(cassette: Cassette, status: str, interactions: Iterable[Interaction], settings: Settings) -> str:
    """Return the cassette's metadata and the given interactions as JSON."""
    data = {
        "name": cassette.name,
        "path": settings.relative(cassette.path),
        "status": status,
        "replaces": cassette.replaces,
        "captured_at": cassette.captured_at and stamp(cassette.captured_at),
        "date_source": cassette.date_source,
        "format": cassette.format,
        "note": cassette.note,
        "max_age": cassette.max_age,
        "do_not_repeat": cassette.do_not_repeat,
        "takes": cassette.takes,
        "faults": cassette.faults,
        "recipe": [*map(records.to_data, cassette.recipe)],
        "interactions": [_interaction_data(interaction) for interaction in interactions],
    }
    return json.dumps(data, indent=2, default=_text_or_base64)


def _interaction_data(call: Interaction) -> dict[str, Any]:
    data: dict[str, Any] = {
        "kind": call.kind,
        "take": call.take,
        "captured_at": None if call.captured_at == UNDATED else stamp(call.captured_at),
        "source": vars(call.source),
        "site": call.site,
        "redacted": call.redacted,
        "request": records.to_data(call.request),
        "outcome": {key: value for key, value in records.to_data(call.outcome).items() if key not in _HIDDEN},
        **{stream: call.stream(stream) for stream in KINDS[call.kind].streams_of(call)},
    }
    if call.model:
        data["model"] = asdict(call.model)
    if call.terminal:
        data["screen"] = call.screen
    if tools := mcp.tools_called(call):
        data["tools"] = [asdict(tool) for tool in tools]
    if call.watched:
        data["files"] = [
            {**file._asdict(), "rows": [row._asdict() for row in file.rows]} for file in call.files
        ]
    return data


def _text_or_base64(data: bytes) -> str | dict[str, str]:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}
