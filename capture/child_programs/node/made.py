"""Take a Node process's evidence of what it has made. node/src/hooks/http/made.ts collects it."""

import string
from typing import Any

from ....cassettes._base.runtime import this_run
from ....cassettes.settings import Settings
from ...tape.context import call_sites

_SHORTEST_WORD, _MOST_WORDS = 5, 500_000
#: The npm package `tmp` makes its names from so many bytes, with these letters.
_TMP_LENGTH, _TMP_LETTERS = 12, (string.digits + string.ascii_uppercase + string.ascii_lowercase).encode()


def note(made: dict[str, Any]) -> None:
    """Remember it for the rest of the run."""
    this_run.node_pids.add(made["pid"])
    if len(this_run.words) > _MOST_WORDS:
        this_run.words.clear()
    for drawn in map(bytes.fromhex, made["draws"]):
        this_run.note_draw(drawn)
        if len(drawn) == _TMP_LENGTH:
            this_run.words.add(bytes(_TMP_LETTERS[byte % len(_TMP_LETTERS)] for byte in drawn))
    for digits in map(str.encode, made["fractions"]):  # Code slices them from either end.
        for length in range(_SHORTEST_WORD, len(digits) + 1):
            this_run.words.update((digits[:length], digits[-length:]))


def note_site(site: str, settings: Settings) -> str:
    """Return a call's file and line as they are stored. What that file holds was typed, and not made."""
    file, _, line = site.rpartition(":")
    this_run.node_sources[file] = None
    return call_sites.location((file, int(line)), settings)
