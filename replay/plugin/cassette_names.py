"""The name of a test's own cassette: valid, and distinct from every other even on a case-blind disk."""

import hashlib
import re
from pathlib import Path

import pytest

from ...cassettes._base.text import to_bytes
from ...cassettes.settings import Settings

_LONGEST = 120


def folder_of(test_file: Path, settings: Settings) -> Path:
    """The folder for the own cassettes of one test file."""
    inside = (
        test_file.relative_to(settings.root)
        if test_file.is_relative_to(settings.root)
        else Path(test_file.name)
    )
    return settings.dir / inside.with_suffix("")


def own_cassette(item: pytest.Item, settings: Settings) -> Path:
    """The file for a test's own cassette."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    name = ".".join([*classes, item.name])
    safe = re.sub(r"[^\w.\[\]=+,@-]", "_", name, flags=re.ASCII)[:_LONGEST]
    function, _, parameters = item.name.partition("[")
    siblings = dir(getattr(item.parent, "obj", None)) if function != function.lower() else ()
    case_matters = (
        parameters != parameters.lower() or sum(each.lower() == function.lower() for each in siblings) > 1
    )
    if safe != name or case_matters or name.lower().endswith(".pending"):
        safe += "-" + hashlib.sha256(to_bytes(name)).hexdigest()[:10]
    return folder_of(item.path, settings) / f"{safe}.yaml"


def test_id(item: pytest.Item, settings: Settings) -> str:
    """What selects this test on a pytest command line in the project root."""
    inner = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return "::".join([settings.relative(item.path), *inner, item.name])
