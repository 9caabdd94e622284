"""Changes to a sealed cassette that keep its date, and leave a note of themselves in it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from .._base import clock, files
from .._base.quantities import count, stamp
from .._base.text import as_utf8
from ..errors import FieldtapeError
from ..format import decoding, encoding, nodes
from ..format.seal import seal_of
from ..format.yaml_reader import Bare, Node
from ..model import UNDATED, Cassette, Step
from ..redaction.redactor import Redactor
from ..settings import Settings
from . import reading, writing
from .find_stored_secrets import comments_in
from .redact_stored import StoredRedactor


def redact(path: Path, settings: Settings) -> list[str]:
    """Take out the secrets that the rules, the settings and the environment know now. Says what it did."""

    sweeper = StoredRedactor(settings)

    def change(_: Cassette, document: decoding.Document, comments: list[str]) -> list[str]:
        sweeper.sweep(document)
        comments[:] = map(sweeper.text, comments)
        return [f"redacted {name}" for name in sorted(sweeper.removed)]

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

    def change(cassette: Cassette, document: decoding.Document, _: list[str]) -> list[str]:
        done = _drop(cassette, document, set(drop)) if drop else []
        redactor = Redactor(settings)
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
    with files.locked(_existing(path, settings), settings.relative(path)):
        cassette, document = reading.read_with_document(path, settings)
        (reading.trusted if cassette.claim else reading.sealed)(cassette, settings)
        if (signature := sign(cassette.digest)) not in cassette.signatures:
            document["signatures"] = [*cassette.signatures, signature]
            _rewrite(path, document, _comments(path), settings)


def _amend(
    path: Path, settings: Settings, change: Callable[[Cassette, decoding.Document, list[str]], list[str]]
) -> list[str]:
    with files.locked(_existing(path, settings), settings.relative(path)):
        cassette, document = reading.read_with_document(path, settings)
        reading.sealed(cassette, settings)
        comments = _comments(path)
        if done := change(cassette, document, comments):
            entry: Node = {"at": stamp(clock.now()), "did": [*done]}
            document["amendments"] = [*nodes.read_list(document.get("amendments", [])), entry]
            if document.pop("signatures", None):
                done = [*done, "removed its signatures, which were for the old content"]
            document["seal"] = seal_of(document)
            _rewrite(path, document, comments, settings)
    return done


def _comments(path: Path) -> list[str]:
    """The comments that people have added."""
    return [
        each for each in comments_in(as_utf8(path.read_bytes())) if each != decoding.BANNER.decode().strip()
    ]


def _rewrite(path: Path, document: decoding.Document, comments: list[str], settings: Settings) -> None:
    kept = "".join(f"{comment}\n" for comment in comments).encode()
    writing.put(
        path, encoding.in_order(document), settings, comments=decoding.BANNER * ("seal" in document) + kept
    )


def _existing(path: Path, settings: Settings) -> Path:
    if not path.exists():
        raise reading.missing(path, settings)
    return path


def _drop(cassette: Cassette, document: decoding.Document, numbers: set[int]) -> list[str]:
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
    keep_only([number for number in range(total) if number not in numbers], cassette, document)
    # Not by its request, which may be the very thing that had to go.
    return [
        f"dropped interaction {number} ({cassette.interactions[number].source.label})"
        for number in sorted(numbers)
    ]


def keep_only(kept: Sequence[int], cassette: Cassette, document: decoding.Document) -> None:
    """Cut a document down to some of its interactions, with their sources and the commands that made them."""
    entries, steps = nodes.read_list(document["interactions"]), nodes.read_list(document.get("recipe", []))
    document["interactions"] = [entries[number] for number in kept]
    interactions = [cassette.interactions[number] for number in kept]

    def is_needed(step: Step) -> bool:
        if step.argv:
            return any(tuple(each.argv) == step.argv for each in interactions)
        return not step.capture or any(each.url for each in interactions)

    is_aligned = len(steps) == len(entries) and all(step.capture for step in cassette.recipe)
    document["recipe"] = [
        steps[number]
        for number, step in enumerate(cassette.recipe)
        if (number in kept if is_aligned else is_needed(step))
    ]
    labels = {str(nodes.read_mapping(entries[number]).get("source")) for number in kept}
    document["sources"] = {
        label: each for label, each in nodes.read_mapping(document["sources"]).items() if label in labels
    }
    if dates := [each.captured_at for each in interactions if each.captured_at != UNDATED]:
        document["captured_at"] = stamp(min(dates))
