"""Read a cassette file and check its seal. Every read goes through this module."""

import datetime as dt
import difflib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .._base import clock, files
from .._base.text import as_utf8, printable, shell_word
from ..errors import Malformed, Missing, NoCassette, Unreadable, Untrusted
from ..format import decoding, line_reader, yaml_reader
from ..model import Cassette
from ..redaction.machine_paths import MachinePaths
from ..settings import Settings, load_settings
from . import names, substitutes
from .capture_commands import capture_again

_FIELDTAPE_MARKER = re.compile(
    rb"""(?m)^(?:["']?fieldtape["']? *:|# Captured from the real thing by fieldtape)"""
    rb"""|["']fieldtape["']: *["']?\d|\A(?:---\s++)?\{ *fieldtape:|,\s++fieldtape: ['"]?\d++['"]?,"""
)
#: Each is given every cassette that `load` returns.
load_listeners: list[Callable[[Cassette], None]] = []


def load(name: names.Name) -> Cassette:
    """Load a cassette by name or path.

    Raises `Untrusted` if it was edited, or typed without a claim, and `Unreadable` if it cannot be read.
    """
    settings = load_settings()
    cassette = trusted(read(names.locate_existing(name, settings), settings), settings)
    for listener in load_listeners:
        listener(cassette)
    return cassette


def read(path: Path, settings: Settings) -> Cassette:
    """Read a cassette, whatever its seal says."""
    return read_with_document(path, settings, to_rewrite=False)[0]


def read_with_document(
    path: Path, settings: Settings, *, to_rewrite: bool = True, to_list: bool = False
) -> tuple[Cassette, decoding.Document]:
    """Read a cassette and its stored document. The document is empty for another tool's file.

    With `to_list`, such a file need not be one that can be replayed, and what its interactions leave out is
    under "unread".
    """
    try:
        source = path if to_rewrite else substitutes.source_of(path)
        content = files.content(source, settings.max_file)
        name, paths = names.name_of(path, settings), MachinePaths(settings.root)
        if not to_rewrite and content.startswith(decoding.BANNER):
            parsed = line_reader.read(content, settings.max_depth)
            del content  # Free a large file before decoding it.
            with suppress(Malformed):
                document = decoding.check_complete(parsed or "")
                cassette = decoding.decode(document, name, path, paths, as_written=True)
                if cassette.trust == "sealed":
                    return cassette, document
            content = files.content(source, settings.max_file)
        if not has_fieldtape_marker(content):
            from .. import foreign

            if to_list:
                cassette, unread = foreign.survey(content, name, path, settings)
                return cassette, {"unread": unread}
            return foreign.read(content, name, path, settings), {}
        parsed = yaml_reader.parse(content, settings.max_depth, to_rewrite=to_rewrite)
        del content
        document = decoding.check_complete(parsed)
        return decoding.decode(document, name, path, paths), document
    except (FileNotFoundError, NotADirectoryError):
        raise missing(path, settings) from None
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise Unreadable(_shown(path, settings), cause, "Check the file and its permissions.", True) from None
    except Malformed as error:
        unreadable = Unreadable(_shown(path, settings), printable(str(error)), error.fix, error.must_keep)
        unreadable.is_no_cassette = isinstance(error, NoCassette)
        raise unreadable from None


def has_fieldtape_marker(content: bytes) -> bool:
    """Whether a file has fieldtape's top-level key or banner, however damaged the rest is."""
    content = as_utf8(content)
    return b"fieldtape" in content and bool(_FIELDTAPE_MARKER.search(content))


def _shown(path: Path, settings: Settings) -> str:
    return printable(settings.relative(path))


def trusted(cassette: Cassette, settings: Settings) -> Cassette:
    """Return the cassette, or raise `Untrusted` if it was edited, or typed without a valid claim."""
    if cassette.trust == "foreign" or (cassette.claim and not cassette.claim.fault(clock.now())):
        return cassette
    return sealed(cassette, settings)


def sealed(cassette: Cassette, settings: Settings) -> Cassette:
    """Return the cassette, or raise `Untrusted` unless its seal is valid."""
    if cassette.trust == "sealed":
        return cassette
    reason, fix = explain_untrusted(cassette, settings, clock.now())
    raise Untrusted(f"{_shown(cassette.path, settings)} {reason}.\n{fix}")


def explain_untrusted(cassette: Cassette, settings: Settings, now: dt.datetime) -> tuple[str, str]:
    """Return why an unsealed cassette is refused, and how to fix that."""
    command = capture_again(cassette, settings)
    if cassette.trust == "foreign":
        fix = f"Import it first: fieldtape import {shell_word(_shown(cassette.path, settings))}"
        return f"is {cassette.format}'s, and is never changed", fix
    if cassette.trust == "edited":
        reason = "was edited: its content no longer matches its seal"
        return reason, f"Restore it from version control, or capture it again: {command}"
    if cassette.claim and (fault := cassette.claim.fault(now)):
        reason = f"was typed, and its claim does not count: {fault}"
        return reason, f"Fix its `claim`, or capture the real thing: {command}"
    return "was typed, not captured: it has no seal", f"Capture the real thing: {command}"


def missing(path: Path, settings: Settings, command: str = "") -> Missing:
    """Build the error for a missing cassette, with the closest name and the command to record it."""
    words = names.command_words(path, settings)
    if os.path.exists(names.pending_of(path)):
        fix = f"A capture of it is pending. Look at it, then run: fieldtape accept {words}"
        return Missing(_shown(path, settings), ".", fix)
    if names.journals_of(path):
        fix = f"Its capture is still going on, or was cut off. To keep what came: fieldtape accept {words}"
        return Missing(_shown(path, settings), ".", fix)
    folder = settings.dir if path.is_relative_to(settings.dir) else path.parent
    siblings = list(path.parent.glob("*.yaml")) if path.parent.is_dir() else []
    hint = "." if folder.exists() else f". The folder {printable(str(folder))} does not exist."
    for found in (siblings, names.cassette_files(folder) if folder == settings.dir else ()):
        by_stem = {file.stem.lower(): file for file in found if not names.is_pending(file) and file != path}
        if near := difflib.get_close_matches(path.stem.lower(), by_stem, 1):
            hint = f". The nearest name is {printable(names.name_of(by_stem[near[0]], settings))}."
            break
    generic = f"fieldtape capture run {words} -- COMMAND\n  (or another capture command, or capture.record)"
    return Missing(_shown(path, settings), hint, f"To record it:\n  {command or generic}")
