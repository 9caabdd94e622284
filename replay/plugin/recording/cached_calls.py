"""Keep the recordings that a test's second run skips, because its first run left their answers in a cache.

The next replay begins with an empty cache, and asks for them again.
"""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path

from ....capture.tape.logged_call import LoggedCall
from ....cassettes.format import encoding, nodes
from ....cassettes.format.decoding import Document
from ....cassettes.format.yaml_reader import Node
from ....cassettes.kinds import KINDS
from ....cassettes.model import Interaction
from ....cassettes.settings import Settings
from ....cassettes.store import reading

_WORD = re.compile(r"[\w-]+")


def cached(
    first: Sequence[LoggedCall], second: Sequence[LoggedCall], path: Path, test: str, settings: Settings
) -> Document | None:
    """Return the stored calls that were played in the first run, and have no counterpart in the second."""
    old, new = [*map(_outline, first)], [*map(_outline, second)]
    made_again = set(new)
    skipped = {
        _title(first[place])
        for change, start, end, _, _ in difflib.SequenceMatcher(None, old, new).get_opcodes()
        for place in range(start, end)
        if change == "delete" and old[place] not in made_again
    }
    if not skipped or not path.exists():
        return None
    cassette, document = reading.read_with_document(path, settings)
    if cassette.trust != "sealed":
        return None
    entries: list[Node] = [
        nodes.read_mapping(entry) | nodes.read_mapping(nodes.node({"addition": 1}))
        for call, entry in zip(cassette.interactions, nodes.read_list(document["interactions"]), strict=True)
        if call.test in (None, test) and _title(call) in skipped
    ]
    steps = zip(cassette.recipe, nodes.read_list(document["recipe"]), strict=True)
    recipe = [node for step, node in steps if step.owner == test]
    return encoding.with_parts(document, recipe, entries) if entries and recipe else None


def _title(call: LoggedCall | Interaction) -> str:
    return KINDS[call.kind].title(call.request)


def _outline(call: LoggedCall) -> tuple[str, ...]:
    """Return a call's words, less those that may be ids or temporary names."""
    return tuple(
        word for word in _WORD.findall(_title(call)) if word.strip("-").isalpha() and word[:3] != "tmp"
    )
