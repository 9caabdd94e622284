"""Find the cassettes of a program, a model or an image that has since been captured at another version."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from ....cassettes.model import Cassette
from ....cassettes.protocols.http.matching import host_of


class _Capture(NamedTuple):
    """A target's image or version of a program, or the version behind a model's name on a server."""

    captured_at: dt.datetime
    version: str
    path: str
    label: str


class Outdated(NamedTuple):
    """A cassette that holds an older version than the project has seen since."""

    path: str
    rule: str
    message: str


class Versions:
    """Collects the versions in sealed cassettes."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, str, str], dict[tuple[str, str], _Capture]] = {}

    def add(self, cassette: Cassette, path: str) -> None:
        """Collect the versions of the programs, models and images in a cassette."""
        for interaction in cassette.interactions:
            source, model = interaction.source, interaction.model
            if source.image and source.target:
                short_id = source.image.removeprefix("sha256:")[:12]
                image = _Capture(interaction.captured_at, short_id, path, source.label)
                self._seen.setdefault(("image", source.target, ""), {})[path, short_id] = image
            if source.server and source.name != source.server and model and model.asked_for:
                subject, version = ("model", model.asked_for, host_of(source.server)), model.name
            elif not source.server and source.name and source.version and _major_minor(source.version):
                subject, version = ("program", source.name, source.target or ""), source.version
            else:
                continue
            capture = _Capture(interaction.captured_at, version, path, source.label)
            self._seen.setdefault(subject, {})[path, version] = capture

    def outdated(self) -> Iterator[Outdated]:
        """Yield each cassette that a later capture has made out of date."""
        for (kind, name, _), captures in self._seen.items():
            latest = {capture.version: capture for capture in sorted(captures.values())}
            for old in captures.values():
                newer = [capture for capture in latest.values() if capture.captured_at >= old.captured_at]
                if kind == "image":
                    new = max(newer)
                    # Ids have no order, so two from the same second say nothing.
                    if new.version != old.version and new.captured_at > old.captured_at:
                        message = f"is stale: {name} ran the image {old.version} then, and {_evidence(new)}"
                        yield Outdated(old.path, "stale", message)
                    continue
                if kind == "model":
                    new = max(newer)
                    if new.version != old.version:
                        message = f"is stale: {name} was {old.version} then, and {_evidence(new)}"
                        yield Outdated(old.path, "stale", message)
                    continue
                new = max(newer, key=lambda capture: _major_minor(capture.version))
                was, now = _major_minor(old.version), _major_minor(new.version)
                if now > was:
                    rule = "stale" if now[0] > was[0] else "behind"
                    yield Outdated(old.path, rule, f"is {rule}: it holds {old.label}, and {_evidence(new)}")


def _evidence(new: _Capture) -> str:
    return f"{new.path} (captured {new.captured_at:%Y-%m-%d}) shows {new.version}"


def _major_minor(version: str) -> tuple[int, ...]:
    found = re.match(r"(\d{1,9})(?:\.(\d{1,9}))?", version)
    return (int(found[1]), int(found[2] or 0)) if found else ()
