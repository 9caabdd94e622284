"""Work out when another tool's recording was made, from the best evidence in it."""

import datetime as dt
from collections.abc import Callable, Sequence
from typing import Any, cast

from ..model import UNDATED, Interaction
from ..protocols import framing
from ..protocols.loose_json import LooseJson
from .exchange import parse_date, start_of

# Unix times from 2001 to 2128. Any other number is probably not a time in seconds.
_MIN_TIMESTAMP, _MAX_TIMESTAMP = 10**9, 5 * 10**9
_TIMES = ("recorded_at", "created", "created_at", "createTime", "timestamp")


def _date_header(interaction: Interaction) -> dt.datetime | None:
    return next(filter(None, map(parse_date, interaction.headers.get_all("date"))), None)


def _model_response_date(interaction: Interaction) -> dt.datetime | None:
    """Return the date in a model's response. In any other body, `created` is the date of some record."""
    start, source = start_of(interaction.body), interaction.source
    names_a_model = source.server and source.name != source.server
    if b'"create' not in start or not (names_a_model or interaction.model):
        return None
    for event in map(LooseJson, framing.messages(start)[:5]):
        for holder in (event, event["response"]):
            for key in ("created", "created_at", "createTime"):
                if date := _date(holder[key].value):
                    return date
    return None


def _date(value: object) -> dt.datetime | None:
    if isinstance(value, int | float) and _MIN_TIMESTAMP <= value < _MAX_TIMESTAMP:
        return dt.datetime.fromtimestamp(int(value), dt.UTC)
    return parse_date(value) if isinstance(value, str) else None


def of_messages(parsed: object) -> tuple[dt.datetime | None, str | None]:
    """Date a recording of unknown layout. The newest time counts, since a message may tell of old records."""
    found: dict[str, list[dt.datetime]] = {"recorded_at": [], "messages": []}
    waiting: list[Any] = [parsed]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += cast(list[Any], value)
        elif isinstance(value, dict):
            for key, item in cast(dict[Any, Any], value).items():
                if key in _TIMES and (date := _date(item)) and date > UNDATED:
                    found[key if key == "recorded_at" else "messages"].append(date)
                waiting.append(item)
    if found["recorded_at"]:
        return min(found["recorded_at"]), "recorded_at"
    return (max(found["messages"]), "messages") if found["messages"] else (None, None)


#: The sources of a date, best first, under the names that reports use.
_EVIDENCE: dict[str, Callable[[Interaction], dt.datetime | None]] = {
    "recorded_at": lambda interaction: interaction.captured_at,
    "date_header": _date_header,
    "body": _model_response_date,
}


def _best_evidence(interaction: Interaction) -> tuple[dt.datetime, str] | None:
    dates = ((read(interaction), source) for source, read in _EVIDENCE.items())
    # The epoch is what a clock that was never set says.
    return next(((date, source) for date, source in dates if date and date > UNDATED), None)


def dated(interactions: Sequence[Interaction]) -> tuple[list[Interaction], dt.datetime | None, str | None]:
    """Return the interactions with their dates, the oldest date, and where that one came from."""
    evidence = [*map(_best_evidence, interactions)]
    oldest, source = min(filter(None, evidence), default=(None, None))
    dates = (found[0] if found else oldest or UNDATED for found in evidence)
    calls = [call.with_origin(date, call.source) for call, date in zip(interactions, dates, strict=True)]
    return calls, oldest, source
