"""Store on one line what is new in every recording run: times, order, the commit and the machine's variables.

calls 0-2 5; at 2026-08-25T09:31:07Z; seconds 0*3 2; finished 2 1 -*2; ended_ms 90 70 820 35; commit 9fce…
"""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby, repeat

from ..._base.quantities import parse_time, stamp
from ...errors import Malformed
from ...model.records import TIMES
from .. import nodes
from ..yaml_reader import Node

Mapping = dict[str, Node]

#: A call that comes this long after the one before belongs to another run.
_PAUSE = dt.timedelta(minutes=10)
_COMMIT = re.compile(r"[\w+.-]{1,80}")
_MAX_SHARED = 10_000


def can_share(node: Node) -> bool:
    """Whether many calls may share a value. A long one would make a small file costly to read."""
    return len(str(node)) <= _MAX_SHARED


def take_out(entries: Sequence[Mapping], sources: Mapping) -> tuple[list[Node], Mapping]:
    """Take the runs out of some interactions. Returns their lines, and the sources without commits."""
    short: Mapping = {}
    labels: dict[tuple[str, bool], tuple[str, str]] = {}
    dated: list[tuple[str, dt.datetime, int]] = []
    for number, entry in enumerate(entries):
        date, commit = entry.pop("captured_at", None), ""
        if (label := nodes.read_text(entry.get("source", ""))) in sources:
            if (label, bool(date)) not in labels:
                labels[label, bool(date)] = _add_source(sources[label], short, in_run=bool(date))
            entry["source"], commit = labels[label, bool(date)]
        if date:
            dated.append((commit, parse_time(nodes.read_text(date)), number))
    runs: list[tuple[str, dict[int, dt.datetime]]] = []
    last = None
    for commit, time, number in sorted(dated):
        if not last or commit != runs[-1][0] or time - last > _PAUSE:
            runs.append((commit, {}))
        runs[-1][1][number] = last = time
    runs.sort(key=lambda run: min(run[1]))
    return [_line(commit, dict(sorted(times.items())), entries) for commit, times in runs], short


def put_back(lines: Node, entries: Sequence[Mapping], sources: Mapping) -> Mapping:
    """Undo `take_out`, and return the full sources. Raises `Malformed`."""
    full = dict(sources)
    for line in nodes.read_words(lines):
        fields = {key: value for key, _, value in (part.partition(" ") for part in line.split("; "))}
        commit, digest = fields.get("commit"), fields.get("env_digest", "")
        if (commit and not _COMMIT.fullmatch(commit)) or not can_share(digest):
            raise Malformed("one of its `runs` has a `commit` or an `env_digest` that is none")
        columns = {key: _uncounted(fields[key]) for key in TIMES if key in fields}
        try:
            for number, seconds in zip(_numbers(fields["calls"]), _uncounted(fields["seconds"]), strict=True):
                entry = entries[number]
                if "captured_at" in entry:
                    raise ValueError
                entry["captured_at"] = _later(fields["at"], seconds)
                for key, column in columns.items():
                    if (value := next(column, "-")) != "-":
                        nodes.read_mapping(entry["outcome"])[key] = value
                if commit and isinstance(label := entry.get("source"), str) and label in sources:
                    entry["source"] = with_commit = f"{label} at {commit}"
                    if with_commit not in full:
                        if not can_share(sources[label]):
                            raise ValueError
                        full[with_commit] = {**nodes.read_mapping(sources[label]), "commit": commit}
                if entry.get("kind") == "process":
                    _put_back_usual(nodes.read_mapping(entry["request"]), digest)
        except (ValueError, LookupError, OverflowError):
            raise Malformed("one of its `runs` does not fit its interactions and sources") from None
    return full


def _add_source(source: Node, table: Mapping, *, in_run: bool) -> tuple[str, str]:
    """Add a source to the table, and return its label there and its commit."""
    fields = dict(nodes.read_mapping(source))
    commit = nodes.read_text(fields.get("commit", ""))
    if in_run and _COMMIT.fullmatch(commit) and can_share(source):
        del fields["commit"]
    name = fields.get("name")  # With no version in the label, an upgrade changes no interaction.
    label = base = name[:100] if isinstance(name, str) and name else "unknown"
    number = 1
    while table.setdefault(label, fields) != fields:
        number += 1
        label = f"{base} ({number})"
    return label, "" if "commit" in fields else commit


def _line(commit: str, times: dict[int, dt.datetime], entries: Sequence[Mapping]) -> str:
    start = min(times.values())
    spans = (
        [number for _, number in span] for _, span in groupby(enumerate(times), lambda at: at[1] - at[0])
    )
    commands = [entries[number]["request"] for number in times if entries[number]["kind"] == "process"]
    columns = {key: [_take_out_time(entries[number], key) for number in times] for key in TIMES}
    fields = {
        "calls": " ".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans),
        "at": stamp(start),
        "seconds": _counted(str(int((time - start).total_seconds())) for time in times.values()),
        **{key: _counted(column) for key, column in columns.items() if set(column) != {"-"}},
        "commit": commit,
        "env_digest": _take_out_usual([nodes.read_mapping(request) for request in commands]),
    }
    return "; ".join(f"{key} {value}" for key, value in fields.items() if value)


def _take_out_time(entry: Mapping, key: str) -> str:
    entry["outcome"] = outcome = dict(nodes.read_mapping(entry.get("outcome", {})))
    return str(outcome.pop(key, "-"))


def _numbers(spans: str) -> Iterator[int]:
    ends = (span.partition("-") for span in spans.split())
    return chain.from_iterable(range(int(first), int(last or first) + 1) for first, _, last in ends)


def _counted(words: Iterable[str]) -> str:
    """Join words, with `WORD*3` for one that repeats."""
    counts = ((word, len(list(same))) for word, same in groupby(words))
    return " ".join(f"{word}*{times}" if times > 1 else word for word, times in counts)


def _uncounted(text: str) -> Iterator[str]:
    for word, _, times in (each.partition("*") for each in text.split()):
        yield from repeat(word, int(times or 1))


@lru_cache(maxsize=64)
def _later(start: str, seconds: str) -> str:
    return start if seconds == "0" else stamp(parse_time(start) + dt.timedelta(seconds=int(seconds)))


def _take_out_usual(requests: Sequence[Mapping]) -> str:
    """Return the usual `env_digest` of some commands, and leave in each only what is unusual."""
    for request in requests:
        if request.setdefault("chdir", "") == request.get("cwd", "."):
            del request["chdir"]
    digests = [nodes.read_text(request.get("env_digest", "")) for request in requests]
    uses = Counter(digest for digest in digests if digest and can_share(digest))
    usual = max(uses, key=uses.__getitem__, default="")
    for request, digest in zip(requests if usual else (), digests, strict=False):
        request.pop("env_digest", None)
        if digest != usual:
            difference = _difference(usual, digest)
            request |= {"env_except": difference} if len(difference) < len(digest) else {"env_digest": digest}
    return usual


def _put_back_usual(request: Mapping, usual: str) -> None:
    if not request.setdefault("chdir", request.get("cwd", ".")):
        del request["chdir"]
    if "env_except" in request:
        request["env_digest"] = _difference(usual, nodes.read_text(request.pop("env_except")))
    elif not request.setdefault("env_digest", usual):
        del request["env_digest"]


def _difference(one: str, other: str) -> str:
    return ".".join(sorted(set(one.split(".")) ^ set(other.split("."))))
