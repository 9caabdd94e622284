"""Change a sealed cassette without changing its date, and log each change in the file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ..._base import clock, files
from ..._base.quantities import count, stamp
from ...errors import FieldtapeError
from ...format import compact, decoding, nodes, yaml_reader
from ...format.comments import Comment, find
from ...format.yaml_reader import Bare, Node
from ...model import UNDATED, Cassette, Step
from ...redaction.redactor import Redactor
from ...settings import Settings
from .. import reading, writing
from .redact_stored import StoredRedactor

#: Edits a document and its comments in place, and returns a description of each change.
_Change = Callable[[Cassette, decoding.Document, list[Comment]], list[str]]


def redact(path: Path, settings: Settings) -> list[str]:
    """Remove the secrets that the current rules, settings and environment identify. Returns the changes."""

    def change(cassette: Cassette, document: decoding.Document, comments: list[Comment]) -> list[str]:
        redactor = StoredRedactor(settings, cassette)
        redactor.redact_document(document)
        comments[:] = [each._replace(text=redactor.text(each.text)) for each in comments]
        return [f"redacted {name}" for name in sorted(redactor.removed)]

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
    """Drop interactions or set metadata, where an empty string removes a key. Returns the changes."""

    def change(cassette: Cassette, document: decoding.Document, comments: list[Comment]) -> list[str]:
        before = dict(document)
        changes = _drop(cassette, document, set(drop)) if drop else []
        for key in ("interactions", "recipe"):
            comments[:] = _renumbered(comments, key, before.get(key, []), document.get(key, []))
        redactor = Redactor(settings)
        updates = {"note": note and redactor.text(note), "max_age": max_age}
        if do_not_repeat is not None:
            updates["do_not_repeat"] = Bare("true") if do_not_repeat else ""
        for key, value in updates.items():
            if value is not None and value != document.get(key, ""):
                changes.append(f"set {key}" if value else f"removed {key}")
                document[key] = value if isinstance(value, Bare) else nodes.node(value)
                if not value:
                    del document[key]
        return changes

    return _amend(path, settings, change)


def add_signature(path: Path, settings: Settings, sign: Callable[[str], str]) -> None:
    """Store `sign(seal)`. A signature lies outside the seal, so nothing else changes."""
    with files.locked(_existing(path, settings), settings.relative(path)):
        cassette = reading.read(path, settings)
        check = reading.trusted if cassette.claim else reading.sealed
        check(cassette, settings)
        signature = sign(cassette.digest)
        if signature not in cassette.signatures:
            content = path.read_bytes()
            stored = nodes.read_mapping(yaml_reader.parse(content, settings.max_depth, to_rewrite=True))
            stored["signatures"] = [*cassette.signatures, signature]
            writing.write_stored(path, compact.order_keys(stored), settings, find(content))


def _amend(path: Path, settings: Settings, change: _Change) -> list[str]:
    with files.locked(_existing(path, settings), settings.relative(path)):
        cassette, document = reading.read_with_document(path, settings)
        reading.sealed(cassette, settings)
        comments = find(path.read_bytes())
        if changes := change(cassette, document, comments):
            entry: Node = {"at": stamp(clock.now()), "did": [*changes]}
            document["amendments"] = [*nodes.read_list(document.get("amendments", [])), entry]
            if document.pop("signatures", None):
                changes = [*changes, "removed its signatures, which were for the old content"]
            writing.write_document(path, document, settings, comments=comments)
    return changes


def _renumbered(comments: list[Comment], key: str, before: Node, after: Node) -> Iterator[Comment]:
    """Make comments follow their entries of a list. Those of a dropped entry move to the list's key."""
    position = {id(entry): number for number, entry in enumerate(nodes.read_list(after))}
    for comment in comments:
        match comment.place:
            case (first, int(old), *rest) if first == key:
                new = position.get(id(nodes.read_list(before)[old]))
                moved = comment._replace(place=(key,), indent=0)
                yield moved if new is None else comment._replace(place=(key, new, *rest))
            case _:
                yield comment


def _existing(path: Path, settings: Settings) -> Path:
    if not path.exists():
        raise reading.missing(path, settings)
    return path


def _drop(cassette: Cassette, document: decoding.Document, numbers: set[int]) -> list[str]:
    total = len(cassette.interactions)
    if unknown := numbers - set(range(total)):
        raise FieldtapeError(
            f"There is no interaction {min(unknown)} in {cassette.name}: "
            f"it has {count(total, 'interaction')}, counted from 0. `fieldtape show` numbers them."
        )
    if len(numbers) == total:
        raise FieldtapeError(
            f"That would drop every interaction of {cassette.name}. Delete the file instead."
        )
    keep_only([number for number in range(total) if number not in numbers], cassette, document)
    # The log names the source and not the request, which may be the very thing that had to be removed.
    labels = [call.source.label for call in cassette.interactions]
    return [f"dropped interaction {number} ({labels[number]})" for number in sorted(numbers)]


def keep_only(kept: Sequence[int], cassette: Cassette, document: decoding.Document) -> None:
    """Reduce a document to some of its interactions, with their recipe steps."""
    entries, steps = nodes.read_list(document["interactions"]), nodes.read_list(document.get("recipe", []))
    document["interactions"] = [entries[number] for number in kept]
    _keep_repeated_content(entries, kept)
    interactions = [cassette.interactions[number] for number in kept]

    def is_needed(step: Step) -> bool:
        if step.argv:
            return any(tuple(call.argv) == step.argv for call in interactions)
        return not step.capture or any(call.url for call in interactions)

    one_step_each = len(steps) == len(entries) and all(step.capture for step in cassette.recipe)
    document["recipe"] = [
        steps[number]
        for number, step in enumerate(cassette.recipe)
        if (number in kept if one_step_each else is_needed(step))
    ]
    if dates := [call.captured_at for call in interactions if call.captured_at != UNDATED]:
        document["captured_at"] = stamp(min(dates))


def _keep_repeated_content(entries: list[Node], kept: Sequence[int]) -> None:
    """Move the content of a file that only a dropped command holds to the first one that repeats it."""

    def changes_in(numbers: Iterable[int]) -> Iterator[dict[str, Node]]:
        for number in numbers:
            outcome = nodes.read_mapping(nodes.read_mapping(entries[number]).get("outcome", {}))
            for folder in map(nodes.read_mapping, nodes.read_list(outcome.get("written", []))):
                yield from map(nodes.read_mapping, nodes.read_list(folder.get("changes", [])))

    dropped = changes_in(set(range(len(entries))).difference(kept))
    lost = {str(each["digest"]): each["content"] for each in dropped if {"digest", "content"} <= each.keys()}
    for change in changes_in(kept):
        if content := lost.pop(str(change.get("same_as")), None):
            change.update(digest=change.pop("same_as"), content=content)
