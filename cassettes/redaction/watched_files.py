"""Keep the secrets in watched files out of their digests, and refuse a file that would break without one."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from .._base.text import to_bytes
from .._base.trees import map_text
from ..kinds import named_files
from ..model import ProcessOutcome, StoredChange, WatchedPath, WrittenFolder
from ..model.file_changes import USUAL_MODES, LeftOut, read_left_out, write_left_out
from ..protocols import containers
from ..secrets import KnownSecrets
from .repacking import Unremovable

#: Starts the digest of a file that held a secret. It covers the content as it is stored.
REDACTED = "redacted:"
#: Starts that of a file which held one beforehand. Masks follow, then a hash of what they leave.
MASKED = "masked:"
_DIGEST = re.compile(r"(?m)^\S+")
_MAX_MASKS = 100


def masked_digest(digest: str, content: bytes, masks: Sequence[str]) -> str:
    """Digest a file without its secrets. With no masks, keep one byte, which confirms no guess."""
    if not masks:
        return f"{MASKED}:{hashlib.sha256(to_bytes(digest)).hexdigest()[:2]}"
    return f"{MASKED}{','.join(masks)}:{hashlib.sha256(named_files.masked(content, masks)).hexdigest()[:16]}"


def masks_in(digest: str) -> list[str]:
    """Return the masks of a digest that `masked_digest` made."""
    return [mask for mask in digest.removeprefix(MASKED).rpartition(":")[0].split(",") if mask]


class WatchedFiles:
    """Redacts the changes of one recording, in their order."""

    def __init__(self, known: KnownSecrets, secret_in: Callable[[bytes], str | None]) -> None:
        self._known = known
        self._secret_in = secret_in
        self._digests: dict[str, str] = {}

    def redacted(self, outcome: ProcessOutcome, redact: Callable[[str], str]) -> tuple[WatchedPath, ...]:
        """Return an outcome's watched paths, with `redact` applied to each of their texts."""
        return tuple(
            WatchedPath(
                redact(root.path),
                redact(self._before(root)),
                tuple(self._change(root.path, change, redact) for change in root.changes),
            )
            for root in outcome.watched
        )

    def written(self, outcome: ProcessOutcome, redact: Callable[[str], str]) -> tuple[WrittenFolder, ...]:
        """Do the same for its scratch folders. There a file that would break is left out."""
        folders: list[WrittenFolder] = []
        for folder in outcome.written:
            kept, left_out = list[StoredChange](), list(read_left_out(folder.left_out))
            for change in folder.changes:
                try:
                    kept.append(self._change(folder.path, change, redact))
                except Unremovable:
                    size = len(to_bytes(change.content or ""))
                    left_out.append(LeftOut(change.path, change.mode or USUAL_MODES["file"], size))
            rest = replace(folder, changes=(), left_out=write_left_out(left_out))
            folders.append(replace(map_text(rest, redact), changes=tuple(kept)))
        return tuple(folders)

    def _before(self, root: WatchedPath) -> str:
        for digest, content in root.contents.items():
            if digest not in self._digests:
                self._digests[digest] = self._without_secrets(digest, content.data)
        return _DIGEST.sub(lambda found: self._digests.get(found[0], found[0]), root.before)

    def _without_secrets(self, digest: str, content: bytes) -> str:
        if not self._secret_in(content):
            return digest
        spans = [] if b"\0" in content else [found[:2] for found in self._known.replacements(content)]
        masks = named_files.masks_for(content, spans) if len(spans) <= _MAX_MASKS else ()
        return masked_digest(digest, content, masks)

    def _change(self, root: str, change: StoredChange, redact: Callable[[str], str]) -> StoredChange:
        shown = "watched file " + redact(os.path.normpath(f"{root}/{change.path}"))
        content = to_bytes(change.content or "")
        name = self._secret_in(content)
        if name and b"\0" in content and not containers.is_one(content):
            raise Unremovable(name, f"The {shown}", "Keep the secret out of it, or do not watch it")
        try:
            clean = map_text(change, redact)
        except Unremovable as error:
            raise error.within(f"the {shown}") from None
        if not name or not change.digest:
            return clean
        digest = REDACTED + hashlib.sha256(to_bytes(clean.content or "")).hexdigest()[:16]
        self._digests[change.digest] = digest
        return replace(clean, digest=digest)
