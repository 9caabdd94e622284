"""Sign seals and check their signatures, with `ssh-keygen -Y`."""

import re
import subprocess
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from ..cassettes._base.text import as_utf8
from ..cassettes.errors import FieldtapeError
from ..cassettes.model import Cassette
from ..cassettes.settings import Settings

_NAMESPACE = ("-n", "fieldtape")
_MAX_SIGNATURES = 20


def sign(seal: str, key: str) -> str:
    """Return a signature of the seal. ssh-keygen asks for the key's passphrase, or uses the agent."""
    done = _ssh_keygen("sign", "-f", key, *_NAMESPACE, stdin=seal)
    if done.returncode:
        errors = done.stderr.strip().splitlines() or ["ssh-keygen failed"]
        raise FieldtapeError(
            f"Cannot sign with {key}: {errors[-1]}. Name an SSH private key, or one in your agent."
        )
    return done.stdout.replace("\r", "")


def why_unsigned(cassette: Cassette, settings: Settings) -> str | None:
    """Return why no allowed signer vouches for a cassette, or None if one does."""
    allowed = settings.root / (settings.allowed_signers or "")
    try:  # ssh-keygen would take a BOM for part of the first name.
        signers = as_utf8(allowed.read_bytes()).replace(b"\r", b"")
    except OSError as error:
        raise FieldtapeError(
            f"Cannot read allowed_signers, {allowed}: {error.strerror}. Fix that setting."
        ) from None
    reason = "is not signed"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "signers").write_bytes(b"\n".join(filter(_is_for_cassettes, signers.split(b"\n"))))
        files = ("-f", f"{folder}/signers", "-s", f"{folder}/signature")
        for signature in cassette.signatures[:_MAX_SIGNATURES]:
            Path(folder, "signature").write_bytes(signature.replace("\r", "").encode(errors="replace"))
            principals = _ssh_keygen("find-principals", *files).stdout.splitlines()
            for principal in principals:
                done = _ssh_keygen("verify", *files, *_NAMESPACE, "-I", principal, stdin=cassette.digest)
                if done.returncode == 0:
                    return None
            if principals:
                reason = "has a signature that does not fit its content"
            else:
                reason = "is signed, but by no allowed signer"
    return reason


def _is_for_cassettes(signer: bytes) -> bool:
    """Whether a line allows our namespace. `find-principals` stops at a key's first line, even if not."""
    listed = re.search(rb'(?i)[\s,]namespaces="([^"]*)"', signer)
    return not listed or any(fnmatchcase(b"fieldtape", name) for name in listed[1].split(b","))


def _ssh_keygen(*arguments: str, stdin: str = "") -> "subprocess.CompletedProcess[str]":
    command = ["ssh-keygen", "-Y", *arguments]
    try:
        return subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace")
    except OSError:
        raise FieldtapeError(
            "Signatures need ssh-keygen, which was not found. Install OpenSSH 8.2 or later."
        ) from None
