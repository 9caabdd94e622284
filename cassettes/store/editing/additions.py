"""Let many tests add to one cassette, and read their own calls from it, in linear time.

Each addition is first a small sealed cassette in a hidden file, so a crash loses none. Any process may merge
those that wait, and each does when its run ends.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..._base import files
from ...format import decoding, encoding, nodes
from ...format.yaml_reader import Node
from ...kinds import KINDS
from ...model import Cassette, Interaction, Metadata, Step
from ...redaction.machine_paths import MachinePaths
from ...redaction.redactor import Redactor
from ...settings import Settings
from .. import names, reading, writing
from ..regression import find_regression

#: A smaller cassette is cheap to write again for each addition, and to read again for each test.
_SMALL_BYTES = 16 * 2**10
_MAX_REMEMBERED = 8
_numbers = count()


class _Read(NamedTuple):
    cassette: Cassette
    document: decoding.Document
    #: Where each owner's interactions are.
    places: dict[str | None, list[int]]


_lately_read: dict[object, _Read] = {}


def add(
    path: Path,
    real: Sequence[Interaction],
    step: Step,
    redactor: Redactor,
    settings: Settings,
    *,
    metadata: Metadata,
    hold: str | None,
) -> writing.Saved:
    """Add interactions in place of those that `step.owner` added before. Call `merge` when the run ends."""
    failed = (call for call in real if KINDS[call.kind].failed(call) and not call.addition)
    may_be_worse = step.block and not hold and any(failed)
    if may_be_worse and os.path.exists(path) and step.owner in _read_once(path, settings).places:
        hold = find_regression(path, real, settings)
    replaced = () if any(call.addition for call in real) else _stored_of(step.owner, path, settings)
    saved = writing.save(
        _new_part(path), real, step, redactor, settings, metadata=metadata, hold=hold, replaced=replaced
    )
    pending = names.pending_of(path)
    if _is_small(path) and _is_small(pending):
        merge(path, settings)
    return saved._replace(path=pending if hold else path)


def add_stored(path: Path, document: decoding.Document, settings: Settings) -> None:
    """Add a document of one step."""
    with files.locked(path, settings.relative(path)):
        writing.write_document(_new_part(path), document, settings)
    merge(path, settings)


def _stored_of(owner: str | None, path: Path, settings: Settings) -> Sequence[Interaction]:
    if not os.path.exists(path):
        return ()
    cassette, document, places = _read_once(path, settings)
    if owner not in places or not cassette.is_verified:
        return ()
    entries = nodes.read_list(document["interactions"])
    return decoding.stored_interactions({**document, "interactions": [entries[at] for at in places[owner]]})


def merge(path: Path, settings: Settings) -> None:
    """Move the additions that wait into the cassette, and into its pending capture if there is one."""
    if not _waiting(path):
        return
    with files.locked(path, settings.relative(path)):
        parts = sorted(_waiting(path), key=lambda part: (part.stat().st_mtime_ns, part.name))
        documents = {part: writing.document_to_extend(part, settings) or {} for part in parts}
        good = [document for part, document in documents.items() if not names.is_pending(part)]
        base, pending = writing.document_to_extend(path, settings), names.pending_of(path)
        # A pending capture gets every addition, or accepting it would lose some.
        if len(good) < len(parts) or (parts and pending.exists()):
            held = writing.document_to_extend(pending, settings) or base
            writing.write_document(pending, _joined(held, [*documents.values()], path, settings), settings)
        if good:
            writing.write_document(path, _joined(base, good, path, settings), settings)
        for part in parts:
            part.unlink()


def check_can_add(path: Path, takes: int, settings: Settings) -> None:
    """Refuse what `merge` would refuse, before the real thing is called."""
    if os.path.exists(path):
        cassette, document, _ = _read_once(path, settings)
        reading.sealed(cassette, settings)
        writing.check_takes(document, takes, settings.relative(path))


def read_for(owner: str, path: Path, settings: Settings) -> Cassette:
    """Read a cassette. If a test or block has calls of its own there, leave out those of the others."""
    if _is_small(path):
        cassette = reading.read(path, settings)
        if not any(call.test == owner and not call.addition for call in cassette.interactions):
            return cassette
        own = [call for call in cassette.interactions if call.test in (None, owner)]
    else:
        cassette, document, places = _read_once(path, settings)
        if not any(places):
            return cassette
        has_own = any(not cassette.interactions[place].addition for place in places.get(owner, ()))
        if not has_own or cassette.trust != "sealed":
            return reading.read(path, settings)
        # Decode them again, because what a placeholder stands for differs from test to test.
        entries = nodes.read_list(document["interactions"])
        chosen: list[Node] = [entries[place] for place in sorted(places[owner] + places.get(None, []))]
        part: decoding.Document = {**document, "interactions": chosen}
        own = decoding.restored_interactions(part, MachinePaths(settings.root))
    return replace(cassette, interactions=tuple(own))


def _read_once(path: Path, settings: Settings) -> _Read:
    """Read a cassette, unless this version of it was read lately."""
    status = os.stat(path)
    key = path, settings.root, settings.dir, status.st_ino, status.st_size, status.st_ctime_ns
    if read := _lately_read.get(key):
        return read
    cassette, document = reading.read_with_document(path, settings, to_rewrite=False)
    read = _Read(cassette, document, {})
    for place, call in enumerate(cassette.interactions):
        read.places.setdefault(call.test, []).append(place)
    if any(read.places):  # Only a shared cassette is worth the memory.
        if len(_lately_read) >= _MAX_REMEMBERED:
            _lately_read.clear()
        _lately_read[key] = read
    return read


def _is_small(path: Path) -> bool:
    return not os.path.isfile(path) or os.path.getsize(path) < _SMALL_BYTES


def _prefix(path: Path) -> str:
    return f".added-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]}"


def _new_part(path: Path) -> Path:
    return path.with_name(f"{_prefix(path)}.{next(_numbers):08}{os.urandom(4).hex()}.part")


def _waiting(path: Path) -> list[Path]:
    return list(path.parent.glob(f"{_prefix(path)}.*.part"))


def _joined(
    base: decoding.Document | None, parts: Sequence[decoding.Document], path: Path, settings: Settings
) -> decoding.Document:
    for part in parts:
        writing.check_takes(base or parts[0], int(str(part.get("takes", 1))), settings.relative(path))
    return encoding.join(base, parts)
