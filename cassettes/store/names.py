"""Convert between cassette names and file paths."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from .._base import files
from .._base.text import shell_word
from ..errors import FieldtapeError
from ..settings import Settings

Name = str | os.PathLike[str]
SUFFIXES = (".yaml", ".yml")
#: Other tools also write these.
READABLE = (*SUFFIXES, ".json", ".har")
#: The start of a wider fixture's file name, and the folder for those of installed plugins.
FIXTURE_PREFIX, PLUGINS_FOLDER = "fixture-", "pytest-plugins"
#: The start of the file name for a test that is no function, such as a doctest.
ITEM_PREFIX = "item-"
_FORBIDDEN = re.compile(r"[\x00-\x1f\x7f\\]")
_PENDING = ".pending"
_MAX_PART_BYTES = 230  # This leaves room for ".pending.yaml" and ".tmp" within 255 bytes.


def file_of(name: str, settings: Settings) -> Path:
    """Return the path for a cassette name, which must stay inside the cassette folder."""
    parts = name.removesuffix(".yaml").split("/")
    if _FORBIDDEN.search(name):
        problem = "it has a backslash or a control character"
    elif ".." in parts or name.startswith("/"):
        problem = f"it would leave {settings.relative(settings.dir)}"
    elif not all(part.strip() and not part.startswith(".") for part in parts):
        problem = "a part of it is empty or starts with a dot"
    elif max(map(len, map(os.fsencode, parts))) > _MAX_PART_BYTES:
        problem = f"a part of it is longer than {_MAX_PART_BYTES} bytes"
    else:
        return settings.dir / f"{'/'.join(parts)}.yaml"
    raise FieldtapeError(
        f"{name[:100]!r} is not a cassette name: {problem}. Use a name like triage or billing/refund."
    )


def locate(name: Name, settings: Settings) -> Path:
    """Resolve a name or a path to a file, which need not exist."""
    text = os.fspath(name)
    if not isinstance(name, str):
        return Path(os.path.abspath(text if Path(text).suffix or os.path.isfile(text) else text + ".yaml"))
    if text.lower().endswith(SUFFIXES):
        path = Path(os.path.abspath(text))
        written_as_path = os.path.isabs(text) or text.startswith(("./", "../"))
        if written_as_path or os.path.isfile(path) or ("/" in text and not file_of(text, settings).exists()):
            return path
    return file_of(text, settings)


def locate_existing(name: Name, settings: Settings) -> Path:
    """Resolve like `locate`, but fall back to an existing file if no cassette has that name."""
    try:
        path = locate(name, settings)
    except FieldtapeError:
        if os.path.isfile(name):
            return Path(os.path.abspath(name))
        raise
    if os.access(path, os.F_OK):
        return path
    # A bare `triage` in the current folder is more likely the program itself.
    candidates = [Path(os.path.abspath(name))] if "." in os.path.basename(name) else []
    candidates += (path.with_suffix(suffix) for suffix in ("", *READABLE[1:]))
    return next(filter(os.path.isfile, candidates), path)


def name_of(path: Path, settings: Settings) -> str:
    """Return the cassette name of a file in the cassette folder, or the path of any other file."""
    text, inside = str(path), os.path.join(settings.dir, "")
    if text.startswith(inside) and text.endswith(".yaml"):
        return text[len(inside) : -len(".yaml")].replace(os.sep, "/")
    return settings.relative(path)


def command_words(path: Path, settings: Settings) -> str:
    """Return the arguments that name this cassette in a command run from the project root."""
    if not path.is_relative_to(settings.dir):
        return f"{shell_word(path.stem)} --dir {shell_word(settings.relative(path.parent))}"
    name = shell_word(name_of(path, settings))
    return f"{name} --dir {shell_word(settings.relative(settings.dir))}" if settings.dir_from_flag else name


def pending_of(path: Path) -> Path:
    """Return the path of the pending capture for a cassette."""
    return path.with_name(path.stem + _PENDING + path.suffix)


def is_pending(path: Path) -> bool:
    """Whether a file is a pending capture."""
    return path.stem.lower().endswith(_PENDING)


def without_pending(path: Path) -> Path:
    """Return the cassette that a pending capture would replace, or any other path unchanged."""
    return path.with_name(path.stem[: -len(_PENDING)] + path.suffix) if is_pending(path) else path


def journals_of(path: Path) -> list[Path]:
    """List the hidden files in which a cassette's inbound messages wait to be sealed."""
    return sorted(path.parent.glob(f".{glob.escape(path.stem)}.{'?' * 16}.journal"))


def cassette_files(folder: Path) -> Iterator[Path]:
    """Yield the files under a folder that may be cassettes, in order, skipping hidden ones."""
    for parent, names in files.walk(folder):
        yield from (parent / name for name in names if name.lower().endswith(READABLE))
