"""Pair the caller's own secrets with those of the recordings, and put them into the output.

Any value fits a secret's placeholder, since another machine has other keys. Of recordings that differ only
in a secret, the one whose check or variable agrees is the better one.
"""

import os
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from ...capture.made_values import project_source
from ...cassettes._base.text import to_bytes
from ...cassettes._base.trees import texts_in
from ...cassettes.model import Interaction, Request, Secret
from ...cassettes.model.secret import Identity
from ...cassettes.redaction.lengths import states_lengths
from ...cassettes.redaction.placeholders import SECRET, Edit, apply
from ...cassettes.redaction.stand_ins.forms import stand_in_for
from ...cassettes.secrets import basic_credentials, checks, encodings
from ...cassettes.secrets.checks import checks_behind
from ...cassettes.secrets.heuristics import names_password
from .templates import matches_ignoring_secrets

_SAME, _LIKELY, _OTHER = 0, 1, 2
_FEW = 4  # Looking through these is quicker than making a table.
_MOST_ESCAPES = 16
_SLIPS = range(1, 9)
_SHORTEST_STAND_IN = 6  # A shorter one comes up by chance.


def holds_stand_in(request: Request, given: bytes) -> bool:
    """Whether a call sends back a stand-in that this process has played, in any encoding."""
    data = b"\n".join([*map(to_bytes, texts_in(request)), given])
    values = (value for value in list(checks.of_stand_ins) if len(value) >= _SHORTEST_STAND_IN)
    spellings = (each for value in values for each in encodings.spellings(value, nested=False))
    return any(each.term in data and any(each.find(data)) for each in spellings)


def length_hint(recorded: bytes, asked: bytes) -> str | None:
    """Say what to do if an input may differ only because it states the length of a secret."""
    found = SECRET.search(recorded)
    if not found or matches_ignoring_secrets(recorded, asked):
        return None
    if not asked.endswith(SECRET.split(recorded)[-1]) or not states_lengths(asked):
        return None
    return (
        f"This input states its own lengths. If {found[1].decode()} has another length here than in the "
        "recording,\ngive it a made-up value that is as long as the real one."
    )


class SentSecrets:
    """This run's values of the secrets that the caller sends."""

    def __init__(self) -> None:
        self._values: dict[Identity, bytes] = {}
        #: The check of each value that has agreed with a recording's.
        self._confirmed: dict[bytes, str] = {}
        self._variables: set[str] = set()
        #: The ways in which the marked secrets are escaped.
        self._escapes: list[str] = []

    def add(self, recording: Interaction) -> None:
        """Take note of a recording's secrets."""
        self._variables.update(secret.variable for secret in recording.secrets if secret.variable)

    def is_bound(self, recording: Interaction, placeholder: bytes, sent: bytes) -> bool:
        """Whether an earlier call has sent this value for one of the caller's own secrets."""
        secret, value = _read(recording, placeholder, sent)
        return not secret.given_by and value == self._values.get(secret.identity)

    def cost(self, recording: Interaction, placeholder: bytes, sent: bytes) -> int:
        """Say how unlikely it is that a call's value is a recording's secret."""
        secret, value = _read(recording, placeholder, sent)
        if sent == placeholder or value == self._values.get(secret.identity):
            return _SAME
        if secret.check is None:
            return _SAME if value == _value_of(secret.variable or secret.name) else _LIKELY
        if secret.check in checks_behind(value):
            is_another_variable = not secret.variable and value in map(_value_of, self._variables)
            return _OTHER if is_another_variable else _SAME
        return _LIKELY if secret.variable and _may_come_from(secret.variable, value) else _OTHER

    def refuses(self, recording: Interaction, placeholder: bytes, sent: bytes) -> bool:
        """Whether a call's value is known to be another secret than the recording's."""
        secret, value = _read(recording, placeholder, sent)
        if secret.given_by and not SECRET.fullmatch(value):
            return not any(_was_given(secret, each) for each in (value, *basic_credentials(value)))
        if not secret.check or secret.check in checks_behind(value):
            return False
        if value not in self._confirmed:
            return any(_is_at_hand(secret, part) for part in _parts_with_check(value, secret.check))
        return not (secret.variable and _may_come_from(secret.variable, value))

    def is_another_password(
        self, recording: Interaction, placeholder: bytes, sent: bytes, *, is_known: bool = False
    ) -> bool:
        """Whether a call's password is not a recording's.

        One that a variable held may be another here, unless the call's `is_known` from another recording.
        """
        secret, value = _read(recording, placeholder, sent)
        is_password = names_password(secret.name.partition(".")[0]) or bool(basic_credentials(value))
        if not is_password or not secret.check or value is placeholder:
            return False
        if secret.variable and (not is_known or _may_come_from(secret.variable, value)):
            return False
        return secret.check not in checks_behind(value)

    def bind(self, recording: Interaction, placeholder: bytes, sent: bytes) -> None:
        """Remember what a call sent in the place of a secret."""
        secret, value = _read(recording, placeholder, sent)
        if value is not placeholder:
            self._values[secret.identity] = value
            if secret.check and secret.check in checks_behind(value):
                self._confirmed[value] = secret.check

    def edits(self, recording: Interaction, data: bytes, more: Mapping[bytes, bytes]) -> Iterator[Edit]:
        """Yield edits that give each placeholder this run's value, one from `more`, or else its stand-in."""
        if not (placeholders := list(SECRET.finditer(data))):
            return
        unbound = (_read(recording, old, new) for old, new in more.items() if old.startswith(b"<"))
        values = {secret.identity: value for secret, value in unbound if not SECRET.fullmatch(value)}
        secrets = [_secret_at(recording, found[0]) for found in placeholders]
        as_recorded = [
            Edit(*found.span(), encodings.encode(stand_in_for(secret), encoding))
            for found, (secret, encoding) in zip(placeholders, secrets, strict=True)
            if secret.form
        ]
        is_free = cache(lambda: not states_lengths(apply(data, as_recorded)))
        for found, (secret, encoding) in zip(placeholders, secrets, strict=True):
            value = values.get(secret.identity, self._values.get(secret.identity))
            if secret.form:
                stand_in = stand_in_for(secret)
                old, new = (encodings.encode(each, encoding) for each in (stand_in, value or b""))
                fits = len(value or b"") == len(stand_in) and len(new) == len(old)
                if not value or not (fits or (encodings.only_escapes(encoding) and is_free())):
                    value = stand_in
            if value is not None:
                yield Edit(*found.span(), encodings.encode(value, encoding))

    def marks(self, recording: Interaction, placeholder: bytes) -> Iterator[str]:
        """Yield the check and the variable of a recording's secret."""
        secret, encoding = _secret_at(recording, placeholder)
        encoding, _ = encodings.without_length(encoding)
        if not encodings.only_escapes(encoding):
            encoding = ""
        if encoding not in self._escapes and len(self._escapes) < _MOST_ESCAPES:
            self._escapes.append(encoding)
        return (f"{mark} {encoding}" for mark in (secret.check, secret.variable) if mark)

    def clues(self, value: bytes) -> Iterator[str]:
        """Yield the marks of the secrets that a call's value may be, read as each was written."""
        for encoding in self._escapes:
            plain = encodings.decode_escapes(value, encoding)
            variables = (name for name in self._variables if _may_come_from(name, plain))
            yield from (f"{mark} {encoding}" for mark in (*checks_behind(plain), *variables) if mark)


def _read(recording: Interaction, placeholder: bytes, sent: bytes) -> tuple[Secret, bytes]:
    """Return a placeholder's secret, and the value that was sent, or the placeholder if that is unknown."""
    secret, encoding = _secret_at(recording, placeholder)
    encoding, _ = encodings.without_length(encoding)
    if sent == placeholder or (encoding and not encodings.only_escapes(encoding)):
        return secret, placeholder
    return secret, encodings.decode_escapes(sent, encoding) if encoding else sent


def _secret_at(recording: Interaction, placeholder: bytes) -> tuple[Secret, str]:
    """Return the secret that a placeholder names, and its encoding there."""
    name, encoding = _parts_of(placeholder)
    for secret in recording.secrets[:_FEW]:
        if secret.name == name:
            return secret, encoding
    return recording.secrets_by_name.get(name) or Secret(name), encoding


@lru_cache(maxsize=256)
def _parts_of(placeholder: bytes) -> tuple[str, str]:
    found = SECRET.fullmatch(placeholder)
    assert found
    return found[1].decode(), (found[2] or b"").decode()


@lru_cache(maxsize=256)
def _parts_with_check(value: bytes, check: str) -> list[bytes]:
    """Return what may be the recorded secret, in a value that has a little more, such as quotes."""
    cuts = [(1, 1), *((size, 0) for size in _SLIPS), *((0, size) for size in _SLIPS)]
    parts = (value[start : len(value) - end] for start, end in cuts)
    return [part for part in parts if len(part) >= _SHORTEST_STAND_IN and check in checks.checks_of(part)]


def _was_given(secret: Secret, value: bytes) -> bool:
    """Whether a value stands in for a secret that an answer gave, or is the one that a live fixture got."""
    if value in checks.of_stand_ins:
        return checks.of_stand_ins[value] == secret.check or (value, secret.given_as) in checks.played_as
    # A JWT's check would let one with another signature pass.
    may_be_real = secret.given_by != "answer" and not (secret.given_as and value.startswith(b"eyJ"))
    return may_be_real and secret.check in checks.checks_of(value)


def _is_at_hand(secret: Secret, value: bytes) -> bool:
    """Whether this machine has a value as it is. A check alone would fit one value in 256."""
    if secret.variable:
        return value == _value_of(secret.variable)
    return project_source.has(b'"%s"' % value, b"'%s'" % value)


def _may_come_from(variable: str, value: bytes) -> bool:
    """Whether a value holds a variable's, or takes the place of one that is not set here."""
    here = _value_of(variable)
    return here in value or here in basic_credentials(value)


def _value_of(variable: str) -> bytes:
    return to_bytes(os.environ.get(variable, "")).strip()
