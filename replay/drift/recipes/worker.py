"""Run cassettes' `capture` steps again in a child process, and record them into other files.

A recipe has this process's folder and signals to itself, and a time-out can end everything that it started.
The process takes one job after another, since starting Python costs more than most calls. A failure ends it.
"""

import gc
import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from operator import methodcaller
from pathlib import Path

from ....capture.commands.calls import Calls, capture_calls
from ....capture.commands.common import CaptureSession, with_secrets
from ....capture.commands.golden_set import capture_cases
from ....capture.commands.http import capture_request
from ....capture.commands.model import APIS, Prompt, capture_prompt
from ....capture.commands.run import Command, capture_command, scratch_folder
from ....capture.kinds.http.sending import Request
from ....capture.tape.context.provenance import Provenance
from ....cassettes._base.text import to_bytes, to_text
from ....cassettes._base.trees import map_text
from ....cassettes.errors import FieldtapeError, NothingStored
from ....cassettes.model import Metadata, Step
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.settings import Settings, load_settings
from ....cassettes.store import reading
from ..children import Jobs
from . import plan

#: The commit and a program's version are looked up once for all cassettes.
_provenances: dict[object, Provenance] = {}


def _discard(*_: object) -> None:
    pass


def _run(capture: CaptureSession, step: Step, data: bytes) -> object:
    stdin = data if step.stdin or step.pty else None
    cwd = (step.cwd or ".") if step.via else "."  # A local step is in its folder already.
    command = Command(
        step.argv,
        stdin,
        step.version_args,
        step.pty,
        step.watch,
        cwd if step.cwd_given else None,
        step.scratch,
    )
    return capture_command(capture, command, _discard)


def _http(capture: CaptureSession, step: Step, data: bytes) -> object:
    method = step.method or "GET"
    headers = Headers.parse(step.headers).without("content-length")
    has_body = step.body == "empty" if step.body else method in ("POST", "PUT", "PATCH")
    body = data if data or has_body else None
    request = Request(
        method, step.url or "", headers, body, step.insecure, step.cacert, omitted=step.omitted_headers
    )
    return capture_request(
        capture, request, follow=step.location, keeps_method=step.keeps_method, show=_discard
    )


def _model(capture: CaptureSession, step: Step, _data: bytes) -> object:
    api = step.api or ""
    base_url = step.base_url or APIS[api].base_url
    max_tokens = int(step.max_tokens) if step.max_tokens else None
    prompt = Prompt(api, base_url, step.model or "", step.prompt, step.system, max_tokens, step.stream)
    if step.cases:
        return capture_cases(capture, prompt, step.cases, _discard)
    return capture_prompt(capture, prompt)


def _calls(capture: CaptureSession, step: Step, _data: bytes) -> object:
    upstream = {name: url for name, _, url in (option.partition("=") for option in step.upstream)}
    calls = Calls(step.argv, step.command, upstream, step.proxy, step.watch, step.passthrough)
    saved, status = capture_calls(capture, calls)
    if status and status != step.exit_code:
        print(f"\0{step.argv[0]} ended with exit {status}", file=sys.stderr)
        raise SystemExit(1)
    return saved


_STEPS: dict[str, Callable[[CaptureSession, Step, bytes], object]] = {
    "run": _run,
    "http": _http,
    "model": _model,
    "calls": _calls,
}


def _run_recipe(path: Path, seal: str, into: Path, settings: Settings) -> None:
    """Run the recipe of the cassette at `path`, if it is still the one that the user agreed to."""
    cassette = reading.sealed(reading.read(path, settings), settings)
    if cassette.seal != seal:
        raise FieldtapeError("It changed after its recipe was listed.")
    agreed = plan.of(cassette, settings, is_named=True).secrets
    for step, calls in plan.steps_of(cassette):
        given = to_text(plan.input_of(step, calls))
        with ExitStack() as stack:
            if step.scratch:
                moved = methodcaller("replace", step.scratch, stack.enter_context(scratch_folder(step.argv)))
                step, given = map_text(step, moved), moved(given)
            _run_step(step, given, agreed, into, settings)
            os.chdir(settings.root)


def _run_step(step: Step, given: str, agreed: Mapping[str, object], into: Path, settings: Settings) -> None:
    used: dict[str, str] = {}
    url = step.url and with_secrets(step.url, used, is_url=True)
    data = to_bytes(with_secrets(given, used))
    step = replace(map_text(step, lambda text: with_secrets(text, used)), url=url)
    os.chdir(settings.root if step.via else settings.root / (step.cwd or ""))
    os.environ["PWD"] = os.getcwd()
    timeout = float(step.timeout or 0) or None
    capture = CaptureSession(
        into,
        settings,
        via=step.via,
        timeout=timeout,
        secrets=step.secrets,
        add=True,
        metadata=Metadata(),
        takes=int(step.takes or 1),
        env=step.env if step.capture == "run" else (),
    )
    capture.provenance = _provenances.setdefault((step.version_args, step.cwd, step.env), capture.provenance)
    for name, value in used.items():
        capture.redactor.learn(name, to_bytes(value), anywhere=True)
    # A model step must not send an API key that the user did not agree to.
    api_keys = {name for api in APIS.values() for name in api.keys if step.capture == "model"}
    withheld = {name: os.environ.pop(name) for name in api_keys - agreed.keys() if name in os.environ}
    _STEPS[step.capture or ""](capture, step, data)
    os.environ.update(withheld)


def main() -> None:
    """Do one job after another."""
    jobs, settings = Jobs(), load_settings()
    gc.freeze()
    for path, seal, into in jobs:
        _run_recipe(Path(path), seal, Path(into), settings)
        jobs.answer(0)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main()
    except NothingStored as error:
        print(f"\0{error.cause}.\n{error.fix}", file=sys.stderr)
        sys.exit(2)
    except (FieldtapeError, OSError, KeyError, ValueError) as error:
        message = error if isinstance(error, FieldtapeError) else f"Its recipe cannot be run: {error}"
        print(f"\0{message}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
