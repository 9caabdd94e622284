"""From what a user calls a cassette to its file, and back."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from .._base.text import shell_word
from ..errors import FieldtapeError
from ..settings import Settings

Name = str | os.PathLike[str]
SUFFIXES = (".yaml", ".yml")
#: Other tools also write these.
READABLE = (*SUFFIXES, ".json", ".har")
_NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f\\]")
_PENDING = ".pending"
_LONGEST_PART = 230  # leaves room for ".pending.yaml" and a temporary file's marks within 255 bytes


def file_of(name: str, settings: Settings) -> Path:
    """The file of a cassette name. A name never leaves the cassette folder."""
    parts = name.removesuffix(".yaml").split("/")
    if _NOT_IN_A_NAME.search(name):
        fault = "it has a backslash or a control character"
    elif ".." in parts or name.startswith("/"):
        fault = f"it would leave {settings.relative(settings.dir)}"
    elif not all(part.strip() and not part.startswith(".") for part in parts):
        fault = "a part of it is empty or starts with a dot"
    elif max(map(len, map(os.fsencode, parts))) > _LONGEST_PART:
        fault = f"a part of it is longer than {_LONGEST_PART} bytes"
    else:
        return settings.dir / f"{'/'.join(parts)}.yaml"
    raise FieldtapeError(
        f"{name[:100]!r} is not a cassette name: {fault}. Use a name like triage or billing/refund."
    )


def locate(name: Name, settings: Settings) -> Path:
    """The file that a name or a path stands for, whether it exists or not."""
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
    """Like `locate`, but any existing file will do where no cassette has that name."""
    try:
        path = locate(name, settings)
    except FieldtapeError:
        if os.path.isfile(name):
            return Path(os.path.abspath(name))
        raise
    if os.access(path, os.F_OK):
        return path
    # A bare `triage` in the current folder is more likely the program itself.
    others = [Path(os.path.abspath(name))] if "." in os.path.basename(name) else []
    others += (path.with_suffix(suffix) for suffix in ("", *READABLE[1:]))
    return next(filter(os.path.isfile, others), path)


def name_of(path: Path, settings: Settings) -> str:
    """The name of a file in the cassette folder, or else its path."""
    text, inside = str(path), os.path.join(settings.dir, "")
    if text.startswith(inside) and text.endswith(".yaml"):
        return text[len(inside) : -len(".yaml")].replace(os.sep, "/")
    return settings.relative(path)


def command_words(path: Path, settings: Settings) -> str:
    """What to type for this cassette in a command that is run from the project root."""
    if not path.is_relative_to(settings.dir):
        return f"{shell_word(path.stem)} --dir {shell_word(settings.relative(path.parent))}"
    name = shell_word(name_of(path, settings))
    return f"{name} --dir {shell_word(settings.relative(settings.dir))}" if settings.dir_from_flag else name


def pending_of(path: Path) -> Path:
    """Where a capture waits when it must not replace `path`."""
    return path.with_name(path.stem + _PENDING + path.suffix)


def is_pending(path: Path) -> bool:
    """Whether this file is a capture that waits."""
    return path.stem.lower().endswith(_PENDING)


def without_pending(path: Path) -> Path:
    """The cassette that a file is, or waits to become."""
    return path.with_name(path.stem[: -len(_PENDING)] + path.suffix) if is_pending(path) else path


def journals_of(path: Path) -> list[Path]:
    """List the hidden files in which a cassette's inbound messages wait to be sealed."""
    return sorted(path.parent.glob(f".{glob.escape(path.stem)}.{'?' * 16}.journal"))


def cassette_files(folder: Path) -> Iterator[Path]:
    """The files that may be cassettes under a folder, in order, without hidden ones."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(each for each in folders if not each.startswith(".") and each != "node_modules")
        for file in sorted(files):
            if file.lower().endswith(READABLE) and not file.startswith("."):
                yield Path(parent, file)
