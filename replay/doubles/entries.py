"""Turn an observation into redacted JSON data, and read that back as untrusted data.

A call that was read has this machine's paths again, and `<secret:NAME>` where it had a secret.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from ...cassettes._base.text import to_bytes
from ...cassettes.errors import Malformed
from ...cassettes.format import decoding, encoding
from ...cassettes.kinds import KINDS
from ...cassettes.model import HttpOutcome, Interaction
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.redaction.redactor import Redactor
from .observation import Observation, Place, Value, ValueType

#: What reading damaged data may raise.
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


def from_entry(entry: Entry, run: Run | None, paths: MachinePaths) -> Observed:
    """Read an entry that names its test. Raises one of `DAMAGE`."""
    seen = Observation(
        (_place(*entry["made_at"][0]), *(_place(*place) for place in entry["made_at"][1:])),
        _text(entry["replaces"]),
        # Only a sealed document is read as it stands, with no default filled in.
        tuple(decoding.restored_interactions(entry["calls"] | {"seal": "none"}, paths)),
        _value_from_data(entry["returned"], paths) if entry["returned"] else None,
        _value_from_data(entry["real"], paths) if entry["real"] else None,
        paths.restore_text(_text(entry["obstacle"])) if entry["obstacle"] else None,
        paths.restore_text(_text(entry["test"])),
        bool(entry["repeated"]),
        _text(entry.get("wrong_type", "")),
        tuple(map(_text, entry.get("optional_keys", ()))),
    )
    return Observed(seen, _text(entry["fingerprint"]), _text(entry["basis"]), run, entry)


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
