"""What is the same in all takes, and so what to assert, and what varies."""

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
from .aspects import ANSWER, Aspects

_MOST_PLACES = 40


class Summary(NamedTuple):
    """One call across the takes."""

    title: str
    same: list[str]
    varies: list[str]


def summaries(cassette: Cassette) -> Iterator[Summary]:
    """A summary for each call: the first of its kind in every take, the second, and so on."""
    alike: dict[tuple[object, ...], list[Interaction]] = defaultdict(list)
    seen: Counter[tuple[object, ...]] = Counter()
    for call in cassette.interactions:
        what = call.test, KINDS[call.kind].title(call.request), call.request.case if HTTP.owns(call) else None
        seen[call.take, *what] += 1
        alike[*what, seen[call.take, *what]].append(call)
    for (_, title, case, number), calls in alike.items():
        title = f"case {LooseJson(framing.json_value(str(case)))['id'].json}" if case else title
        summary = Summary(f"{title}" + f" (call {number})" * (number != 1), [], [])
        if len(calls) < cassette.takes:
            summary.varies.append(f"it is made in only {len(calls)} of the takes")
        _fill(
            summary,
            [_of_tools(each) if jsonrpc.is_dialog(each.stdin) else Aspects.of(each) for each in calls],
        )
        yield summary


def _of_tools(dialog: Interaction) -> Aspects:
    """An MCP session by its tools, without the protocol around them."""
    runs = mcp.tools_called(dialog)
    aspects = Aspects({"tools called": " > ".join(each.name for each in runs) or "none"})
    for each in runs:
        aspects.values.setdefault(f"tool {each.name}", []).append(
            {"arguments": each.arguments, "result": each.text}
        )
    return aspects


def _fill(summary: Summary, takes: Sequence[Aspects]) -> None:
    _note(summary, [each.facts for each in takes])
    is_model = any(ANSWER in each.outputs for each in takes)
    for place in [ANSWER] if is_model else dict.fromkeys(place for each in takes for place in each.outputs):
        outputs = [each.outputs.get(place, b"") for each in takes]
        if not any(outputs):
            continue
        layouts = [*map(layout.of, outputs)]
        _note(summary, [{f"{place}, shape": each.kind} for each in layouts])
        wordings = len(set(outputs))
        (summary.varies if wordings > 1 else summary.same).append(
            f"{place}: {count(wordings, 'distinct wording')}"
        )
        if all(each.kind == "JSON" for each in layouts):
            _note(
                summary,
                [
                    dict(_leaves(f"{place} $", [value for group in each.values.values() for value in group]))
                    for each in layouts
                ],
            )
        else:
            _note_words(summary, place, [*map(to_text, outputs)])
    _note(
        summary,
        [
            {
                where: text
                for place, values in each.values.items()
                for where, text in _leaves(f"{place} $", values)
            }
            for each in takes
        ],
    )


def _leaves(place: str, values: list[Any]) -> Iterator[tuple[str, str]]:
    yield from _leaves_of(place, values[0] if len(values) == 1 else values, 0)


def _leaves_of(place: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value and depth < 8:
        for key, each in cast(dict[str, Any], value).items():
            yield from _leaves_of(f"{place}.{key}", each, depth + 1)
    else:
        yield place, json.dumps(value, ensure_ascii=False)


def _note(summary: Summary, takes: Sequence[dict[str, str]]) -> None:
    for place in list(dict.fromkeys(place for each in takes for place in each))[:_MOST_PLACES]:
        values = Counter(each.get(place, "absent") for each in takes)
        if len(values) == 1:
            summary.same.append(f"{place}: {shorten(next(iter(values)), 100)}")
        elif len(values) <= 4 and max(map(len, values)) <= 60:
            summary.varies.append(
                f"{place}: {', '.join(f'{value} ({times})' for value, times in values.most_common())}"
            )
        else:
            summary.varies.append(f"{place}: {count(len(values), 'distinct value')}")
            _note_words(summary, place, list(values))


def _note_words(summary: Summary, place: str, texts: Sequence[str]) -> None:
    patterns = {
        "numbers": r"(?<![\w.])\d+(?:[.,]\d+)*(?!\w)",
        "names": r"(?<=[\w,] )[A-Z][a-z]+\b|\b[A-Z]+-?\d+\b",
    }
    for what, pattern in patterns.items():
        candidates = dict.fromkeys(
            each for text in texts for each in re.findall(pattern, text[:20_000])[:200]
        )
        if shared := [
            each for each in candidates if all(re.search(rf"\b{re.escape(each)}\b", text) for text in texts)
        ]:
            summary.same.append(f"{place}, {what}: {', '.join(shared[:20])}")
