"""Tell whether a suite was written for pytest-vcr or for pytest-recording.

Both have a `vcr` marker and a `vcr` fixture, which mean different things, and pytest must know the fixtures
before it collects. So this reads the suite's files. It reads them all, whichever tests were selected.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest

from ....cassettes._base import files

_VCR, _RECORDING = "pytest-vcr", "pytest-recording"
_SIGNS = {
    _VCR: re.compile(
        r"def (?:vcr_cassette(?:_name)?\(|\w+\([^()]*\bvcr_cassette(?:_name)?\b)|[\"']vcr_cassette[\"']\)"
        # Its `vcr` outlasts a test, and is a `vcr.VCR`.
        r"|scope=.(?:class|module|package|session).*+\s++def \w+\([^()]*\bvcr\s*[,:)]"
        r"|def (?!pytest_)\w+\([^()]*\bvcr\s*[,:)].*+\n(?:(?:[ \t].*+)?\n){0,40}?"
        r".*\bvcr\.(?:register_|use_cas)"
    ),
    _RECORDING: re.compile(r"def (?:pytest_recording_configure|default_cassette_name)\(|mark\.default_cas"),
}
_TEST_FILE = re.compile(r"(?s)(?>.*?(?:test|fixture)).*\.py")
_NOT_THE_SUITE = re.compile(r"\..*|build|dist|cassettes")
_DEPENDENCIES = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "*requirements*.txt", "requirements/*")


def is_pytest_vcr(config: pytest.Config, *, has_pytest_vcr: bool, has_pytest_recording: bool) -> bool:
    """Go by the first of these that points one way: the project's files, what is installed, the flags."""
    signs = _signs_in_tests(config.rootpath) | _sign_in_requirements(config.rootpath)
    if len(signs) == 1:
        return _VCR in signs
    if has_pytest_vcr != has_pytest_recording:
        return has_pytest_vcr
    words = [*config.invocation_params.args, *config.getini("addopts")]
    return any(str(word).startswith(("--vcr-record", "--disable-vcr")) for word in words)


def _sign_in_requirements(root: Path) -> set[str]:
    files = (file for pattern in _DEPENDENCIES for file in root.glob(pattern))
    text = "\n".join(map(_read, files)).replace("_", "-")
    named = {name for name in _SIGNS if name in text}
    return named if len(named) == 1 else set()


def _signs_in_tests(root: Path) -> set[str]:
    by_names: set[str] = set()
    by_layout: set[str] = set()
    has_own_layout = False
    for file in _test_files(root):
        text = _read(file)
        by_names |= {name for name, sign in _SIGNS.items() if "vcr" in text and sign.search(text)}
        has_own_layout |= "def vcr_cassette_dir" in text
        if "mark.vcr" not in text:
            continue
        folder, tests = file.parent / "cassettes", set(re.findall(r"def (test\w*)", text))
        if (folder / file.stem).is_dir():
            by_layout.add(_RECORDING)
        elif any(tests.intersection(re.split(r"[.\[]", each.name)) for each in folder.glob("*.yaml")):
            by_layout.add(_VCR)
    return by_names if has_own_layout else by_names | by_layout


def _test_files(root: Path) -> Iterator[Path]:
    for folder, names in files.walk(root, _NOT_THE_SUITE.fullmatch):
        yield from (folder / name for name in names if _TEST_FILE.fullmatch(name))


def _read(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            return file.read_text(errors="replace")
    return ""
