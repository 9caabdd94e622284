"""Signs that a difference is innocent: a placeholder, a failure, an empty state, an optional key or a map."""

import re
from collections.abc import Sequence

from ....cassettes.shape.forms import is_data
from ..observation import ANY_FIELD, Value

_FILLER = re.compile(
    r"(?:mock|fake|stub)\w*|dummy|test|sample|example|placeholder|some(?:thing)?|any(?:thing)?|whatever"
    r"|foo|bar|baz|hello|world|xxx+|ok(?:ay)?|done|success(?:ful(?:ly)?)?|std(?:out|err)|out(?:put)?|results?"
    r"|response|reply|answer|data|contents?|text|body|command|cmd|line\d*|log|here|an?|the|my|is|this|of|\d"
)
_GARBAGE = re.compile(
    r"(?i)malformed|invalid|garb(?:age|led)|corrupt|unexpected|unpars|truncated"
    r"|no[nt][\W_]?(?:a |valid )?json"
    r"|(?:bad|broken|wrong)[\W_]?(?:json|output|response|type|shape|format|data|payload)"
    r"|no[nt][\W_]?(?:a_)?(?:dict|list)"
)
_TROUBLE = re.compile(
    r"(?i)\W{0,3}(?:[\w.-]{1,30}: )?(?:error|fatal|fail|warn|traceback|usage|notice|deprecat)"
)
_NOTHING = re.compile(r"(?i)\b(?:no|not|nothing|none|empty|0 \w+s)\b")
_FAILED = re.compile(r"(?i)err|fail|denied|invalid|unauth|not.?found|cancel|forbid|time.?out|reject|exceed")
_UNFINISHED = re.compile(r"(?i)pending|queued|running|progress|waiting|incomplete")
#: Single values that protocols send only now and then: trouble, paging, tokens, a model's asides, an end.
_OCCASIONAL = re.compile(
    r"(?i)(?:error|warning|next|prev|continuation|refresh|refusal|reasoning|thinking|cache)\w*"
    r"|\w*(?:cursor|fingerprint)|(?:archiv|cancell?|clos|complet|delet|finish|merg|revok|suspend)ed_?(?:at|by)"
)
#: Keys under which the user chooses the names.
_MAPS = re.compile(
    r"(?i)\w*(?:dependencies|labels|annotations|headers|cookies|versions|packages|properties|tags|variables)"
    r"|env\w*|args|arguments|input|params|form|files|metadata|scripts|rates|releases|networks|services|\w*_?urls"
)
_ENVELOPES = {"data", "result", "results", "response", "payload", "body", "item", "value"}
_NAME = re.compile(r"[_$@]*[A-Za-z]\w*")
_VERSION = re.compile(r"[v^~<>=]*\d+\.\d+(?:\.\d+)?(?:[-+a-z][\w.]*)?")


def is_placeholder(text: str) -> bool:
    """Whether a text only fills a gap, as "some output" does."""
    words = re.findall(r"[a-z\d]+", text[:200].lower())
    if len(words) > 8 or not any(map(str.isalpha, words)):
        return False
    is_marked = len(words) > 1 and words[0].startswith(("mock", "fake", "dummy"))
    return is_marked or all(map(_FILLER.fullmatch, words))


def is_meant_as_garbage(text: str) -> bool:
    """Whether a typed text, or a test's name, says that the answer is broken on purpose."""
    return bool(_GARBAGE.search(text[:300]))


def tells_of_trouble(line: str) -> bool:
    """Whether a line is an error or a warning."""
    return bool(_TROUBLE.match(line))


def tells_of_nothing(lines: Sequence[str]) -> bool:
    """Whether an output is a message such as "No resources found"."""
    return len(lines) < 4 and any(_NOTHING.search(line[:200]) for line in lines)


def is_empty(value: Value) -> bool:
    """Whether a value is null, false, or has nothing in it."""
    if value.type in ("list", "dict"):
        return not value.items and not value.fields
    is_blank = value.type in ("text", "bytes") and not value.text.strip()
    return is_blank or value.type == "none" or value == Value("bool", "False")


def state_of(value: Value) -> str:
    """Return what an answer says of itself: "a failure", "unfinished work" or "a success"."""
    for name, item in value.fields:
        name = name.lower()
        if name in ("error", "errors") and item.type != "unknown" and not is_empty(item) and item.text != "0":
            return "a failure"
        if (name, item.text) in (("ok", "False"), ("success", "False"), ("is_error", "True")):
            return "a failure"
        if name in ("code", "status", "status_code") and re.fullmatch(r"[45]\d\d", item.text):
            return "a failure"
        is_a_notice = name in ("message", "msg", "detail") and len(value.fields) <= 3
        if (is_a_notice or name in ("status", "state")) and item.type == "text":
            if _FAILED.search(item.text):
                return "a failure"
            if _UNFINISHED.search(item.text):
                return "unfinished work"
    return "a success"


def is_optional(key: str, typed: Value, real: Value, *, is_nested: bool) -> bool:
    """Whether a real record without this key of the typed one says nothing about the next record.

    Programs leave out a collection that is empty and a flag that is off. So such a key is an invention
    only if the real record has its content elsewhere, or is another answer altogether.
    """
    ours, theirs = dict(typed.fields), dict(real.fields)
    value = ours[key]
    if _OCCASIONAL.fullmatch(key[:100]) or names_a_map(key) or (is_empty(value) and value.type != "bool"):
        return True
    if value.type not in ("list", "dict", "object") and value != Value("bool", "True"):
        return False
    unused = [item for name, item in theirs.items() if name not in ours and not is_empty(item)]
    is_elsewhere = any(_could_be(value, other) for other in (real, *unused))
    return not is_elsewhere and (is_nested or not ours.keys().isdisjoint(theirs))


def _could_be(typed: Value, real: Value) -> bool:
    if typed.items and real.items:
        typed, real = typed.items[0], real.items[0]
    return typed.type == real.type and dict(typed.fields).keys() <= dict(real.fields).keys()


def names_a_map(key: str) -> bool:
    """Whether the keys under this one are known to be the user's own."""
    return bool(_MAPS.fullmatch(key[:100]))


def is_map(typed: Value, real: Value, key: str) -> bool:
    """Whether the keys of two dicts, found under `key`, are data such as ids or package names."""
    ours, theirs = dict(typed.fields), dict(real.fields)
    if ANY_FIELD in theirs or names_a_map(key) or all(map(is_data, theirs)):
        return True
    values = [value for value in theirs.values() if value.type != "none"]
    if len({value.type for value in (*values, *ours.values())} - {"none", "unknown"}) != 1 or not values:
        return False
    odd = [name for name in ours | theirs if not _NAME.fullmatch(name) or name.isupper()]
    if len(odd) > 1 and 2 * len(odd) >= len(theirs):
        return True
    match values[0].type:
        case "dict" | "object":
            shared = set(dict(values[0].fields)).intersection(
                *(dict(value.fields) for value in (*values, *ours.values()))
            )
            return bool(shared) and _ENVELOPES.isdisjoint(ours | theirs)
        case "text":
            are_versions = all(
                2 * sum(bool(_VERSION.fullmatch(value.text[:100])) for value in side) > len(side)
                for side in (values, ours.values())
            )
            return are_versions and not any("version" in name.lower() for name in ours | theirs)
        case _:
            is_named_by_user = ours.keys().isdisjoint(theirs) or all(map(str.istitle, theirs))
            return is_named_by_user and _ENVELOPES.isdisjoint(ours | theirs) and values[0].type != "list"
