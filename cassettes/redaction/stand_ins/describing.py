"""Describe the secrets of a recording: where each came from, its check, and its form."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..._base.text import to_bytes
from ..._base.trees import texts_in
from ...kinds import KINDS
from ...model import Interaction, Secret
from ...secrets import KnownSecrets, basic_credentials, checks, encodings
from ...secrets.heuristics import looks_random, names_credential
from ..placeholders import SECRET
from . import forms

InteractionT = TypeVar("InteractionT", bound=Interaction[Any, Any])

_PASSWORD = re.compile(r"(?i)pass|pwd?\b|pin\b")
_SIGNATURE = re.compile(r"(?i)sig|hmac|csrf|xsrf|nonce|verifier|challenge|\bstate\b|assertion")
# More values than this under one name are probably made anew for each request.
_MOST_CHOSEN = 4
_PERSONAL_CLAIM = re.compile(
    r"(?i)(?:.*[/:._])?(?:e?mail(?:address)?|(?:sur|nick|given|user)?name|phone.{0,40}|number|picture|profile"
    r"|upn|address|locality|postal_code|formatted|birthdate|ip(?:_?addr(?:ess)?)?)"
)
_SECRET_CLAIM = re.compile(r"(?is)jti|sid|uti|aio|rh|nonce|csrf|.*session.*|\w+_hash|k|.*key|.*pass|pwd?")
_HARMLESS_KEY = re.compile(r"(?i)type|kind|version|region|scopes?|expires?\w*")
_MAX_LOOK_UPS = 100
# A token may have a slash in it, or stand between two.
_WORDS = re.compile(rb"[\w.~%+/-]{12,}+=*"), re.compile(rb"[\w.~%+-]{12,}+")


class Descriptions:
    """Notes who had each secret first, and describes it for the cassette."""

    def __init__(self, known: KnownSecrets) -> None:
        self._known = known
        #: The secrets that an answer gave to a fixture or an earlier capture, with their origins.
        self.lent: dict[bytes, Secret] = {}
        self._given_by: dict[str, str] = {}
        self._secrets: dict[str, Secret] = {}
        self._sent: list[str] = []
        self._written_out: set[str] = set()
        self._sent_as: Counter[str] = Counter()
        self._salt: int | None = None
        self._recording: Sequence[Interaction] = ()
        self._visible: bytes | None = None
        self._is_visible: dict[str, bool] = {}

    def note(self, clean: Interaction) -> None:
        """Note the secrets of a redacted interaction. The first place of each tells where it came from."""
        if any(label.startswith("secret:") for label in clean.redacted):
            for is_sent, data in _parts(clean):
                if is_sent:
                    self.note_sent([data])
                else:
                    self._given_by |= {name: "answer" for name in _names(data) if name not in self._given_by}

    def note_sent(self, texts: Iterable[bytes]) -> None:
        """Note that the caller had the secrets behind the placeholders in some texts."""
        for name in (name for text in texts for name in _names(text)):
            if name not in self._given_by:
                self._given_by[name] = "caller"
                self._sent.append(name)
                self._sent_as[_without_number(name)] += 1

    def in_container(self, placeholder: bytes, *, is_sent: bool) -> bytes:
        """Return the stand-in that a container holds. What the caller sent of its own stays a wildcard."""
        if not (found := SECRET.fullmatch(placeholder)):
            return placeholder
        name, encoding = (part.decode() for part in found.groups(b""))
        if is_sent:
            self.note_sent([placeholder])
        self._given_by.setdefault(name, "answer")
        if is_sent and (
            self._given_by[name] == "caller" or self._known.value_of(name) in self._known.variables
        ):
            return placeholder
        self._written_out.add(name)
        secret = self.of(name, with_form=True)
        assert secret
        self._known.harmless.add(stand_in := forms.stand_in_for(secret))
        return encodings.encode(stand_in, encoding)

    def added_to(self, clean: list[InteractionT]) -> list[InteractionT]:
        """Return the interactions of a recording, which have all been noted, with their secrets described."""
        self._recording, self._visible = clean, None
        return [self._with_secrets(each) if each.redacted else each for each in clean]

    def _with_secrets(self, clean: InteractionT) -> InteractionT:
        labels = (label.partition(":") for label in clean.redacted)
        names = [name for sort, _, name in labels if sort == "secret" and name not in clean.secrets_by_name]
        if not names:
            return clean
        in_output = {name for is_sent, data in _parts(clean) if not is_sent for name in _names(data)}
        in_output |= self._written_out.intersection(names)
        new = filter(None, (self.of(name, with_form=name in in_output) for name in names))
        return replace(clean, secrets=(*clean.secrets, *new))

    def of(self, name: str, *, with_form: bool) -> Secret | None:
        """Describe a secret, or return None if the name is of one that was redacted earlier."""
        if (value := self._known.value_of(name)) is None:
            return None
        if name not in self._secrets:
            self._secrets[name] = self._describe(name, value)
        secret = self._secrets[name]
        if with_form and secret.form is None:
            secret = self._secrets[name] = replace(secret, form=forms.form_of(value, self._is_harmless))
        return secret if with_form else replace(secret, form=None)

    def given_by_answers(self) -> dict[bytes, str]:
        """Return the name of each secret that an answer gave, and that is searched for."""
        values = (
            self._known.value_of(name) for name, each in self._secrets.items() if each.given_by == "answer"
        )
        return {value: name for value in filter(None, values) if (name := self._known.name_of(value))}

    def recognise(self, earlier: Sequence[Interaction], added: Sequence[Interaction]) -> None:
        """Find the secrets that a cassette's answers gave, by form and check, in calls that join it."""
        given = {each for call in earlier for each in call.secrets if each.given_by == "answer" and each.form}
        sent = b"\0".join(data for call in added if given for is_sent, data in _parts(call) if is_sent)
        words = {encodings.unescaped(word)[0] for pattern in _WORDS for word in pattern.findall(sent)}
        words.update(part for word in list(words) for part in basic_credentials(word))
        by_length: dict[int, list[bytes]] = {}
        for word in sorted(word for word in words if looks_random(word, 12)):
            by_length.setdefault(len(word), []).append(word)
        for secret in given:
            alike = by_length.get(len(forms.stand_in_for(secret)), [])
            # Among many ids of a token's length, one would have its check by chance.
            for word in alike if len(alike) <= _MOST_CHOSEN else ():
                has_form = word.startswith(b"eyJ") or forms.form_of(word, self._is_harmless) == secret.form
                if has_form and secret.check in checks.checks_of(word):
                    self._known.learn(_without_number(secret.name), word)
                    self.lent[word] = Secret(secret.name, "capture")

    def _describe(self, name: str, value: bytes) -> Secret:
        parts = {value: name} | {part: self._known.name_of(part) for part in basic_credentials(value)}
        for part, part_name in parts.items():
            if variable := self._known.variables.get(part):
                return Secret(name, variable=variable, check=self._check(name, value))
            if self._given_by.get(part_name or "") == "answer":
                return Secret(name, "answer", check=checks.checks_of(part)[0])
            if (lent := self.lent.get(part)) and self._given_by.get(name) == "caller":
                return replace(lent, name=name, check=checks.checks_of(part)[0])
        return Secret(name, check=self._check(name, value))

    def _check(self, name: str, value: bytes) -> str | None:
        if self._given_by.get(name) != "caller":
            return checks.checks_of(value)[0]
        # The check of a value that is new in each run could only match by accident, and upset the order.
        is_made_anew = (
            _SIGNATURE.search(name) or b", " in value or self._sent_as[_without_number(name)] > _MOST_CHOSEN
        )
        if is_made_anew and value not in self._known.variables and not _PASSWORD.search(name):
            return None
        if self._salt is None:
            self._salt = checks.salt_for({self._known.value_of(each) or b"" for each in self._sent})
        return checks.checks_of(value)[self._salt]

    def _is_harmless(self, key: str, value: str, is_claim: bool) -> bool:
        if names_credential(key) or any(self._known.replacements(to_bytes(value))):
            return False
        if not is_claim:
            return bool(_HARMLESS_KEY.fullmatch(key))
        if _SECRET_CLAIM.fullmatch(key):
            return False
        return not (_PERSONAL_CLAIM.fullmatch(key) or "@" in value) or self._shows_anyway(value)

    def _shows_anyway(self, text: str) -> bool:
        if text not in self._is_visible and len(self._is_visible) < _MAX_LOOK_UPS:
            if self._visible is None:
                self._visible = b"\0".join(data for each in self._recording for _, data in _parts(each))
            spellings = (text, text.replace("@", "%40"))
            self._is_visible[text] = any(to_bytes(each) in self._visible for each in spellings)
        return self._is_visible.get(text, False)


def _parts(interaction: Interaction) -> Iterator[tuple[bool, bytes]]:
    """Yield the parts of an interaction in their order, each with whether the caller sent it."""
    kind, events = KINDS[interaction.kind], interaction.events
    yield kind.is_requested, to_bytes("\0".join(texts_in(interaction.request)))
    if not interaction.request.streamed:
        events = sorted(events, key=lambda event: event.channel != kind.input)
    yield from ((kind.is_requested and event.channel == kind.input, event.data) for event in events)
    yield False, to_bytes("\0".join(texts_in(interaction.outcome)))


def _names(data: bytes) -> list[str]:
    return [found[1].decode() for found in SECRET.finditer(data)]


def _without_number(name: str) -> str:
    return re.sub(r"\.\d+\Z", "", name)
