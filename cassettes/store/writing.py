"""Save a capture, or leave it pending when it must not replace the current file."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .._base import clock, files
from .._base.quantities import count, size
from ..errors import FieldtapeError, Malformed, Missing, Unreadable
from ..format import decoding, encoding, yaml_reader, yaml_writer
from ..format.comments import Comment, find, insert
from ..model import Interaction, Metadata, Step
from ..redaction.machine_paths import MachinePaths
from ..redaction.redactor import ALL_PATHS, NO_PATHS, RULES_VERSION, Redactor
from ..settings import Settings
from . import names, reading
from .incidentals import keep_incidentals
from .regression import find_regression


class Saved(NamedTuple):
    """Where a capture went."""

    path: Path
    #: The new interactions as they happened, each with the list of what was redacted in the file.
    interactions: Sequence[Interaction]
    #: Why it waits for `accept` or `reject`, if it does.
    pending: str | None


def check_destination(path: Path, settings: Settings, *, add: bool = False) -> None:
    """Refuse what `save` would refuse, before the real thing is called."""
    shown = settings.relative(path)
    if names.is_pending(path):
        raise FieldtapeError(
            f"Cannot capture to {shown}: names that end in .pending are reserved. Choose another."
        )
    if path.is_relative_to(settings.dir) and not path.parent.resolve().is_relative_to(settings.dir.resolve()):
        raise FieldtapeError(
            f"Cannot capture to {shown}: a link leads out of the cassette folder. Choose another name."
        )
    folder = next(parent for parent in path.parents if parent.exists())
    advice = "Fix that, or choose another name or --dir."
    if path.is_dir():
        raise FieldtapeError(f"Cannot write {shown}: it is a folder. {advice}")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        cause = f"{settings.relative(folder)} is not a writable folder"
        raise FieldtapeError(f"Cannot write {shown}: {cause}. {advice}")
    if add:
        document_to_extend(path, settings)


def save(
    path: Path,
    real: Sequence[Interaction],
    step: Step,
    redactor: Redactor,
    settings: Settings,
    *,
    metadata: Metadata | None = None,
    add: bool = False,
    hold: str | None = None,
    onto: decoding.Document | None = None,
    replaced: Sequence[Interaction] | None = None,
    needed: Collection[bytes] = (),
) -> Saved:
    """Redact and store interactions. `step` captures them again; `hold` is a reason to leave them pending.

    They replace the file's content, unless `add` appends them to it or `onto` gives a document to append to.
    `replaced` are the stored interactions that they replace, if those are not the file's.
    `needed` are made values that other cassettes have, so that the file may not keep its earlier ones.
    """
    redactor.learn_record(step)
    if add:
        redactor.descriptions.recognise(_stored_interactions(path, settings), real)
    clean = redactor.interactions(real)
    if replaced is None:
        replaced = () if add or onto else _stored_interactions(path, settings)
    steady = keep_incidentals(clean, replaced, of_fixture=bool(step.fixture), needed=needed)
    del replaced  # It may be large.
    saved = store(
        path, steady, step, redactor, settings, metadata=metadata, add=add, hold=hold, onto=onto, real=real
    )
    pairs = zip(real, clean, strict=True)
    return saved._replace(
        interactions=[replace(call, source=stored.source, redacted=stored.redacted) for call, stored in pairs]
    )


def _stored_interactions(path: Path, settings: Settings) -> Sequence[Interaction]:
    """Return the interactions of a file, if it holds a real capture that nobody has edited."""
    with suppress(FieldtapeError):
        if os.path.exists(path):
            cassette, document = reading.read_with_document(path, settings, to_rewrite=False)
            if cassette.is_verified:
                del cassette
                return decoding.stored_interactions(document)
    return ()


def store(
    path: Path,
    clean: Sequence[Interaction],
    step: Step,
    redactor: Redactor,
    settings: Settings,
    *,
    metadata: Metadata | None = None,
    add: bool = False,
    hold: str | None = None,
    onto: decoding.Document | None = None,
    real: Sequence[Interaction] = (),
) -> Saved:
    """Store interactions that are already redacted, as `save` does. `real` are the unredacted ones."""
    # A target's paths are not this machine's, but those in the `--via` prefix are.
    clean_step = redactor.record(step, NO_PATHS if step.via else ALL_PATHS)
    step = replace(clean_step, via=redactor.text(step.via)) if step.via else clean_step
    metadata = redactor.record(metadata or Metadata())
    # The audit searches a cassette in which something was left alone, since the setting may change.
    rules = 0 if redactor.spared.used or step.not_secret else RULES_VERSION
    if settings.not_secret_from_option:
        step = replace(step, not_secret=tuple(sorted({*step.not_secret, *redactor.spared.used})))
    with files.locked(path, settings.relative(path)):
        pending = names.pending_of(path)
        if not hold and not add and not onto:
            hold = find_regression(path, real or clean, settings)
        destination = pending if hold else path
        if not add and has_do_not_repeat(path, settings):
            metadata = replace(metadata, do_not_repeat=True)
        bases = {destination: document_to_extend(path, settings) if add else onto}
        if add and os.path.exists(pending):  # Otherwise, accepting it would lose this addition.
            with suppress(FieldtapeError):
                bases[pending] = document_to_extend(pending, settings)
        for file, base in bases.items():
            if base and add:
                check_takes(base, metadata.takes or 1, settings.relative(path))
            document = encoding.encode(clean, step, metadata, clock.now(), rules, base)
            write_document(file, document, settings)
        if not hold and not add and os.path.lexists(pending):
            pending.unlink()  # It is now older than the cassette.
    return Saved(destination, clean, hold)


def check_takes(document: decoding.Document, takes: int, shown: str) -> None:
    """Refuse an addition whose number of takes differs from the cassette's."""
    existing = str(document.get("takes", 1))
    if existing != str(takes):
        problem = f"Cannot add {count(takes, 'take')} to {shown}, which has {existing}"
        raise FieldtapeError(f"{problem}. Give as many, or use another name.")


def as_if_stored(
    interactions: Sequence[Interaction], redactor: Redactor, settings: Settings
) -> Sequence[Interaction]:
    """Return interactions as they would be after saving and loading them."""
    clean = redactor.interactions(interactions)
    document = encoding.encode(clean, Step(), Metadata(), clock.now(), RULES_VERSION)
    return decoding.decode(encoding.sealed(document), "", Path(), MachinePaths(settings.root)).interactions


def has_do_not_repeat(path: Path, settings: Settings) -> bool:
    """Whether the current file is marked `do_not_repeat`, which a new capture inherits."""
    with suppress(OSError, Unreadable):
        return b"do_not_repeat" in path.read_bytes() and reading.read(path, settings).do_not_repeat
    return False


def document_to_extend(path: Path, settings: Settings) -> decoding.Document | None:
    """Return the document to append to, or None if there is no file. It must be sealed."""
    if not os.path.exists(path):  # The error for a missing file would search the folder for similar names.
        return None
    try:
        cassette, document = reading.read_with_document(path, settings)
    except Missing:
        return None
    reading.sealed(cassette, settings)  # Adding would otherwise reseal edited or typed content.
    return document


def write_document(
    path: Path, document: decoding.Document, settings: Settings, *, comments: Sequence[Comment] | None = None
) -> None:
    """Seal a full document and write it. The caller holds the lock.

    `comments` default to those of the file that it replaces.
    """
    kept = _comments_to_keep(path, settings) if comments is None else comments
    write_stored(path, encoding.sealed(document), settings, kept)


def write_stored(
    path: Path, document: decoding.Document, settings: Settings, comments: Sequence[Comment]
) -> None:
    """Write a document in its stored form atomically, after checking that it reads back the same."""
    pieces = yaml_writer.dump(document)
    shown = settings.relative(names.without_pending(path))
    with files.replacing(path) as file:
        file.write(decoding.BANNER if "seal" in document else b"")
        file.writelines(map(str.encode, [insert(comments, "".join(pieces))] if comments else pieces))
        if file.tell() > settings.max_file:
            raise FieldtapeError(
                f"{shown} would be larger than max_file ({size(settings.max_file)}), so nothing was stored. "
                "Capture less, or raise that setting."
            )
        file.seek(0)
        if not yaml_reader.reads_as(file, document, settings.max_depth):
            raise FieldtapeError(
                f"{shown} would not read back the same, so nothing was stored. Please report this bug."
            )


def _comments_to_keep(path: Path, settings: Settings) -> list[Comment]:
    """Return the comments of a captured file, or of the one that a new pending file is to replace."""
    with suppress(OSError, Malformed):
        content = files.content(path if path.exists() else names.without_pending(path), settings.max_file)
        if decoding.BANNER.strip() in content:
            return find(content)
    return []
