"""Compare a command's folder, program and variables with a recording's."""

import posixpath
import re
import zlib
from collections.abc import Iterator

from .._base.text import to_bytes
from ..model import ProcessInteraction, ProcessRequest
from ..model.secret import PLACEHOLDER
from ..protocols.json_diff import Difference
from ..secrets.heuristics import names_secret_variable
from ..settings.ignore import Ignore

#: Stands for a value that the caller copied from another of the machine's variables.
COPIED = "(inherited)"
#: Stands for the folder of an installed file.
INSTALLED = ".../"
#: The options of a caller that chose none.
NO_OPTIONS = "default"

_LIST_NAME = re.compile(r"(?:PATH|_DIRS)\Z")
_MKTEMP = re.compile(r"/tmp\.?\w{8,10}\Z")


def is_list(name: str) -> bool:
    """Whether a variable holds a list of folders, which callers extend."""
    return bool(_LIST_NAME.search(name))


def variable_digest(name: str, value: str) -> str:
    """Digest a variable, too briefly to tell its value by."""
    return f"{zlib.crc32(to_bytes(f'{name}={value}')) & 0xFFFF:04x}"


def folder(recorded: ProcessInteraction, asked: ProcessRequest) -> Iterator[Difference]:
    """Yield the folders, unless they are the same one, or lie alike from where each run started."""
    old = recorded.request
    if old.cwd == asked.cwd or old.chdir == asked.chdir:
        return
    # A person cannot capture in a test's temporary folder, which is gone by then.
    is_temporary = asked.cwd in asked.in_temporary
    if old.by_hand and is_temporary and (old.chdir == "." or _MKTEMP.search(old.cwd or "")):
        return
    yield "folder", old.cwd or ".", asked.cwd or "."


def program(
    recorded: ProcessInteraction, typed: str, asked: ProcessRequest, now: str
) -> Iterator[Difference]:
    """Yield the programs' paths, unless both are installed ones. `typed` and `now` are from the argv."""
    old, new = recorded.request.program, asked.program
    if old == new or (typed == now and ("/" in now or not (old and new))):
        return
    if not (old and new):
        is_in_project = not posixpath.isabs(old or new or "")
        if now == recorded.source.executable or not (is_in_project or ("/" in typed and "/" in now)):
            return
    yield "program", old or typed, new or now


def options(recorded: str, asked: str, ignore: Ignore) -> Iterator[Difference]:
    """Yield the options of `Popen` that differ."""
    olds, news = (_parsed(tuple(text.split(", "))) for text in (recorded, asked))
    for name in olds | news:
        if olds.get(name) != news.get(name) and name not in ignore.names:
            yield f"option {name}", olds.get(name), news.get(name)


def variables(recorded: ProcessRequest, asked: ProcessRequest, ignore: Ignore) -> Iterator[Difference]:
    """Yield the variables that either caller set or removed, with the values that each child got."""
    if not recorded.by_hand and recorded.env_only != asked.env_only:
        removed_some = any("=" not in entry for entry in (*recorded.env, *asked.env))
        if not removed_some:
            kinds = {True: "only the variables that were passed", False: "inherited"}
            yield "environment", kinds[recorded.env_only], kinds[asked.env_only]
    olds, news = _parsed(recorded.env), _parsed(asked.env)
    inherited = (recorded.env_digest or "").split(".")
    for name in olds | news:
        if name in ignore.names:
            continue
        value = asked.environment.get(name)
        old, new = olds.get(name), news.get(name, value)
        if name not in olds:
            if new is None:  # It matters only if the recorded command had it.
                had = variable_digest(name, asked.inherited_environment.get(name, "")) in inherited
                if had and not recorded.by_hand:
                    yield f"variable {name}", COPIED, None
                continue
            is_the_machines = new == COPIED or variable_digest(name, value or "") in inherited
            if is_the_machines or names_secret_variable(name.upper()):
                continue
            if recorded.by_hand and new in asked.in_temporary:
                continue
        elif old is not None and _fits(name, old, new, asked):
            continue
        elif old and new == COPIED:
            new = value
        if old and new and ignore.patterns:
            old, new = ignore.cut(old), ignore.cut(new)
        yield f"variable {name}", old, new


def _fits(name: str, old: str, new: str | None, asked: ProcessRequest) -> bool:
    """Whether a value is the recorded one as another machine or run would have it."""
    if old in (COPIED, asked.environment.get(name)):
        return True
    if secret := PLACEHOLDER.fullmatch(old):  # It may be missing only because this machine has none.
        return new is not None or not asked.inherited_environment.get(secret[1].partition(".")[0])
    if new is None:
        return False
    if is_list(name):
        entries, added = asked.environment.get(name, "").split(":"), new.split(":")
        had = asked.inherited_environment.get(name, "").split(":")
        wanted = old.split(":")
        if [entry for entry in entries if entry in wanted][: len(wanted)] == wanted:
            return all(entry in wanted or entry in had for entry in added)
    return old == new


def _parsed(entries: tuple[str, ...]) -> dict[str, str | None]:
    pairs = (entry.partition("=") for entry in entries)
    return {name: value if equals else None for name, equals, value in pairs}
