"""Find the lines of the project that a double comes from, without `open` or `os.path`, which tests mock."""

import re
from functools import cache, partial
from io import FileIO
from os import sep
from pathlib import Path
from sys import _getframe, prefix  # pyright: ignore[reportPrivateUsage]
from types import CodeType, FrameType, FunctionType, MethodType

from ..observation import Place

_MOST_FRAMES = 8
_INSTALLED = re.compile(r"(?:\A|/)(?:site-packages|dist-packages|__pypackages__|\.venv|\.tox|\.nox)/")
_TEST_CODE = re.compile(r"(?i)(?:\A|[/_])(?:tests?|testing|conftest|mocks?|fakes?|stubs?|fixtures)[/_.]")
_FIELDTAPE = tuple(f"{Path(__file__).parents[3] / name}{sep}" for name in ("cassettes", "capture", "replay"))
_PYTHON = (f"{Path(re.__file__).parents[1]}{sep}", f"{prefix}{sep}bin{sep}")


def made_at(root: Path, frame: FrameType | None = None) -> tuple[Place, ...]:
    """Return the project's lines on the stack, innermost first, from `frame` or else from the caller."""
    places: list[Place] = []
    frame = frame or _getframe(1)
    while frame and len(places) < _MOST_FRAMES:
        if path := project_path(root, frame.f_code.co_filename):
            places.append(Place(path, frame.f_lineno))
        elif frame.f_globals.get("__name__") in ("_pytest.runner", "_pytest.main"):
            break  # What lies beyond has started pytest, or wraps each of its tests.
        frame = frame.f_back
    return tuple(places)


def defined_at(root: Path, function: object) -> tuple[Place, ...]:
    """Return the first line of a function, method or partial, or nothing if it is not the project's."""
    inner: object = function.func if isinstance(function, partial) else function  # pyright: ignore
    code: CodeType | None = inner.__code__ if isinstance(inner, FunctionType | MethodType) else None
    path = code and project_path(root, code.co_filename)
    return (Place(path, code.co_firstlineno),) if path and code else ()


@cache
def project_path(root: Path, file: str) -> str | None:
    """Return a source file's path from the root, or None if it is not one of the project's own."""
    inside = str(root).rstrip(sep) + sep
    if not file.startswith(inside) or file.startswith(_FIELDTAPE + _PYTHON):
        return None
    path = file.removeprefix(inside).replace(sep, "/")
    return None if _INSTALLED.search(path) else path


def is_test_code(place: Place) -> bool:
    """Whether a place lies in tests or their support, going by its path."""
    return bool(_TEST_CODE.search(place.path))


def read_test_code(root: Path, file: str) -> bytes:
    """Return a file's source if it is among the project's tests or their support, and else nothing."""
    if not _TEST_CODE.search(project_path(root, file) or ""):
        return b""
    with FileIO(file) as opened:
        return opened.readall()
