"""Name a test's own cassette, uniquely even on a case-insensitive file system."""

from functools import lru_cache
from pathlib import Path

import pytest

from ...cassettes.settings import Settings
from ...cassettes.store.names import ITEM_PREFIX
from ...cassettes.store.own_names import file_name

_OWN = pytest.StashKey[Path]()


def folder_of(test_file: Path, settings: Settings) -> Path:
    """Return the folder for the own cassettes of one test file."""
    return _folder_of(test_file, settings.root, settings.dir)


@lru_cache(maxsize=16)
def _folder_of(test_file: Path, root: Path, cassettes: Path) -> Path:
    inside = test_file.relative_to(root) if test_file.is_relative_to(root) else Path(test_file.name)
    return cassettes / inside.with_suffix("")


def own_cassette(item: pytest.Item, settings: Settings) -> Path:
    """Return the file for a test's own cassette."""
    if _OWN not in item.stash:
        item.stash[_OWN] = folder_of(item.path, settings) / _own_name(item)
    return item.stash[_OWN]


def _own_name(item: pytest.Item) -> str:
    if not isinstance(item, pytest.Function):
        name = item.nodeid.partition("::")[2] or item.name
        return file_name(ITEM_PREFIX + name, case_matters=name != name.lower())
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    name = ".".join([*classes, item.name])
    function, _, parameters = item.name.partition("[")
    siblings = dir(getattr(item.parent, "obj", None)) if function != function.lower() else ()
    has_namesake = sum(sibling.lower() == function.lower() for sibling in siblings) > 1
    case_matters = parameters != parameters.lower() or has_namesake
    return file_name(name, case_matters=case_matters)


def test_id(item: pytest.Item, settings: Settings) -> str:
    """Return the id that selects this test on a pytest command line in the project root."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return "::".join([settings.relative(item.path), *classes, item.name])
