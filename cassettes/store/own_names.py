"""Name the cassettes that tests get for themselves, uniquely even on a case-insensitive file system."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from .._base.runtime import environ
from .._base.text import to_bytes, to_text
from ..secrets import NamedSecrets
from ..secrets.search import in_environment
from ..settings import Settings

_MAX_LENGTH = 120
_PLAIN_TITLE = re.compile(r"[a-z0-9 ]+")


def file_name(name: str, *, case_matters: bool) -> str:
    """Return a safe file name, with a hash at its end if another name could give the same."""
    name = _without_secrets(name)
    safe = _safe(name)
    if safe != name or case_matters or name.lower().endswith(".pending"):
        safe += _hash(name)
    return f"{safe}.yaml"


def node_cassette(
    file: Path, part: str, titles: Sequence[str], twins: Sequence[int], settings: Settings
) -> Path:
    """Return the cassette of a Node "test", of a group's "hooks" or of a file's "import".

    `twins` counts, for each title, the earlier siblings that have it too.
    """
    inside = file.relative_to(settings.root) if file.is_relative_to(settings.root) else Path(file.name)
    # With its suffix as it is, runners would take the folder for a test file.
    folder = inside.with_name(inside.stem + inside.suffix.replace(".", "-"))
    titles = list(map(_without_secrets, titles))
    name = _safe(".".join(titles))
    is_plain = all(map(_PLAIN_TITLE.fullmatch, titles)) and len(name) < _MAX_LENGTH
    if not is_plain or any(twins) or name.endswith(".pending"):
        name += _hash(json.dumps([list(titles), list(twins)]))
    ending = ".yaml" if part == "test" else f"@{part}.yaml"
    return settings.dir / folder / (re.sub(r"^[.-]", "_", name) + ending)


def _without_secrets(name: str) -> str:
    """Put a secret variable's name in its value's place, which a test's parameter may hold."""
    shown = {variable: value for variable, value in environ.current().items() if value in name}
    for variable, value in in_environment(shown, NamedSecrets()):
        name = name.replace(to_text(value), f"${variable}")
    return name


def _safe(name: str) -> str:
    return re.sub(r"[^\w.\[\]=+,@-]", "_", name, flags=re.ASCII)[:_MAX_LENGTH]


def _hash(name: str) -> str:
    return "-" + hashlib.sha256(to_bytes(name)).hexdigest()[:10]
