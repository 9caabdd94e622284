"""Find the cassettes, and judge each one."""

import datetime as dt
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...cassettes import freshness, names, reading, recipes
from ...cassettes.errors import FieldtapeError, Unreadable
from ...cassettes.settings import Settings
from ...cassettes.text import as_utf8
from .ledger import Finding, Fixture, Ledger

_OURS = re.compile(rb"^fieldtape: ", re.MULTILINE)


def audit(places: Sequence[str], settings: Settings, as_of: dt.datetime) -> Ledger:
    """Audit the cassettes in some files and folders, or with none given, those of the cassette folder."""
    ledger = Ledger(as_of)
    for path in dict.fromkeys(_files(places, settings)):
        if names.is_pending(path):
            words = names.command_words(names.settled(path), settings)
            fix = f"fieldtape accept {words}, or fieldtape reject {words}"
            ledger.findings.append(
                Finding("pending", settings.relative(path), "waits to be accepted or rejected", fix)
            )
            continue
        fixture, finding = judge(path, settings, as_of)
        ledger.fixtures.append(fixture)
        if finding:
            ledger.findings.append(finding)
    return ledger


def judge(path: Path, settings: Settings, as_of: dt.datetime) -> tuple[Fixture, Finding | None]:
    """One file's line in the ledger, and its finding if it has one."""
    shown, name = settings.relative(path), names.name_of(path, settings)
    try:
        cassette = reading.read(path, settings)
    except Unreadable as error:
        cause = error.cause if os.path.exists(path) else "it is a link to nothing"
        return Fixture(shown, name, "broken"), Finding("broken", shown, f"cannot be read: {cause}", error.fix)
    status = freshness.status(cassette, settings.max_age, as_of)
    captured_at = None if status == "typed" else cassette.captured_at
    replaces = cassette.replaces if cassette.interactions or cassette.trust == "sealed" else None
    fixture = Fixture(
        shown, name, status, replaces, captured_at, captured_at and "capture", len(cassette.interactions)
    )
    if status == "fresh":
        return fixture, None
    if status == "stale":
        fix = f"Capture it again: {recipes.capture_again(cassette, settings)}"
        return fixture, Finding(status, shown, freshness.staleness(cassette, settings.max_age, as_of), fix)
    return fixture, Finding(status, shown, *reading.distrust(cassette, settings))


def _files(places: Sequence[str], settings: Settings) -> Iterator[Path]:
    if not places:
        yield from names.yaml_files(settings.dir)
    for place in places:
        path = Path(os.path.abspath(place))
        if path.is_dir():
            yield from (
                file
                for file in names.yaml_files(path)
                if file.is_relative_to(settings.dir) or _says_ours(file)
            )
        elif path.exists():
            if path.suffix != ".py":
                yield path
        elif (named := names.locate(place, settings) if not os.path.isabs(place) else path).exists():
            yield named
        else:
            raise FieldtapeError(
                f"Cannot audit {place}: there is no such file, folder or cassette. Check the path."
            )


def _says_ours(path: Path) -> bool:
    """Outside the cassette folder most YAML is something else, and is passed over."""
    try:
        with open(path, "rb") if path.is_file() else open(os.devnull, "rb") as file:
            return bool(_OURS.search(as_utf8(file.read(2**16))))
    except OSError:
        return False
