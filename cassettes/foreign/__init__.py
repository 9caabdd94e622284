"""Other tools' cassettes, read in place. Each format has one reader, and is told by its structure."""

from pathlib import Path
from typing import Any, cast

from .._base.quantities import size
from ..errors import Malformed, NoCassette
from ..model import Cassette, Interaction
from ..protocols.loose_json import LooseJson
from ..settings import Settings
from . import betamax, cassetter, data, dating, go_vcr, har, ruby_vcr, subprocess_vcr, vcrpy
from .exchange import Exchange

# Where one structure is a special case of another, it comes first.
_READERS = (betamax, ruby_vcr, har, subprocess_vcr, go_vcr, cassetter, vcrpy)


def read(content: bytes, name: str, path: Path, settings: Settings) -> Cassette:
    """Read a file that is not one of ours. Raises `Malformed`, or `NoCassette` for other YAML and JSON."""
    return from_data(data.parse(content, settings.max_file), name, path, settings)


def from_data(parsed: object, name: str, path: Path, settings: Settings) -> Cassette:
    """The cassette that some parsed data is."""
    document = LooseJson(parsed)
    reader = next((reader for reader in _READERS if reader.recognises(document)), None)
    if reader is None:
        raise _refusal(document)
    interactions: list[Interaction] = []
    unpacked = 0
    try:
        for each in reader.read(document):
            interaction = each.interaction(settings.max_stream) if isinstance(each, Exchange) else each
            if (
                unpacked := unpacked + sum(len(event.data) for event in interaction.events)
            ) > settings.max_file:
                raise Malformed(
                    f"takes its bodies past {size(settings.max_file)}", "Raise max_file in the settings."
                )
            interactions.append(interaction)
    except (ValueError, TypeError, RecursionError) as error:
        cause, fix = (
            (error, error.fix) if isinstance(error, Malformed) else ("has a body that cannot be decoded", "")
        )
        raise Malformed(
            f"it is {reader.NAME}'s, but interaction {len(interactions)} {cause}", fix, precious=True
        ) from None
    if not interactions and (
        other := next((key for key in ("grpc", "ws") if document[f"{key}_interactions"]), None)
    ):
        raise _look_alike(f"{other}_interactions")
    interactions, date, date_source = dating.dated(interactions)
    return Cassette(
        name, path, tuple(interactions), date, (), "foreign", format=reader.NAME, date_source=date_source
    )


def _refusal(document: LooseJson) -> Malformed:
    first: object = next(iter(document["interactions"]), LooseJson(None)).value
    if not isinstance(first, dict) or not (document["version"] or "request" in first) or document["consumer"]:
        return NoCassette(
            "it is not a cassette of fieldtape's, or of any tool that it knows",
            "Name a cassette.",
            precious=True,
        )
    return _look_alike(", ".join(str(key)[:30] for key in list(cast(dict[Any, Any], first))[:6]))


def _look_alike(keys: str) -> Malformed:
    return Malformed(
        f"it looks like a vcrpy cassette, but its entries are no HTTP exchanges (they have {keys})",
        "It may be cut short, or a gRPC or WebSocket recording, which fieldtape cannot read. "
        "To pass over it, name it in the `exclude` setting.",
        precious=True,
    )
