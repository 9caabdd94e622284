"""Match the object that a method was called on, whatever earlier calls have done to it.

An object is known by the attributes that its caller gave it. What its recorded methods changed since is
compared only for a call that itself changes nothing, so that a counter does not fix the order of the calls.
"""

import hashlib
import json
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from ....cassettes.kinds.function import UNCHANGED
from ....cassettes.model import FunctionRequest
from ....cassettes.redaction.redactor import Redactor
from ...tape.active import ActiveTape
from . import descriptions
from .descriptions import Description

_Facts = dict[str, dict[str, Any]]  # By attribute.
_MAX_HINTS = 64


@dataclass
class _History:
    """One object, from its first call on."""

    tape: "weakref.ref[ActiveTape]"
    #: Its attributes as its caller left them, and as the last call did.
    given: _Facts = field(default_factory=_Facts)
    left: _Facts = field(default_factory=_Facts)
    #: The attributes that a real call changed in a way which a replay does not.
    lost: set[str] = field(default_factory=set[str])
    running: int = 0
    started: int = 0
    #: Keeps an object alive that takes no weak reference, so that no other gets its id.
    held: object = None


_lock = threading.RLock()
_histories: dict[int, _History] = {}
_redactors: weakref.WeakKeyDictionary[ActiveTape, Redactor] = weakref.WeakKeyDictionary()
_answers: weakref.WeakKeyDictionary[ActiveTape, dict[object, tuple[list[Any], bytes]]] = (
    weakref.WeakKeyDictionary()
)


class Receiver:
    """The `self` or `cls` of one call, or an object that the caller put into a tool's context."""

    def __init__(self, value: Any, tape: ActiveTape, skipped: set[str], prefix: str = "") -> None:
        """`prefix` goes before the names of its attributes."""
        self._prefix = prefix
        self._value = value
        self._tape = tape
        self._skipped = skipped
        with _lock:
            self._described = descriptions.describe(value, skipped)
            self._before = _facts(self._described)
            history = self._history = _histories.get(id(value)) or _History(weakref.ref(tape))
            if not history.running:
                by_methods = {name for name, facts in self._before.items() if history.left.get(name) == facts}
                given = {name: facts for name, facts in self._before.items() if name not in by_methods}
                history.given = given | {
                    name: history.given[name] for name in by_methods & history.given.keys()
                }
                history.left = self._before
            self._given, self.lost = history.given, history.lost
            # What was done under another tape depends on which tests ran before. And a framework runs
            # the tools that share a context in any order.
            self._is_comparable = history.tape() is tape and not history.running and not prefix

    def parts(self) -> tuple[dict[str, Any], dict[str, Any] | None, dict[str, Any]]:
        """Return its attributes as they were given, as they are if that can be compared, and its hints."""
        kept = {name: each for name, each in self._described.items() if name not in self.lost}
        given, now = _flat(self._given), _flat(_facts(kept))
        hints = {name: hint for each in kept.values() for name, hint in each.hints.items()}
        hints |= {name: fact for name, fact in now.items() if given.get(name, UNCHANGED) != fact}
        given, now, hints = (
            {self._prefix + name: item for name, item in part.items()} for part in (given, now, hints)
        )
        return given, now if self._is_comparable else None, hints

    def begin(self) -> None:
        """Note that the call begins, for real or replayed."""
        with _lock:
            # A call in another thread may have begun the object's history meanwhile.
            history = self._history = _histories.get(id(self._value), self._history)
            if id(self._value) not in _histories:
                _histories[id(self._value)] = history
                history.held = self._value
                with suppress(TypeError):
                    weakref.finalize(self._value, _forget, id(self._value), history)
                    history.held = None
            history.running += 1
            history.started += 1
            self._started = history.started

    def end(self) -> bool:
        """Note that the call has ended. Return whether the object stayed as it was, with no other call."""
        with _lock:
            history = self._history
            history.running -= 1
            history.left = _facts(descriptions.describe(self._value, self._skipped))
            if not history.running and history.left == history.given and history.held is not None:
                _forget(id(self._value), history)
            return history.left == self._before and history.started == self._started

    def is_ambiguous(self, request: FunctionRequest, arguments: bytes, result: bytes) -> bool:
        """Whether another object that looks the same gave another answer, for a reason that is hidden."""
        has_facts = len(_flat(self._given)) > 1
        hidden = [
            part
            for name, each in self._described.items()
            if not has_facts
            or descriptions.is_parameter(self._value.__class__, name)
            or _is_text(each.hidden)
            for part in each.hidden
        ]
        if not hidden:
            return False
        call = request.function, request.receiver, request.hints, arguments
        other, answer = _answers.setdefault(self._tape, {}).setdefault(call, (hidden, result))
        same = len(hidden) == len(other) and all(map(_is_same, hidden, other))
        return answer != result and not same


def described(request: FunctionRequest, receivers: Iterable[Receiver], tape: ActiveTape) -> FunctionRequest:
    """Add a call's objects to its request."""
    given: dict[str, Any] = {}
    now: dict[str, Any] | None = {}
    hints: dict[str, Any] = {}
    for its_given, its_now, its_hints in (receiver.parts() for receiver in receivers):
        given |= its_given
        hints |= its_hints
        now = None if now is None or its_now is None else now | its_now
    state = None if now is None else UNCHANGED if now == given else _dump(now)
    digests = " ".join(_digests(hints, tape)) or None
    return replace(request, receiver=_dump(given), state=state, hints=digests, unsure=_dump(hints))


def _digests(hints: dict[str, object], tape: ActiveTape) -> Iterator[str]:
    """Yield a digest of each hint that holds no secret. A library's insides are not for reading."""
    for name, value in islice(hints.items(), _MAX_HINTS):
        text = json.dumps({name: value})
        if value.__class__ in (str, dict):
            if tape not in _redactors:
                _redactors[tape] = tape.new_redactor()
            if _redactors[tape].shown_text(text) != text:
                continue
        yield hashlib.sha256(text.encode()).hexdigest()[:8]


def _forget(key: int, history: _History) -> None:
    if _histories.get(key) is history:
        del _histories[key]


def _is_text(parts: list[Any]) -> bool:
    return any(isinstance(part, str) for part in parts)


def _is_same(one: Any, other: Any) -> bool:
    return one is other or (isinstance(one, str) and one == other)


def _facts(described: dict[str, Description]) -> _Facts:
    return {name: each.facts for name, each in described.items()}


def _flat(facts: _Facts) -> dict[str, Any]:
    return {name: fact for each in facts.values() for name, fact in each.items()}


def _dump(facts: dict[str, Any]) -> str:
    return json.dumps(facts, ensure_ascii=False, sort_keys=True)
