"""Keep what `pytest --fieldtape-doubles` observed, in a folder that git ignores.

The file holds each test as of the last run of that test.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...cassettes._base import files
from ...cassettes._base.text import to_bytes
from ...cassettes.errors import FieldtapeError
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from .entries import DAMAGE, Entry, Observed, Run, from_entry

FILE = ".fieldtape/doubles.json"
_VERSION = 1
_MAX_SIZE = 2**30


def load(settings: Settings) -> list[Observed] | None:
    """Return the stored observations, or None if no run has stored any. Raises `FieldtapeError`."""
    if not os.path.lexists(settings.root / FILE):
        return None
    try:
        return list(_observed(_read(settings), settings))
    except DAMAGE:
        raise FieldtapeError(
            f"Cannot read {FILE}: it is damaged, or another release wrote it.\n"
            "Write it again: pytest --fieldtape-doubles"
        ) from None


def save(
    settings: Settings, run: Run, tests: Mapping[str, list[Entry]], is_gone: Callable[[str], bool]
) -> None:
    """Replace the entries of the tests that ran, and drop those of tests that no longer exist."""
    path, redactor, paths = settings.root / FILE, Redactor(settings), MachinePaths(settings.root)
    how = _run_to_data(run, settings, redactor)
    new = {redactor.text(test): entries for test, entries in tests.items()}
    with files.locked(path, FILE):
        runs: list[dict[str, Any]] = []
        with suppress(*DAMAGE):
            stored = _read(settings)
            list(_observed(stored, settings))  # A damaged file is not carried on.
            runs = stored
        for old in runs:
            rootdir = settings.root / old["how"]["rootdir"]
            is_ours = old["how"]["rootdir"] == how["rootdir"]
            old["tests"] = {
                test: entries
                for test, entries in old["tests"].items()
                if os.path.exists(rootdir / test.partition("::")[0])
                and not (is_ours and (test in new or is_gone(paths.restore_text(test))))
            }
        runs.append(
            {"how": how, "tests": {test: entries for test, entries in sorted(new.items()) if entries}}
        )
        files.replace(path.with_name(".gitignore"), b"*\n")
        document = {"version": _VERSION, "runs": [each for each in runs if each["tests"]]}
        files.replace(path, json.dumps(document).encode())


def _read(settings: Settings) -> list[dict[str, Any]]:
    document = json.loads(files.content(settings.root / FILE, _MAX_SIZE))
    if document["version"] != _VERSION:
        raise ValueError
    return list(document["runs"])


def _observed(runs: list[dict[str, Any]], settings: Settings) -> Iterator[Observed]:
    paths = MachinePaths(settings.root)
    for stored in runs:
        run = _run_from_data(stored["how"], settings, paths)
        for test, entries in stored["tests"].items():
            yield from (from_entry(entry | {"test": test}, run, paths) for entry in entries)


def _run_to_data(run: Run, settings: Settings, redactor: Redactor) -> dict[str, Any]:
    # Whoever reads the file may be installed elsewhere, so the interpreter goes by its folder.
    folder, name = os.path.split(run.python)
    hidden = redactor.text(folder)
    redactor.learn_data(to_bytes(" ".join(run.options)))
    return {
        "python": f"{hidden}/{name}" if hidden.startswith("<path:") else "",
        "rootdir": os.path.relpath(run.rootdir, settings.root),
        "folder": os.path.relpath(run.folder, settings.root),
        "options": [redactor.text(option) for option in run.options],
    }


def _run_from_data(how: dict[str, Any], settings: Settings, paths: MachinePaths) -> Run:
    python = paths.restore_text(str(how["python"]))
    return Run(
        python if os.path.isfile(python) else sys.executable,
        Path(os.path.normpath(settings.root / how["rootdir"])),
        Path(os.path.normpath(settings.root / how["folder"])),
        tuple(paths.restore_text(str(option)) for option in how["options"]),
    )
