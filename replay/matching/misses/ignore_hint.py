"""Offer the `ignore` that mends a miss in which only ids, times and the like differ."""

import json
import re
from collections.abc import Callable, Iterator, Sequence

from ....capture.made_values import spellings
from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.kinds import KINDS
from ....cassettes.model import Interaction, Request
from ....cassettes.protocols.json_diff import Difference
from ....cassettes.settings.ignore import Ignore
from ..wildcards import Wildcards

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_WORD = re.compile(rf"({_UUID}|\d+\.\d+(?:e-\d+)?|[A-Za-z\d]+)")
#: For each form of a volatile word, the pattern that skips it. `{}` is its length.
_FORMS = {
    _UUID: _UUID,
    r"\d+\.\d{3,}(?:e-\d+)?": r"\d+\.\d+(?:e-\d+)?",
    r"\d{5,}": r"\d+",
    r"(?=.*\d|.*[a-z][A-Z].*[a-z][A-Z])[A-Za-z\d]{6,}": r"[A-Za-z\d]{}",
}
_BY_NAME = re.compile(r"(?:variable |option |query |header |cookie |form\.|argument (?!\d))([A-Za-z_][\w-]*)")
_BY_PATH = re.compile(r"(?:body|message \d+)((?:\.[\w-]+|\[\d+\])+)")
_CONTEXT = re.compile(r"[A-Za-z]{,40}[^\w\n\"\\]{0,3}_?\Z", re.ASCII)
_MOST_RULES = 5


def ignore_hint(changes: Sequence[Difference], mends: Callable[[list[str]], bool]) -> str | None:
    """Return the hint, if all that changed looks volatile. `mends` tries some rules on the call."""
    rules: dict[str, None] = {}
    for place, recorded, asked in changes:
        if not (recorded and asked and (found := _rules(place, recorded, asked))):
            return None
        rules |= dict.fromkeys(found)
    if not 0 < len(rules) <= _MOST_RULES or not mends(list(rules)):
        return None
    return (
        "That looks like an id or a time, but none that this run is known to have made.\n"
        f"If it changes from run to run: ignore={json.dumps(list(rules))}"
    )


def fits(recorded: Interaction, request: Request, sent: bytes, ignore: Ignore, wildcards: Wildcards) -> bool:
    """Whether a call agrees with a recording under some rules, as far as its input has come."""
    kind, given = KINDS[recorded.kind], recorded.stream(KINDS[recorded.kind].input)
    if recorded.request.streamed and sent.endswith(b"\n"):
        given = b"".join(given.splitlines(keepends=True)[: len(sent.splitlines())])
    ignore = ignore.with_keys(recorded.request.unmatched)
    keys = ["\0".join(kind.key(each, ignore)) for each in (recorded.request, request)]
    inputs = [to_text(kind.input_key(*each, ignore)) for each in ((recorded.request, given), (request, sent))]
    details = ((old, new) for _, old, new in kind.details(recorded, request, ignore))
    return all(wildcards.pair(old, new, recorded) is not None for old, new in (keys, inputs, *details))


def _rules(place: str, recorded: str, asked: str) -> list[str]:
    old, new = list(_words(recorded)), list(_words(asked))
    if len(old) != len(new):
        return []
    rules: list[str] = []
    for number, (one, other) in enumerate(zip(old, new, strict=True)):
        if one != other:
            if not (pattern := _pattern(one, other)):
                return []
            before = _CONTEXT.search("".join(old[max(0, number - 4) : number])[-40:])
            context = re.escape(before[0]).replace("\\ ", " ").replace("\\-", "-") if before else ""
            rules.append(context + pattern)
    if len(old) <= 3 and (named := _BY_NAME.fullmatch(place)):
        return [named[1]]
    if len(old) <= 3 and (path := _BY_PATH.fullmatch(place)):
        return [f"${path[1]}"]
    return rules


def _words(text: str) -> Iterator[str]:
    """Cut a text into times, words and what lies between them."""
    for number, part in enumerate(re.split(f"({_UUID})", text)):
        data, end = to_bytes(part), 0
        for at, time in () if number % 2 else spellings.find(data):
            if not (data[at - 1 : at] + data[at + len(time) :][:1]).strip(b" \n\"'(),.:;=/_-[]"):
                yield from filter(None, _WORD.split(to_text(data[end:at])))
                yield to_text(time)
                end = at + len(time)
        yield from filter(None, _WORD.split(to_text(data[end:])))


def _pattern(recorded: str, asked: str) -> str | None:
    if spellings.read(to_bytes(recorded)) and spellings.read(to_bytes(asked)):
        return to_text(spellings.pattern_like(to_bytes(recorded))).replace("\\-", "-")
    for form, pattern in _FORMS.items():
        if re.fullmatch(form, recorded) or re.fullmatch(form, asked):
            skipping = pattern.replace("{}", f"{{{len(recorded)}}}")
            if re.fullmatch(skipping, recorded) and re.fullmatch(skipping, asked):
                return skipping
    return None
