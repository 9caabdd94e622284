"""Keep what `pytest --fieldtape-doubles` observed, in a folder that git ignores.

The file is redacted like a cassette, and read as untrusted data. A loaded call has this machine's paths
again, and `<secret:NAME>` where it had a secret. It holds each test as of the last run of that test.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from ...cassettes._base import files
from ...cassettes._base.text import to_bytes
from ...cassettes.errors import FieldtapeError, Malformed
from ...cassettes.format import decoding, encoding
from ...cassettes.kinds import KINDS
from ...cassettes.model import HttpOutcome, Interaction
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from .observation import Observation, Place, Value, ValueType

FILE = ".fieldtape/doubles.json"
_VERSION = 1
_MAX_SIZE = 2**30
DAMAGE = (Malformed, OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError)

#: An observation as redacted JSON data.
Entry = dict[str, Any]


class Run(NamedTuple):
    """How pytest was started. It holds no option that selects tests, records or writes a report."""

    python: str
    #: Test ids start from here.
    rootdir: Path
    #: The working folder.
    folder: Path
    options: tuple[str, ...]

    def command(self, tests: Sequence[str]) -> list[str]:
        """Return the command that observes some tests again. Run it in `folder`."""
        options = [*self.options, f"--rootdir={self.rootdir}", "--fieldtape-doubles"]
        return [self.python, "-m", "pytest", *options, *(f"{self.rootdir}/{test}" for test in tests)]


class Observed(NamedTuple):
    """An observation of an earlier run."""

    observation: Observation
    #: Of the double's source, as it was then.
    fingerprint: str
    #: The shape of the recordings that `observation.real` came from.
    basis: str
    #: None if it was read from the committed file.
    run: Run | None
    #: As it is stored, with its test.
    entry: Entry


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


def to_entry(seen: Observation, fingerprint: str, basis: str, redactor: Redactor) -> Entry:
    """Redact an observation for storing."""
    calls = redactor.interactions([_storable(call) for call in seen.calls])
    return {
        "made_at": [list(place) for place in seen.made_at],
        "replaces": seen.replaces,
        "fingerprint": fingerprint,
        "basis": basis,
        "repeated": seen.is_repeated,
        "wrong_type": seen.wrong_type,
        "optional_keys": list(seen.optional_keys),
        "calls": encoding.with_interactions({}, calls),
        "returned": seen.returned and _value_to_data(seen.returned, "", redactor),
        "real": seen.real and _value_to_data(seen.real, "", redactor),
        "obstacle": seen.obstacle and redactor.text(seen.obstacle),
    }


def _storable(call: Interaction) -> Interaction:
    """Mark a call as unfinished if it has no outcome that a real one could have."""
    kind = KINDS[call.kind]
    try:
        kind.check(call.request, call.outcome)
    except Malformed:
        outcome = kind.outcome_type(unfinished=True)
        is_http = isinstance(outcome, HttpOutcome)
        return replace(call, outcome=replace(outcome, closed_early=True) if is_http else outcome)
    return call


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


def from_entry(entry: Entry, run: Run | None, paths: MachinePaths) -> Observed:
    """Read an entry that names its test. Raises one of `DAMAGE`."""
    seen = _observation(entry, paths.restore_text(_text(entry["test"])), paths)
    return Observed(seen, _text(entry["fingerprint"]), _text(entry["basis"]), run, entry)


def _observation(entry: Entry, test: str, paths: MachinePaths) -> Observation:
    return Observation(
        (_place(*entry["made_at"][0]), *(_place(*place) for place in entry["made_at"][1:])),
        _text(entry["replaces"]),
        # Only a sealed document is read as it stands, with no default filled in.
        tuple(decoding.restored_interactions(entry["calls"] | {"seal": "none"}, paths)),
        _value_from_data(entry["returned"], paths) if entry["returned"] else None,
        _value_from_data(entry["real"], paths) if entry["real"] else None,
        paths.restore_text(_text(entry["obstacle"])) if entry["obstacle"] else None,
        test,
        bool(entry["repeated"]),
        _text(entry.get("wrong_type", "")),
        tuple(map(_text, entry.get("optional_keys", ()))),
    )


def _place(path: Any, line: Any) -> Place:
    if os.path.isabs(path) or ".." in path.split("/") or "\0" in path or type(line) is not int or line < 0:
        raise ValueError
    return Place(path, line)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _value_to_data(value: Value, name: str, redactor: Redactor) -> list[Any]:
    text = value.text
    if text and value.type in ("text", "bytes"):
        redactor.learn_data(to_bytes(json.dumps({name: text})))  # Its name may say that it is a secret.
        text = redactor.text(text)
    items = [_value_to_data(item, name, redactor) for item in value.items]
    fields = [[redactor.text(key), _value_to_data(item, key, redactor)] for key, item in value.fields]
    return [value.type, text, items, fields]


def _value_from_data(data: list[Any], paths: MachinePaths) -> Value:
    kind, text, items, fields = data
    if kind not in get_args(ValueType):
        raise ValueError
    return Value(
        kind,
        paths.restore_text(_text(text)),
        tuple(_value_from_data(item, paths) for item in items),
        tuple((paths.restore_text(_text(key)), _value_from_data(item, paths)) for key, item in fields),
    )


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
    python = paths.restore_text(_text(how["python"]))
    return Run(
        python if os.path.isfile(python) else sys.executable,
        Path(os.path.normpath(settings.root / how["rootdir"])),
        Path(os.path.normpath(settings.root / how["folder"])),
        tuple(paths.restore_text(_text(option)) for option in how["options"]),
    )
