"""Read subprocess-vcr's cassettes. They store no stdin, so any input matches."""

import base64
import os
import re
import subprocess
import sys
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
        words, paths = entry["args"], _paths(entry)
        argv = ["/bin/sh", "-c", words.text] if words.text else [word.json for word in words]
        argv = [_with_paths(word, paths) for word in argv]
        if not isinstance(code := entry["returncode"].value, int):
            raise Malformed("has no `returncode`")
        if not argv:
            raise Malformed("has no `argv`")
        request = ProcessRequest(tuple(argv), merged=entry["kwargs"]["stderr"].value == subprocess.STDOUT)
        outcome = ProcessOutcome(exit_code=code, input_left=True)
        PROCESS.check(request, outcome)
        events = (
            Event(0, name, data) for name in ("stdout", "stderr") if (data := _output(entry[name], paths))
        )
        source = Source(PROCESS.subject(request))
        yield Interaction(PROCESS.name, request, tuple(events), outcome, UNDATED, source)


def _paths(entry: LooseJson) -> dict[str, str]:
    """Return this machine's path for each placeholder of the tool's filters that stands for a known one."""
    paths = {"<PYTHON>": sys.executable, "<HOME>": os.path.expanduser("~"), "<TEST_RUNNER_CWD>": os.getcwd()}
    return paths if entry["kwargs"]["cwd"] else paths | {"<CWD>": os.getcwd()}


def _with_paths(text: str, paths: dict[str, str]) -> str:
    return re.sub(r"<[A-Z_]+>", lambda found: paths.get(found[0], found[0]), text)


def _output(stored: LooseJson, paths: dict[str, str]) -> bytes:
    if stored["_binary"]:
        return base64.b64decode(stored["data"].text)
    return body_bytes(LooseJson(_with_paths(stored.text, paths)) if stored.text else stored)
