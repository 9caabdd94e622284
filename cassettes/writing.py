"""The one road out: redact, seal, check the round trip, and replace the file or leave it pending."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from . import clock, codec, encoding, files, names, reading, yaml_reader, yaml_writer
from .errors import FieldtapeError, Missing, Unreadable
from .model import Cassette, Facts, Interaction
from .places import Places
from .protocols import KINDS
from .quantities import count, size
from .redaction import ALL_PATHS, NO_PATHS, RULES_VERSION, Redactor
from .seal import seal_of
from .settings import Settings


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
    step: Facts,
    redactor: Redactor,
    settings: Settings,
    *,
    head: Facts | None = None,
    add: bool = False,
    hold: str | None = None,
    onto: codec.Document | None = None,
) -> Saved:
    """Store real interactions. `step` captures them again; `hold` is a reason to leave them pending.

    They replace the file, or with `add` follow what it holds, or with `onto` follow that part of it.
    """
    redactor.learn_facts(step)
    clean = _redacted(interactions, redactor)
    saved = store(
        path, clean, step, redactor, settings, head=head, add=add, hold=hold, onto=onto, real=interactions
    )
    pairs = zip(interactions, clean, strict=True)
    return saved._replace(
        interactions=[replace(real, source=stored.source, redacted=stored.redacted) for real, stored in pairs]
    )


def store(
    path: Path,
    clean: Sequence[Interaction],
    step: Facts,
    redactor: Redactor,
    settings: Settings,
    *,
    head: Facts | None = None,
    add: bool = False,
    hold: str | None = None,
    onto: codec.Document | None = None,
    real: Sequence[Interaction] = (),
) -> Saved:
    """The part of `save` that follows redaction. `real` are the same interactions as they happened."""
    via = step.get("via")
    step = redactor.facts(step, NO_PATHS if via else ALL_PATHS) | {"via": via and redactor.text(via)}
    head = redactor.facts(head or {})
    with files.locked(path, settings.relative(path)):
        pending = names.pending_of(path)
        if not hold and not add and not onto:
            hold = loss(path, real or clean, settings)
        destination = pending if hold else path
        if not add and _is_not_to_be_repeated(path, settings):
            head["do_not_repeat"] = True
        bases = {destination: extensible(path, settings) if add else onto}
        if add and pending.exists():  # it gets the addition too, or accepting it would lose that
            with suppress(FieldtapeError):
                bases[pending] = extensible(pending, settings)
        for file, base in bases.items():
            if base and add:
                check_takes(base, head.get("takes") or 1, settings.relative(path))
            document = encoding.encode(clean, step, head, clock.now(), RULES_VERSION, base)
            put(file, document, settings)
        if not hold and not add:
            pending.unlink(missing_ok=True)  # accepting it now would go back in time
    return Saved(destination, clean, hold)


def check_takes(document: codec.Document, takes: int, shown: str) -> None:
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
    document = encoding.encode(_redacted(interactions, redactor), {}, {}, clock.now(), RULES_VERSION)
    return codec.decode(document, "", Path(), Places(settings.root)).interactions


def adopt(new: Path, old: Cassette, settings: Settings, hold: str | None) -> Saved:
    """Let a capture that was made elsewhere replace a cassette, or wait beside it.

    It keeps the note and marks.
    """
    shown = settings.relative(old.path)
    with files.locked(old.path, shown):
        cassette, document = reading.read_with_document(new, settings)
        reading.sealed(cassette, settings)
        current, stored = reading.read_with_document(old.path, settings)
        hold = hold or (None if current.digest == old.digest else "the cassette changed meanwhile")
        kept = {key: stored[key] for key in ("max_age", "note", "do_not_repeat") if key in stored}
        document = encoding.in_order(document | (kept if current.digest == old.digest else {}))
        document["seal"] = seal_of(document)
        destination = names.pending_of(old.path) if hold else old.path
        put(destination, document, settings)
        if not hold:
            names.pending_of(old.path).unlink(missing_ok=True)
    return Saved(destination, cassette.interactions, hold)


def pending_notice(saved: Saved, settings: Settings) -> str:
    """Why a capture is pending, and how to settle it."""
    words = names.command_words(names.settled(saved.path), settings)
    return (
        f"{settings.relative(saved.path)} waits, because {saved.pending}. "
        f"Next: fieldtape accept {words}, or fieldtape reject {words}"
    )


def accept(path: Path, settings: Settings) -> None:
    """Let the pending capture of `path` replace it. An edited or typed one is refused."""
    with files.locked(_pending(path, settings), settings.relative(path)):
        pending = _pending(path, settings)
        cassette, document = reading.read_with_document(pending, settings)
        if not reading.sealed(cassette, settings).do_not_repeat and _is_not_to_be_repeated(path, settings):
            document = encoding.in_order(document | {"do_not_repeat": yaml_reader.Bare("true")})
            document.pop("signatures", None)
            put(pending, document | {"seal": seal_of(document)}, settings)
        os.replace(pending, path)


def reject(path: Path, settings: Settings) -> None:
    """Drop the pending capture of `path`."""
    with files.locked(_pending(path, settings), settings.relative(path)):
        _pending(path, settings).unlink()


def _is_not_to_be_repeated(path: Path, settings: Settings) -> bool:
    """That mark outlives a new capture, until `amend` takes it off."""
    with suppress(OSError, Unreadable):
        return b"do_not_repeat" in path.read_bytes() and reading.read(path, settings).do_not_repeat
    return False


def _pending(path: Path, settings: Settings) -> Path:
    pending = names.pending_of(path)
    if not os.path.lexists(pending):
        shown = settings.relative(path)
        raise FieldtapeError(f"Nothing is pending for {shown}. `fieldtape list` shows what is.")
    return pending


def extensible(path: Path, settings: Settings) -> codec.Document | None:
    """The document that an addition would follow, if there is one. Only a sealed one will do."""
    try:
        cassette, document = reading.read_with_document(path, settings)
    except Missing:
        return None
    reading.sealed(cassette, settings)  # adding would put a fresh seal on what nobody captured
    return document


def loss(path: Path, new: Sequence[Interaction], settings: Settings) -> str | None:
    """What replacing the current file with `new` would lose, if anything."""
    if not os.path.lexists(path):
        return None
    failures = [each for each in new if KINDS[each.kind].failed(each)]
    try:
        old = reading.read(path, settings).interactions
    except Unreadable as error:
        return (
            f"the current file cannot be compared with it: {error.cause}"
            if error.precious or failures
            else None
        )
    if old and not new:
        return "it has no calls, and the current cassette has some"
    if any(each.take for each in new) and len(failures) < len(new):
        return None  # among takes, the failing ones are part of the sample
    failed_before = [each for each in old if KINDS[each.kind].failed(each)]
    if len(failed_before) == len(old):
        return None
    # Some calls are meant to fail. Requests may hold secrets or temporary paths, so count by subject too.
    expected = Counter(KINDS[each.kind].subject(each.request) for each in failed_before)
    only_worked = {_identity(each) for each in old} - {_identity(each) for each in failed_before}
    for failure in failures:
        kind = KINDS[failure.kind]
        subject = kind.subject(failure.request)
        expected[subject] -= 1
        if expected[subject] < 0 or _identity(failure) in only_worked:
            return f"a call failed ({kind.result(failure)}), and the current cassette holds a success"
    return None


def _identity(interaction: Interaction) -> tuple[str, bytes]:
    kind = KINDS[interaction.kind]
    return kind.title(interaction.request), interaction.stream(kind.input)


def put(path: Path, document: codec.Document, settings: Settings, *, comments: bytes = codec.BANNER) -> None:
    """Replace a file with a document, once that has read back the same. The caller holds the lock."""
    shown = settings.relative(names.settled(path))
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
