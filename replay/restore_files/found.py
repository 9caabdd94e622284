"""Compare the test's own files with those that a recorded command found by itself."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from ...capture.file_watch.scratch import Scratch, is_inside
from ...capture.kinds.process.request.found import count_entries, read_text_file, without_random, without_text
from ...capture.kinds.process.request.places import Places
from ...cassettes._base.text import printable, shorten, to_bytes, to_text
from ...cassettes.kinds import named_files
from ...cassettes.model import NamedFile, ProcessInteraction
from ...cassettes.settings import Settings
from ...cassettes.settings.ignore import Ignore
from ..matching.templates import Bindings
from ..matching.wildcards import Wildcards

_LONG_NUMBER = re.compile(r"\d{3,}")


class FoundFiles:
    """Says why a recording does not fit what the scratch folders hold now."""

    def __init__(self, settings: Settings, scratch: Scratch, wildcards: Wildcards) -> None:
        self._scratch, self._wildcards = scratch, wildcards
        self._places, self._ignore = Places(settings.root, ""), Ignore(settings.ignore)

    def mismatch(self, recording: ProcessInteraction, bindings: Bindings) -> str | None:
        """Return the differences, if there are any. Adds the run-made values in the files to `bindings`."""
        if found := list(self._differences(recording, bindings)):
            heading = "It read these by itself, and they are not as they were when it was recorded:"
            advice = "If one differs in every run, put its name in ignore=."
            return "\n    ".join([heading, *found[:10]]) + f"\n  {advice}"
        return None

    def _differences(self, recording: ProcessInteraction, bindings: Bindings) -> Iterator[str]:
        def local(text: str) -> str:
            return to_text(self._wildcards.substitute(to_bytes(text), recording, bindings))

        for old in recording.request.found:
            if not self._is_compared(path := local(old.path)):
                continue
            new = read_text_file(path, self._places)
            twins = [new] if new else (read_text_file(twin, self._places) for twin in _twins(path))
            for twin in filter(None, twins):
                if (more := self._match(old, twin, recording)) is not None:
                    in_name = {} if new else self._wildcards.match(old.path, twin.path, recording)
                    bindings.update(more | (in_name or {}) | bindings)
                    break
            else:
                how = "has other content" if os.path.exists(path) else "is missing"
                yield f"{printable(path)} {how}{_first_change(old.text, new and new.text, local)}"
        for folder in recording.request.listed:
            path = local(folder.path)
            if (
                self._is_compared(path)
                and os.path.isdir(path)
                and (now := count_entries(path)) != folder.entries
            ):
                yield f"{printable(path)} holds {now} entries, not {folder.entries}"

    def _is_compared(self, path: str) -> bool:
        roots = self._scratch.named_in(path) if "\0" not in path else []
        is_scratch = any(is_inside(os.path.realpath(path), root) for root in roots)
        return is_scratch and self._ignore.names.isdisjoint(path.split("/"))

    def _match(self, old: NamedFile, new: NamedFile, recording: ProcessInteraction) -> Bindings | None:
        compared = without_text(new) if old.text is None else new
        if not set(old.digest).isdisjoint(named_files.digests(compared, old.masks)):
            return {}
        if old.text is None or new.text is None:
            return None
        texts = [self._ignore.cut(text) for text in (old.text, new.text)]
        exact = self._wildcards.match(texts[0], texts[1], recording)
        if exact is not None:
            return exact
        return self._wildcards.match(without_random(texts[0]), without_random(texts[1]), recording)


def _twins(path: str) -> Iterator[str]:
    """Yield the paths that may be this one, under names with another random part or long number."""
    folder, name = os.path.split(path)
    for parent in [folder] if os.path.isdir(folder) else _twins(folder):
        with suppress(OSError):
            yield from (os.path.join(parent, each) for each in os.listdir(parent) if _is_like(name, each))


def _is_like(old: str, new: str) -> bool:
    differing = sum(one != other for one, other in zip(old, new, strict=False))
    is_random = len(old) == len(new) and differing >= 4
    return is_random or _LONG_NUMBER.sub("0", old) == _LONG_NUMBER.sub("0", new)


def _first_change(old: str | None, new: str | None, local: Callable[[str], str]) -> str:
    if old is None or new is None:
        return ""
    pairs = zip([*local(old).split("\n"), ""], [*new.split("\n"), ""], strict=False)
    before, after = next(((one, other) for one, other in pairs if one != other), ("", ""))
    return f"\n      - {printable(shorten(before, 2000))}\n      + {printable(shorten(after, 2000))}"
