"""Read subprocess-vcr's cassettes. They store no stdin, so any input matches."""

import base64
import subprocess
from collections.abc import Iterator

from ..errors import Malformed
from ..kinds.process import PROCESS
from ..model import UNDATED, Event, Interaction, ProcessOutcome, ProcessRequest, Source
from ..protocols.loose_json import LooseJson
from .exchange import body_bytes

NAME = "subprocess-vcr"


def recognises(document: LooseJson) -> bool:
    """Whether a document has this structure."""
    first = document["interactions"].first
    return bool(first["args"]) and first["returncode"].value is not None


def read(document: LooseJson) -> Iterator[Interaction]:
    """Yield the document's commands."""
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
        events = (Event(0, name, data) for name in ("stdout", "stderr") if (data := _output(entry[name])))
        source = Source(PROCESS.subject(request))
        yield Interaction(PROCESS.name, request, tuple(events), outcome, UNDATED, source)


def _output(stored: LooseJson) -> bytes:
    return base64.b64decode(stored["data"].text) if stored["_binary"] else body_bytes(stored)
