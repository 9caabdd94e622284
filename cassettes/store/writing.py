"""The one road out: redact, seal, check the round trip, and replace the file or leave it pending."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .._base import clock, files
from .._base.quantities import count, size
from ..errors import FieldtapeError, Missing, Unreadable
from ..format import decoding, encoding, yaml_reader, yaml_writer
from ..model import Interaction, Metadata, Step
from ..redaction.machine_paths import MachinePaths
from ..redaction.redactor import ALL_PATHS, NO_PATHS, RULES_VERSION, Redactor
from ..settings import Settings
from . import names, reading
from .loss import loss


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
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        blocked = (
            "it is a folder" if path.is_dir() else f"{settings.relative(folder)} is not a writable folder"
        )
        raise FieldtapeError(f"Cannot write {shown}: {blocked}. Mend that, or choose another name or --dir.")
    if add:
        extensible(path, settings)


def save(
    path: Path,
    interactions: Sequence[Interaction],
    step: Step,
    redactor: Redactor,
    settings: Settings,
    *,
    metadata: Metadata | None = None,
    add: bool = False,
    hold: str | None = None,
    onto: decoding.Document | None = None,
) -> Saved:
    """Store real interactions. `step` captures them again; `hold` is a reason to leave them pending.

    They replace the file, or with `add` follow what it holds, or with `onto` follow that part of it.
    """
    redactor.learn_record(step)
    clean = _redacted(interactions, redactor)
    saved = store(
        path,
        clean,
        step,
        redactor,
        settings,
        metadata=metadata,
        add=add,
        hold=hold,
        onto=onto,
        real=interactions,
    )
    pairs = zip(interactions, clean, strict=True)
    return saved._replace(
        interactions=[replace(real, source=stored.source, redacted=stored.redacted) for real, stored in pairs]
    )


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
    """The part of `save` that follows redaction. `real` are the same interactions as they happened."""
    # A target's paths are not this machine's, but those in the prefix that leads there are.
    step = replace(
        redactor.record(step, NO_PATHS if step.via else ALL_PATHS), via=step.via and redactor.text(step.via)
    )
    metadata = redactor.record(metadata or Metadata())
    with files.locked(path, settings.relative(path)):
        pending = names.pending_of(path)
        if not hold and not add and not onto:
            hold = loss(path, real or clean, settings)
        destination = pending if hold else path
        if not add and is_not_to_be_repeated(path, settings):
            metadata = replace(metadata, do_not_repeat=True)
        bases = {destination: extensible(path, settings) if add else onto}
        if add and os.path.exists(pending):  # it gets the addition too, or accepting it would lose that
            with suppress(FieldtapeError):
                bases[pending] = extensible(pending, settings)
        for file, base in bases.items():
            if base and add:
                check_takes(base, metadata.takes or 1, settings.relative(path))
            document = encoding.encode(clean, step, metadata, clock.now(), RULES_VERSION, base)
            put(file, document, settings)
        if not hold and not add and os.path.lexists(pending):
            pending.unlink()  # accepting it now would go back in time
    return Saved(destination, clean, hold)


def check_takes(document: decoding.Document, takes: int, shown: str) -> None:
    """Refuse an addition that some takes of a cassette would lack."""
    if (has := str(document.get("takes", 1))) != str(takes):
        raise FieldtapeError(
            f"Cannot add {count(takes, 'take')} to {shown}, which has {has}. Give as many, "
            "or use another name."
        )


def _redacted(interactions: Sequence[Interaction], redactor: Redactor) -> list[Interaction]:
    for interaction in interactions:
        redactor.learn_interaction(interaction)
    return [redactor.interaction(interaction) for interaction in interactions]


def as_if_stored(
    interactions: Sequence[Interaction], redactor: Redactor, settings: Settings
) -> Sequence[Interaction]:
    """Real interactions as they would read back from a cassette."""
    document = encoding.encode(
        _redacted(interactions, redactor), Step(), Metadata(), clock.now(), RULES_VERSION
    )
    return decoding.decode(document, "", Path(), MachinePaths(settings.root)).interactions


def is_not_to_be_repeated(path: Path, settings: Settings) -> bool:
    """That mark outlives a new capture, until `amend` takes it off."""
    with suppress(OSError, Unreadable):
        return b"do_not_repeat" in path.read_bytes() and reading.read(path, settings).do_not_repeat
    return False


def extensible(path: Path, settings: Settings) -> decoding.Document | None:
    """The document that an addition would follow, if there is one. Only a sealed one will do."""
    try:
        cassette, document = reading.read_with_document(path, settings)
    except Missing:
        return None
    reading.sealed(cassette, settings)  # adding would put a fresh seal on what nobody captured
    return document


def put(
    path: Path, document: decoding.Document, settings: Settings, *, comments: bytes = decoding.BANNER
) -> None:
    """Replace a file with a document, once that has read back the same. The caller holds the lock."""
    shown = settings.relative(names.without_pending(path))
    with files.replacing(path) as file:
        file.write(comments)
        file.writelines(map(str.encode, yaml_writer.dump(document)))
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
