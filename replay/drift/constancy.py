"""Summarise what stays the same across a cassette's takes, and so can be asserted, and what varies."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from ...cassettes._base.quantities import count
from ...cassettes._base.text import shorten, to_text
from ...cassettes.kinds import HTTP, KINDS, mcp
from ...cassettes.model import Cassette, Interaction
from ...cassettes.protocols import framing, jsonrpc
from ...cassettes.protocols.loose_json import LooseJson
from ...cassettes.shape import layout
from .aspects import MODEL_TEXT, Aspects

_MAX_PLACES = 40
_MAX_DEPTH = 8


class Summary(NamedTuple):
    """One call across the takes."""

    title: str
    same: list[str]
    varies: list[str]


def summaries(cassette: Cassette) -> Iterator[Summary]:
    """Yield a summary for each call. The nth such call of every take counts as the same call."""
    alike: dict[tuple[object, ...], list[Interaction]] = defaultdict(list)
    seen: Counter[tuple[object, ...]] = Counter()
    for call in cassette.interactions:
        key = call.test, KINDS[call.kind].title(call.request), call.request.case if HTTP.owns(call) else None
        seen[call.take, *key] += 1
        alike[*key, seen[call.take, *key]].append(call)
    for (_, title, case, number), calls in alike.items():
        title = f"case {LooseJson(framing.json_value(str(case)))['id'].json}" if case else str(title)
        summary = Summary(title if number == 1 else f"{title} (call {number})", [], [])
        if len(calls) < cassette.takes:
            summary.varies.append(f"it is made in only {len(calls)} of the takes")
        _add_aspects(summary, [*map(_aspects, calls)])
        yield summary


def _aspects(call: Interaction) -> Aspects:
    """Return a call's parts. For an MCP session they are its tool calls, without the protocol around them."""
    if not jsonrpc.is_dialog(call.stdin):
        return Aspects.of(call)
    runs = mcp.tools_called(call)
    aspects = Aspects({"tools called": " > ".join(run.name for run in runs) or "none"})
    for run in runs:
        value = {"arguments": run.arguments, "result": run.text}
        aspects.values.setdefault(f"tool {run.name}", []).append(value)
    return aspects


def _add_aspects(summary: Summary, takes: Sequence[Aspects]) -> None:
    _add_values(summary, [take.exact for take in takes])
    places = dict.fromkeys(place for take in takes for place in take.outputs)
    for place in [MODEL_TEXT] if MODEL_TEXT in places else places:
        outputs = [take.outputs.get(place, b"") for take in takes]
        if not any(outputs):
            continue
        layouts = [*map(layout.of, outputs)]
        _add_values(summary, [{f"{place}, shape": output.kind} for output in layouts])
        wordings = len(set(outputs))
        section = summary.varies if wordings > 1 else summary.same
        section.append(f"{place}: {count(wordings, 'distinct wording')}")
        if all(output.kind == "JSON" for output in layouts):
            _add_values(summary, [_flatten({place: output.all_values}) for output in layouts])
        else:
            _add_shared_words(summary, place, [*map(to_text, outputs)])
    _add_values(summary, [_flatten(take.values) for take in takes])


def _flatten(by_place: dict[str, list[Any]]) -> dict[str, str]:
    leaves: dict[str, str] = {}
    for place, values in by_place.items():
        leaves.update(_leaves(f"{place} $", values[0] if len(values) == 1 else values, 0))
    return leaves


def _leaves(place: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value and depth < _MAX_DEPTH:
        for key, item in cast(dict[str, Any], value).items():
            yield from _leaves(f"{place}.{key}", item, depth + 1)
    else:
        yield place, json.dumps(value, ensure_ascii=False)


def _add_values(summary: Summary, takes: Sequence[dict[str, str]]) -> None:
    for place in list(dict.fromkeys(place for take in takes for place in take))[:_MAX_PLACES]:
        values = Counter(take.get(place, "absent") for take in takes)
        if len(values) == 1:
            summary.same.append(f"{place}: {shorten(next(iter(values)), 100)}")
        elif len(values) <= 4 and max(map(len, values)) <= 60:
            counted = ", ".join(f"{value} ({times})" for value, times in values.most_common())
            summary.varies.append(f"{place}: {counted}")
        else:
            summary.varies.append(f"{place}: {count(len(values), 'distinct value')}")
            _add_shared_words(summary, place, list(values))


def _add_shared_words(summary: Summary, place: str, texts: Sequence[str]) -> None:
    patterns = {
        "numbers": r"(?<![\w.])\d+(?:[.,]\d+)*(?!\w)",
        "names": r"(?<=[\w,] )[A-Z][a-z]+\b|\b[A-Z]+-?\d+\b",
    }
    for what, pattern in patterns.items():
        words = dict.fromkeys(word for text in texts for word in re.findall(pattern, text[:20_000])[:200])
        shared = [word for word in words if all(re.search(rf"\b{re.escape(word)}\b", text) for text in texts)]
        if shared:
            summary.same.append(f"{place}, {what}: {', '.join(shared[:20])}")
