"""Make one observed call for real, and store it as `capture run` or `capture http` would."""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Sequence
from contextlib import ExitStack, chdir
from dataclasses import dataclass, replace
from pathlib import Path

from ....capture.commands.common import CaptureSession, variable_for, with_secrets
from ....capture.commands.http import exchange
from ....capture.commands.model import APIS
from ....capture.commands.run import Command, capture_command, scratch_folder
from ....capture.kinds.http.sending import Request
from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import HTTP, PROCESS
from ....cassettes.kinds.process import command
from ....cassettes.kinds.process_details import is_list
from ....cassettes.model import HttpInteraction, Interaction, Metadata, ProcessInteraction
from ....cassettes.model.secret import PLACEHOLDER
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.settings import Settings
from ....cassettes.store import capture_commands, names, writing
from ..kept import FOLDER
from ..recordings import SCRATCH, Identities, chosen_variables

_LONGEST_NAME = 50
_RECORD_IT = "Record it in its test, with @pytest.mark.fieldtape"
_BUILT_IN = ("cd", "command", "exit", "type", "ulimit", "umask")


def cassette_name(call: Interaction, identities: Identities) -> str:
    """Return a name that tells the call, and is the same in every run."""
    subject, rest = identities.of(call)
    digest = hashlib.sha256(ascii((subject, rest, identities.details(call))).encode()).hexdigest()[:6]
    rest = rest.rpartition("\0")[0] if PROCESS.owns(call) else " ".join(rest.split("\0")[:3:2])
    words = re.findall(r"[a-z0-9]+", re.sub(r"<[\w:]+>", "", f"{subject.partition(' ')[2]} {rest}").lower())
    return f"{FOLDER}/{'-'.join(words)[:_LONGEST_NAME].strip('-') or 'call'}-{digest}"


def secrets_in(call: Interaction) -> list[str]:
    """Return the names of the secrets that a call sends."""
    texts = [*call.argv, call.url or "", *(value for _, value in call.request_headers)]
    texts += [to_text(call.stdin or call.sent), *(call.request.env if PROCESS.owns(call) else ())]
    return [name for text in texts for name, _ in PLACEHOLDER.findall(text)]


@dataclass
class Live:
    """Makes calls. Each raises `FieldtapeError` with the reason if it is not made, or not stored."""

    settings: Settings
    identities: Identities
    via: str | None
    timeout: float

    def capture(self, call: Interaction, withheld: Collection[str]) -> writing.Saved:
        """Make a call and store it. The secrets named in `withheld` count as not set."""
        if call.request.streamed:
            raise FieldtapeError("its input was a stream, which was not kept")
        path = names.file_of(cassette_name(call, self.identities), self.settings)
        secrets = _Secrets(withheld)
        if PROCESS.owns(call):
            return self._command(call, path, secrets)
        if HTTP.owns(call):
            return self._request(call, path, secrets)
        raise FieldtapeError(f"a {call.kind} call is recorded only by a test with a tape")

    def _session(self, path: Path, secrets: "_Secrets", env: Sequence[str] = ()) -> CaptureSession:
        capture = CaptureSession(
            path,
            self.settings,
            via=self.via,
            timeout=self.timeout,
            secrets=(),
            add=False,
            metadata=Metadata(),
            env=env,
        )
        for name, value in secrets.used.items():
            capture.redactor.learn(name, to_bytes(value), anywhere=True)
        return capture

    def _command(self, call: ProcessInteraction, path: Path, secrets: "_Secrets") -> writing.Saved:
        request, identities, root = call.request, self.identities, self.settings.root
        folder = Path(os.path.normpath(root / (request.cwd or "")))
        # A folder that is not the project's own is one that the test made or made up.
        is_scratch = identities.details(call)[0] == SCRATCH
        is_the_projects = (
            not is_scratch and folder.is_dir() and folder.resolve().is_relative_to(root.resolve())
        )
        needs_scratch = is_scratch or identities.names_scratch(call) or not (is_the_projects or self.via)
        # Given a scratch folder that is now empty, a command may fall back on the one that it runs in.
        uses_the_project = request.program or request.files or "-m" in request.argv[1:2]
        is_the_projects = is_the_projects and (not needs_scratch or bool(uses_the_project))
        inputs = (os.path.join(folder, file.path) for file in request.files)
        if gone := next((file for file in inputs if SCRATCH in identities.with_scratch(file, SCRATCH)), None):
            raise FieldtapeError(f"it needs the test's scratch file {os.path.basename(gone)}. {_RECORD_IT}")
        if needs_scratch and self.via:
            raise FieldtapeError("it needs the test's scratch folder, which the target does not have")
        with ExitStack() as stack:
            scratch = stack.enter_context(scratch_folder(request.argv)) if needs_scratch else None

            def filled(text: str) -> str:
                return secrets.filled(identities.with_scratch(text, scratch) if scratch else text)

            env = [filled(_extended(entry)) for entry in chosen_variables(request) if secrets.has_all(entry)]
            argv = [*map(filled, request.argv)]
            stdin = to_bytes(filled(to_text(call.stdin))) if call.stdin else None
            stack.enter_context(chdir(folder if is_the_projects else scratch or root))
            program = command(argv)[0]
            if not self.via and program not in _BUILT_IN and not shutil.which(program):
                raise FieldtapeError(f"{program} is not installed here. Install it, or give --via")
            cwd = request.cwd if self.via and not folder.is_relative_to(root) else None
            asked = Command(argv, stdin, cwd=cwd, scratch=scratch)
            return capture_command(self._session(path, secrets, env), asked, lambda _channel, _data: None)

    def _request(self, call: HttpInteraction, path: Path, secrets: "_Secrets") -> writing.Saved:
        if call.request.socket:
            raise FieldtapeError(f"it goes to a Unix socket. {_RECORD_IT}")
        step = capture_commands.step_for(call.request, self.via)
        lines = [
            _with_api_key(line, call.request.url) for line in (step.headers or "").splitlines(keepends=True)
        ]
        headers = "".join(secrets.filled(line) for line in lines if secrets.has_all(line))
        url, method = secrets.filled(call.request.url, is_url=True), call.request.method
        body = to_bytes(secrets.filled(to_text(call.sent)))
        has_body = body or method in ("POST", "PUT", "PATCH")
        request = Request(method, url, Headers.parse(headers), body if has_body else None)
        capture = self._session(path, secrets)
        with chdir(self.settings.root), capture.running(replace(step, url=url, headers=headers or None)):
            status = exchange(capture, request, lambda _data: None).status
        unset = [name for line in lines for name in secrets.unset(line)]
        if unset and status in (401, 403):
            raise FieldtapeError(f"it was refused ({status}). {secrets.advice(unset[0])}")
        return capture.save()


def _extended(entry: str) -> str:
    """Give a list of folders the machine's entries back."""
    name = entry.partition("=")[0]
    return f"{entry}{os.pathsep}{os.environ[name]}" if is_list(name) and os.environ.get(name) else entry


def _with_api_key(line: str, url: str) -> str:
    """Name a made-up key for a model's own API after the variable that its SDK reads."""
    for api in APIS.values():
        if url.startswith(f"{api.base_url}/") and re.match(r"(?i)authorization:|x-api-key:", line):
            return PLACEHOLDER.sub(f"<secret:{next(iter(api.keys))}>", line)
    return line


class _Secrets:
    """The secrets of one call. A test's key is made up, so the real one comes from the environment."""

    def __init__(self, withheld: Collection[str]) -> None:
        self._withheld = withheld
        self.used: dict[str, str] = {}

    def unset(self, text: str) -> list[str]:
        found = (name for name, _ in PLACEHOLDER.findall(text))
        return [name for name in found if name in self._withheld or not os.environ.get(variable_for(name))]

    def has_all(self, text: str) -> bool:
        return not self.unset(text)

    def advice(self, name: str) -> str:
        if name in self._withheld:
            return f"{variable_for(name)} would go to several servers: allow one at a time"
        return f"Export its secret as {variable_for(name)}"

    def filled(self, text: str, *, is_url: bool = False) -> str:
        if unset := self.unset(text):
            raise FieldtapeError(f"it needs a secret. {self.advice(unset[0])}")
        return with_secrets(text, self.used, is_url=is_url)
