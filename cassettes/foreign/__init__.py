"""Read other tools' cassettes in place. Each format has one reader, and is detected by its structure."""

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
    """Build a cassette from another tool's parsed YAML or JSON."""
    document = LooseJson(parsed)
    reader = next((reader for reader in _READERS if reader.recognises(document)), None)
    if reader is None:
        raise _unknown_format(document)
    interactions: list[Interaction] = []
    total_size = 0
    try:
        for entry in reader.read(document):
            interaction = entry.interaction(settings.max_stream) if isinstance(entry, Exchange) else entry
            total_size += sum(len(event.data) for event in interaction.events)
            if total_size > settings.max_file:
                limit = size(settings.max_file)
                raise Malformed(f"takes its bodies past {limit}", "Raise max_file in the settings.")
            interactions.append(interaction)
    except (ValueError, TypeError, RecursionError) as error:
        cause = error if isinstance(error, Malformed) else Malformed("has a body that cannot be decoded")
        message = f"it is {reader.NAME}'s, but interaction {len(interactions)} {cause}"
        raise Malformed(message, cause.fix, must_keep=True) from None
    unsupported = [key for key in ("grpc_interactions", "ws_interactions") if document[key]]
    if unsupported and not interactions:
        raise _not_http(unsupported[0])
    dated, oldest, evidence = dating.dated(interactions)
    return Cassette(name, path, tuple(dated), oldest, (), "foreign", format=reader.NAME, date_source=evidence)


def _unknown_format(document: LooseJson) -> Malformed:
    first: object = document["interactions"].first.value
    if not isinstance(first, dict) or not (document["version"] or "request" in first) or document["consumer"]:
        cause = "it is not a cassette of fieldtape's, or of any tool that it knows"
        return NoCassette(cause, "Name a cassette.", must_keep=True)
    return _not_http(", ".join(str(key)[:30] for key in list(cast(dict[Any, Any], first))[:6]))


def _not_http(keys: str) -> Malformed:
    return Malformed(
        f"it looks like a vcrpy cassette, but its entries are no HTTP exchanges (they have {keys})",
        "It may be cut short, or a gRPC or WebSocket recording, which fieldtape cannot read. "
        "To pass over it, name it in the `exclude` setting.",
        must_keep=True,
    )
