"""subprocess-vcr: commands under vcrpy's top level. It stores no stdin, so any matches."""

import base64
import subprocess
from collections.abc import Iterator

from ..errors import Malformed
from ..kinds.process import PROCESS
from ..model import UNDATED, Event, Interaction, ProcessOutcome, ProcessRequest, Source
from ..protocols.loose_json import LooseJson
from .exchange import data_of

NAME = "subprocess-vcr"


def recognises(document: LooseJson) -> bool:
    """Whether a document has this structure."""
    first = next(iter(document["interactions"]), LooseJson(None))
    return bool(first["args"]) and first["returncode"].value is not None


def read(document: LooseJson) -> Iterator[Interaction]:
    """Its commands."""
    for entry in document["interactions"]:
        words = entry["args"]
        argv = ["/bin/sh", "-c", words.text] if words.text else [word.json for word in words]
        if not isinstance(code := entry["returncode"].value, int):
            raise Malformed("has no `returncode`")
        if not argv:
            raise Malformed("has no `argv`")
        request = ProcessRequest(tuple(argv), merged=entry["kwargs"]["stderr"].value == subprocess.STDOUT)
        outcome = ProcessOutcome(exit_code=code, input_left=True)
        PROCESS.check(request, outcome)
        events = [
            Event(0, stream, data) for stream in ("stdout", "stderr") if (data := _output(entry[stream]))
        ]
        yield Interaction(
            PROCESS.name, request, tuple(events), outcome, UNDATED, Source(PROCESS.subject(request))
        )


def _output(stored: LooseJson) -> bytes:
    return base64.b64decode(stored["data"].text) if stored["_binary"] else data_of(stored)
