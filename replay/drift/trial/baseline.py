"""Let an old cassette answer the tests, although the script or the file that its command read has changed.

Such a change is often why the answer moved. A test that misses for it alone has not "already failed".
"""

from pathlib import Path
from typing import Any

from ....cassettes.model import Cassette, ProcessRequest
from ....cassettes.settings import Settings
from ....cassettes.store import reading, writing


def write_baseline(old: Cassette, new: Path, into: Path, settings: Settings) -> bool:
    """Copy `old` without the digests that the recording at `new` lacks. Return False if there are none."""
    if not (before := _digests(old)) or not (gone := before - _digests(reading.read(new, settings))):
        return False
    current, document = reading.read_with_document(old.path, settings)
    reading.sealed(current, settings)
    calls: Any = document["interactions"]
    for call in calls:
        for file in call["request"].get("files", ()):
            if tuple(file.get("digest", ())) in gone:
                del file["digest"]
    writing.write_document(into, document, settings)
    return True


def _digests(cassette: Cassette) -> set[tuple[str, ...]]:
    requests = (call.request for call in cassette.interactions if isinstance(call.request, ProcessRequest))
    return {file.digest for request in requests for file in request.files if file.digest}
