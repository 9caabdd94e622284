"""Whether the world has moved on: what the project's newer captures say of its older ones."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...cassettes.model import Cassette
from ...cassettes.protocols.http.matching import host_of


class Seen(NamedTuple):
    """A version of a program on a target, or the version behind a model's name on a server."""

    captured_at: dt.datetime
    version: str
    path: str
    label: str


class MovedOn(NamedTuple):
    """A cassette that holds an older version than the project has seen since."""

    path: str
    rule: str
    message: str


class Versions:
    """Collects the versions in sealed cassettes."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, str, str], dict[tuple[str, str], Seen]] = {}

    def note(self, cassette: Cassette, path: str) -> None:
        """Take in a cassette's versions."""
        for interaction in cassette.interactions:
            source = interaction.source
            if (
                source.server
                and source.name != source.server
                and (model := interaction.model)
                and model.asked_for
            ):
                thing, version = ("model", model.asked_for, host_of(source.server)), model.name
            elif not source.server and source.name and _numbers(source.version or ""):
                thing, version = ("program", source.name, source.target or ""), source.version or ""
            else:
                continue
            self._seen.setdefault(thing, {})[path, version] = Seen(
                interaction.captured_at, version, path, source.label
            )

    def moved_on(self) -> Iterator[MovedOn]:
        """Each cassette that a newer capture has overtaken, the stale ones of each thing first."""
        for (kind, name, _), by_place in self._seen.items():
            latest = {each.version: each for each in sorted(by_place.values())}
            for old in by_place.values():
                newer = [each for each in latest.values() if each.captured_at >= old.captured_at]
                if kind == "model":
                    new = max(newer)
                    if new.version != old.version:
                        yield MovedOn(
                            old.path,
                            "stale",
                            f"is stale: {name} was {old.version} then, and {_since(new)} {new.version}",
                        )
                    continue
                new = max(newer, key=lambda each: _numbers(each.version))
                was, now = _numbers(old.version), _numbers(new.version)
                if now > was:
                    rule = "stale" if now[0] > was[0] else "behind"
                    yield MovedOn(
                        old.path, rule, f"is {rule}: it holds {old.label}, and {_since(new)} {new.version}"
                    )


def _since(new: Seen) -> str:
    return f"{new.path} (captured {new.captured_at:%Y-%m-%d}) shows"


def _numbers(version: str) -> tuple[int, ...]:
    """The major and the minor version, or nothing."""
    found = re.match(r"(\d{1,9})(?:\.(\d{1,9}))?", version)
    return (int(found[1]), int(found[2] or 0)) if found else ()
