"""Changes to a sealed cassette that keep its date, and leave a note of themselves in it."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from . import clock, codec, files, nodes, reading, writing, yaml_writer
from .errors import FieldtapeError
from .leftovers import sweep
from .model import Cassette
from .quantities import count, stamp
from .redaction import Redactor
from .seal import seal_of
from .settings import Settings
from .text import as_utf8
from .yaml_reader import Bare, Node

_LAST = ("recipe", "amendments", "seal", "signatures", "interactions", "complete")


def redact(path: Path, settings: Settings) -> list[str]:
    """Take out the secrets that the rules, the settings and the environment know now. Says what it did."""

    def change(_: Cassette, document: codec.Document) -> list[str]:
        return [f"redacted {name}" for name in sweep(document, settings)]

    return _amend(path, settings, change)


def amend(
    path: Path,
    settings: Settings,
    *,
    drop: Sequence[int] = (),
    note: str | None = None,
    max_age: str | None = None,
    do_not_repeat: bool | None = None,
) -> list[str]:
    """Drop interactions, or change a note or a mark. An empty text removes one. Says what it did."""

    def change(cassette: Cassette, document: codec.Document) -> list[str]:
        done = _drop(cassette, document, set(drop)) if drop else []
        redactor = Redactor(settings)
        redactor.learn_environment(os.environ)
        mark = None if do_not_repeat is None else Bare("true") if do_not_repeat else ""
        for key, value in {
            "note": note and redactor.text(note),
            "max_age": max_age,
            "do_not_repeat": mark,
        }.items():
            if value is not None and value != document.get(key, ""):
                done.append(f"set {key}" if value else f"removed {key}")
                document[key] = value if isinstance(value, Bare) else nodes.node(value)
                if not value:
                    del document[key]
        return done

    return _amend(path, settings, change)


def add_signature(path: Path, settings: Settings, sign: Callable[[str], str]) -> None:
    """Store `sign(seal)`. A signature lies outside the seal, so nothing else changes."""
    with files.locked(_existing(path, settings), shown := settings.relative(path)):
        cassette, document = reading.read_with_document(path, settings)
        reading.trusted(cassette, settings)
        if (signature := sign(seal_of(document))) in cassette.signatures:
            return
        document["signatures"] = [*cassette.signatures, signature]
        if cassette.trust == "sealed":
            files.replace(path, writing.serialise(_in_order(document), shown, settings))
        elif cassette.signatures:
            raise FieldtapeError(
                f"{shown} is typed and already has `signatures`. Delete that key, and sign again."
            )
        else:  # a typed file keeps its comments and its layout
            addition = "".join(yaml_writer.dump({"signatures": [signature]})).encode()
            files.replace(path, as_utf8(path.read_bytes()).rstrip(b"\r\n") + b"\n" + addition)


def _amend(
    path: Path, settings: Settings, change: Callable[[Cassette, codec.Document], list[str]]
) -> list[str]:
    with files.locked(_existing(path, settings), shown := settings.relative(path)):
        cassette, document = reading.read_with_document(path, settings)
        reading.sealed(cassette, settings)
        if done := change(cassette, document):
            entry: Node = {"at": stamp(clock.now()), "did": [*done]}
            document["amendments"] = [*nodes.read_list(document.get("amendments", [])), entry]
            if document.pop("signatures", None):
                done = [*done, "removed its signatures, which were for the old content"]
            document["seal"] = seal_of(document)
            files.replace(path, writing.serialise(_in_order(document), shown, settings))
    return done


def _existing(path: Path, settings: Settings) -> Path:
    if not path.exists():
        raise reading.missing(path, settings)
    return path


def _in_order(document: codec.Document) -> codec.Document:
    return dict(sorted(document.items(), key=lambda pair: _LAST.index(pair[0]) if pair[0] in _LAST else -1))


def _drop(cassette: Cassette, document: codec.Document, numbers: set[int]) -> list[str]:
    total = len(cassette.interactions)
    for number in numbers - set(range(total)):
        raise FieldtapeError(
            f"There is no interaction {number} in {cassette.name}: it has {count(total, 'interaction')}, "
            "counted from 0. `fieldtape show` numbers them."
        )
    if len(numbers) == total:
        raise FieldtapeError(
            f"That would drop every interaction of {cassette.name}. Delete the file instead."
        )
    kept = [number for number in range(total) if number not in numbers]
    entries, steps = nodes.read_list(document["interactions"]), nodes.read_list(document.get("recipe", []))
    document["interactions"] = [entries[number] for number in kept]
    if len(steps) == total and all("capture" in step for step in cassette.recipe):
        document["recipe"] = [steps[number] for number in kept]
    labels = {str(nodes.read_mapping(entries[number]).get("source")) for number in kept}
    document["sources"] = {
        label: each for label, each in nodes.read_mapping(document["sources"]).items() if label in labels
    }
    document["captured_at"] = stamp(min(cassette.interactions[number].captured_at for number in kept))
    # Not by its request, which may be the very thing that had to go.
    return [
        f"dropped interaction {number} ({cassette.interactions[number].source.label})"
        for number in sorted(numbers)
    ]
