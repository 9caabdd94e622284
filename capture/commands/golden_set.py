"""`capture model --cases`: a fixed set of inputs, each stored as soon as it is answered."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from ...cassettes._base.text import shorten, to_text
from ...cassettes.errors import FieldtapeError
from ...cassettes.format import decoding
from ...cassettes.format.golden_set import Case, read_cases
from ...cassettes.kinds import HTTP
from ...cassettes.model import HttpInteraction, Interaction, Step
from ...cassettes.protocols.http.headers import Headers
from ...cassettes.store import reading, writing
from .common import CaptureSession
from .model import Asker, Prompt

_BUSY, _ABOUT_THE_CASE = (429, 503, 529), (400, 413, 422)
_MOST_TRIES, _LONGEST_WAIT = 8, 60


def capture_cases(
    capture: CaptureSession, prompt: Prompt, file: str, report: Callable[[str], None]
) -> writing.Saved:
    """Ask each case that an interrupted run has not, and store them all."""
    cases, asker = read_cases(Path(file)), Asker(prompt)
    # Each answer waits as a small sealed cassette of its own, so resuming trusts nothing that replay would
    # not.
    folder = capture.path.with_name(f".{capture.path.stem}.cases")
    work = [(take, case) for take in range(capture.takes) for case in cases]
    stored: list[Interaction] = []
    with capture.running(replace(asker.step, cases=capture.settings.relative(Path(file).absolute()))):
        for number, (take, case) in enumerate(work, 1):
            identity = json.dumps([asdict(prompt), asker.url, capture.via, take, case.line])
            path = folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.yaml"
            resumed = _stored(path, capture)
            try:
                answer = resumed or _stored(_ask(capture, asker, case, path, report), capture)
            except (FieldtapeError, KeyboardInterrupt) as error:
                why = str(error).replace(" Nothing was stored.", "") or "Interrupted."
                raise FieldtapeError(
                    f"Case {case.id}: {why}\n{number - 1} of {len(work)} are kept. "
                    "The same command goes on from there."
                ) from None
            assert answer
            stored.append(replace(answer, take=take))
            report(
                f"[{number}/{len(work)}] {case.id}: "
                f"{'kept from the last run' if resumed else HTTP.result(answer)}"
            )
    saved = capture.store(stored)
    shutil.rmtree(folder, ignore_errors=True)
    return saved


def _stored(path: Path, capture: CaptureSession) -> HttpInteraction | None:
    with suppress(FieldtapeError):
        cassette, document = reading.read_with_document(path, capture.settings)
        return (
            next(iter(HTTP.among(decoding.stored_interactions(document))), None)
            if cassette.is_verified
            else None
        )
    return None


def _ask(
    capture: CaptureSession, asker: Asker, case: Case, path: Path, report: Callable[[str], None]
) -> Path:
    for attempt in range(1, _MOST_TRIES + 1):
        asker.ask(capture, case)
        [answer] = HTTP.among(capture.finished())
        if answer.status not in _BUSY or attempt == _MOST_TRIES:
            if HTTP.failed(answer) and answer.status not in _ABOUT_THE_CASE:
                raise FieldtapeError(
                    f"the server answered {HTTP.result(answer)}: {shorten(to_text(answer.body).strip(), 300)}"
                )
            path.unlink(missing_ok=True)
            return writing.save(path, [answer], Step(), capture.redactor, capture.settings).path
        asked_for = Headers.parse(answer.outcome.headers).get("retry-after") or ""
        wait = min(
            float(asked_for) if asked_for.replace(".", "", 1).isdecimal() else 2 ** (attempt - 1),
            _LONGEST_WAIT,
        )
        report(f"{case.id}: {HTTP.result(answer)}; trying again in {wait:g} s")
        time.sleep(wait)
    raise AssertionError
