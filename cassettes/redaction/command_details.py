"""Keep secrets out of what is stored of a command's variables and input files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .. import secrets
from .._base.text import to_bytes
from ..kinds import named_files
from ..kinds.process_details import variable_digest
from ..model import NamedFile, ProcessRequest
from ..model.process_records import Variables
from ..secrets.heuristics import is_plain, names_secret_variable

_SWITCH = re.compile(r"(?i)[01]?|true|false|yes|no|on|off|none")
# What is personal, or belongs to one login or one run. No caller sets these to a constant.
_NOT_DIGESTED = re.compile(
    r"_|USER|LOGNAME|USERNAME|HOSTNAME|HOME|PWD|OLDPWD|SHLVL|PATH|\w*(?:PIN|MAIL|_PID)"
    r"|(?:PYTEST|FIELDTAPE|SSH|XDG|DBUS|VSCODE|GITHUB|RUNNER|npm)_\w*"
)


def in_variables(entries: Sequence[str]) -> Iterator[tuple[str, secrets.SecretSpan]]:
    """Yield each `NAME=VALUE` whose name is a secret's, with the span of its value, however short."""
    for entry in entries:
        name, _, value = entry.partition("=")
        if names_secret_variable(name.upper()) and not _SWITCH.fullmatch(value):
            start, end = len(to_bytes(name)) + 1, len(to_bytes(entry))
            yield entry, secrets.SecretSpan(start, end, name, only_here=is_plain(to_bytes(value)))


def with_digests(request: ProcessRequest, known: secrets.KnownSecrets) -> ProcessRequest:
    """Replace the content of files, and the machine's variables, with digests that hold no secret."""
    if not request.environment and not any(file.is_read for file in request.files):
        return request
    # A caller may set a variable to the value that this machine has anyway. Elsewhere that is no change.
    digests = {
        variable_digest(name, value)
        for name, value in request.inherited_environment.items()
        if request.environment.get(name) == value
        and not (names_secret_variable(name.upper()) or _NOT_DIGESTED.fullmatch(name))
        and known.is_clean(to_bytes(value))
    }
    files = tuple(_with_digest(file, known) if file.is_read else file for file in request.files)
    return replace(
        request,
        files=files,
        found=tuple(_with_digest(file, known) if file.is_read else file for file in request.found),
        env_digest=".".join(sorted(digests)) or None,
        environment=Variables(),
        inherited_environment=Variables(),
    )


def _with_digest(file: NamedFile, known: secrets.KnownSecrets) -> NamedFile:
    spans = [(start, end) for start, end, _ in known.replacements(file.portable)]
    masks = named_files.masks_for(file.portable, spans)
    return NamedFile(
        file.path, named_files.digests(file, masks), masks, file.text, file.optional, file.script
    )
