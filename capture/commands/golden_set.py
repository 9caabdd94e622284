"""`capture model --cases`: send a fixed set of prompts, and store each answer as soon as it arrives.

Until the last case is answered, each answer is a small sealed cassette in a hidden folder. An interrupted
run resumes from those, and so trusts nothing that replay would not.
"""

import hashlib
import json
import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from ...cassettes._base.text import shorten, to_text
from ...cassettes.errors import FieldtapeError, NothingStored
from ...cassettes.format import decoding
from ...cassettes.format.golden_set import Case, read_cases
from ...cassettes.kinds import HTTP
from ...cassettes.model import HttpInteraction, Interaction, Step
from ...cassettes.protocols.http.headers import Headers
from ...cassettes.protocols.http.response import retry_after
from ...cassettes.store import reading, writing
from .common import CaptureSession
from .model import ModelClient, Prompt

_BUSY_STATUSES = (429, 503, 529)
# These errors are the model's answer to one case, so they are stored like any other answer.
_BAD_CASE_STATUSES = (400, 413, 422)
_MAX_ATTEMPTS = 8
_MAX_BACKOFF_SECONDS = 60
_MAX_WAIT_SECONDS = 600


def capture_cases(
    capture: CaptureSession, prompt: Prompt, file: str, report: Callable[[str], None]
) -> writing.Saved:
    """Send each case that an interrupted run has not answered, and store all the answers."""
    cases = read_cases(Path(file))
    client = ModelClient(prompt)
    folder = capture.path.with_name(f".{capture.path.stem}.cases")
    work = [(take, case) for take in range(capture.takes) for case in cases]
    stored: list[Interaction] = []
    with capture.running(replace(client.step, cases=capture.settings.relative(Path(file).absolute()))):
        for number, (take, case) in enumerate(work, 1):
            identity = json.dumps([asdict(prompt), client.url, capture.via, take, case.line])
            path = folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.yaml"
            answer = _read_answer(path, capture)
            result = "kept from the last run"
            if answer is None:
                try:
                    live = _send_with_retries(capture, client, case, report)
                    path.unlink(missing_ok=True)
                    written = writing.save(path, [live], Step(), capture.redactor, capture.settings)
                    answer = _read_answer(written.path, capture)
                except (FieldtapeError, KeyboardInterrupt) as error:
                    raise FieldtapeError(
                        f"Case {case.id}: {_describe(error)}\n{number - 1} of {len(work)} are kept. "
                        "The same command goes on from there."
                    ) from None
                assert answer
                result = HTTP.result(answer)
            stored.append(replace(answer, take=take))
            report(f"[{number}/{len(work)}] {case.id}: {result}")
    saved = capture.store(stored)
    shutil.rmtree(folder, ignore_errors=True)
    return saved


def _describe(error: BaseException) -> str:
    if isinstance(error, NothingStored):  # The earlier cases were stored, so its own message would mislead.
        return f"{error.cause}.\n{error.fix}"
    return "Interrupted." if isinstance(error, KeyboardInterrupt) else str(error)


def _read_answer(path: Path, capture: CaptureSession) -> HttpInteraction | None:
    try:
        cassette, document = reading.read_with_document(path, capture.settings)
        answers = HTTP.among(decoding.stored_interactions(document)) if cassette.is_verified else []
        return next(iter(answers), None)
    except FieldtapeError:
        return None


def _send_with_retries(
    capture: CaptureSession, client: ModelClient, case: Case, report: Callable[[str], None]
) -> HttpInteraction:
    retries = 0
    while True:
        client.send(capture, case)
        [answer] = HTTP.among(capture.close_drafts())
        headers = Headers.parse(answer.outcome.headers)
        advice = headers.get("x-should-retry") if HTTP.failed(answer) else None
        should_retry = advice == "true" or (advice != "false" and answer.status in _BUSY_STATUSES)
        if not should_retry or retries + 1 == _MAX_ATTEMPTS:
            break
        if (wait := retry_after(headers, time.time())) is None:
            wait = min(2**retries, _MAX_BACKOFF_SECONDS)
        if wait > _MAX_WAIT_SECONDS:
            raise FieldtapeError(
                f"the server answered {HTTP.result(answer)}, and asks for a wait of {wait:.0f} s."
            )
        report(f"{case.id}: {HTTP.result(answer)}; trying again in {wait:g} s")
        time.sleep(wait)
        retries += 1
    if HTTP.failed(answer) and answer.status not in _BAD_CASE_STATUSES:
        body = shorten(to_text(answer.body).strip(), 300)
        detail = f": {body}" if (answer.status or 0) >= 400 else ""
        raise FieldtapeError(f"the server answered {HTTP.result(answer)}{detail}")
    return answer
