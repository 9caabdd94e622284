"""Read other tools' cassettes in place. Each format has one reader, and is detected by its structure."""

from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from .._base.quantities import size
from ..errors import Malformed
from ..model import Cassette, Interaction
from ..protocols.loose_json import LooseJson
from ..settings import Settings
from . import betamax, cassetter, data, dating, go_vcr, har, not_http, ruby_vcr, subprocess_vcr, vcrpy
from .exchange import Exchange
from .har_files import HarFiles

# Where one structure is a special case of another, it comes first.
_READERS = (betamax, ruby_vcr, har, subprocess_vcr, go_vcr, cassetter, vcrpy)
_READ_KEYS = ("body", "parsed_body", "content", "headers", "uri", "url")


def read(content: bytes, name: str, path: Path, settings: Settings) -> Cassette:
    """Read a file that is not one of ours. Raises `Malformed`, or `NoCassette` for other YAML and JSON."""
    files = HarFiles(path, settings.max_file, content)
    return from_data(data.parse(files.log, settings.max_file), name, path, settings, files)


def survey(content: bytes, name: str, path: Path, settings: Settings) -> tuple[Cassette, str]:
    """Read a file to report on it, even if it cannot be replayed. Also return what no interaction holds."""
    files = HarFiles(path, settings.max_file, content)
    parsed, comments = data.parse_with_comments(files.log, settings.max_file)
    document = LooseJson(parsed)
    if not _reader_of(document) and (protocol := not_http.protocol(document)):
        date, evidence = dating.of_messages(parsed)
        note = f"{protocol} messages"
        cassette = Cassette(name, path, (), date, (), "foreign", note=note, format=protocol.lower())
        return replace(cassette, date_source=evidence), data.as_text(parsed)
    cassette = from_data(parsed, name, path, settings, files)
    return cassette, f"{data.as_text(_without_bodies(parsed))}\n{comments}"


def _reader_of(document: LooseJson) -> ModuleType | None:
    if not document["interactions"] and not_http.protocol(document):
        return None
    return next((reader for reader in _READERS if reader.recognises(document)), None)


def _without_bodies(value: Any, parent: object = None) -> object:
    if isinstance(value, list):
        return [_without_bodies(item) for item in cast(list[Any], value)]
    if not isinstance(value, dict):
        return value
    read = _READ_KEYS if parent in ("request", "response") else ()
    return {
        key: _without_bodies(item, key)
        for key, item in cast(dict[Any, Any], value).items()
        if key not in read
    }


def from_data(
    parsed: object, name: str, path: Path, settings: Settings, files: HarFiles | None = None
) -> Cassette:
    """Build a cassette from another tool's parsed YAML or JSON."""
    document = LooseJson(parsed)
    if not (reader := _reader_of(document)):
        raise not_http.refusal(document)
    interactions: list[Interaction] = []
    total_size = 0
    try:
        files = files or HarFiles(path, settings.max_file)
        for entry in har.read(document, files) if reader is har else reader.read(document):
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
    dated, oldest, evidence = dating.dated(interactions)
    return Cassette(name, path, tuple(dated), oldest, (), "foreign", format=reader.NAME, date_source=evidence)
