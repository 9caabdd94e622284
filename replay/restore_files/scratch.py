"""Replay what a command wrote in the test's scratch folders, and check the files that it found there.

A cassette is untrusted. It may choose only among the folders that this run's own calls lead to, and nothing
is written through a link.
"""

import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from shutil import which

from ...capture.file_watch import snapshot, this_process
from ...capture.file_watch.scratch import Scratch, is_inside, random_names
from ...cassettes._base.quantities import size
from ...cassettes._base.text import printable, to_bytes, to_text
from ...cassettes.errors import FieldtapeError
from ...cassettes.model import (
    Cassette,
    Interaction,
    ProcessOutcome,
    ProcessRequest,
    StoredChange,
    WrittenFolder,
)
from ...cassettes.model.file_changes import USUAL_MODES, LeftOut, read_left_out
from ...cassettes.protocols.sqlite import SQLITE
from ...cassettes.settings import Settings
from ..matching.wildcards import Wildcards
from . import live_guard, writing

_LEADS_OUT = re.compile(r"(?:\A|/)\.{0,2}(?:/|\Z)|\0")
_WORD = re.compile(r"[^\s'\"=;&|<>()]+")


class ScratchRestorer:
    """Applies the changes of one tape's recordings."""

    def __init__(self, settings: Settings, cassettes: Sequence[Cassette], wildcards: Wildcards) -> None:
        self.scratch = Scratch(settings)
        self._cassettes, self._wildcards = cassettes, wildcards
        self._is_nodes = any(step.node for cassette in cassettes for step in cassette.recipe)
        self._limit = self._room = settings.max_file
        # For paths that commands wrote at the same time, the `order` of the one that last did.
        self._orders: dict[str, int] = {}
        self._lock = threading.Lock()

    @cached_property
    def _repeated(self) -> dict[str, str]:
        outcomes = (call.outcome for cassette in self._cassettes for call in cassette.interactions)
        folders = (folder for each in outcomes if isinstance(each, ProcessOutcome) for folder in each.written)
        changes = (change for folder in folders for change in folder.changes)
        return {change.digest: change.content for change in changes if change.digest and change.content}

    def begin(
        self, request: ProcessRequest, given: bytes | None, watched: Sequence[str]
    ) -> Callable[[Interaction, int | None], None]:
        """Return a call's `Fitting.apply`. `watched` are whole paths."""
        named = self.scratch.named_by(request, given)
        roots, applied = self.scratch.around(named), 0

        def apply(recording: Interaction, actions: int | None) -> None:
            nonlocal applied
            written = recording.outcome.written if isinstance(recording.outcome, ProcessOutcome) else ()
            for folder in written[applied:]:
                if actions is not None and (folder.after is None or folder.after > actions):
                    return
                applied += 1
                target = _Folder(
                    self.scratch, self._root_of(folder, recording, named, roots), request, watched
                )
                try:
                    with self._lock:
                        self._apply_to(target, folder, recording)
                except (OSError, ValueError, OverflowError) as error:
                    raise FieldtapeError(
                        f"Cannot replay the changes in {target.root}: {printable(str(error))}.\n"
                        "Record it again: --fieldtape=record"
                    ) from None

        return apply

    def _root_of(
        self, folder: WrittenFolder, recording: Interaction, named: list[str], roots: list[str]
    ) -> str:
        twin = to_text(self._wildcards.substitute(to_bytes(folder.path), recording))
        root = twin if twin in roots else os.path.realpath(twin.replace("\0", ""))
        # An ignored argument or folder has no twin, so take the one that this call has in its place.
        if root not in roots and len(named) == 1 and self._names(recording, folder.path):
            root = named[0]
        if root not in roots:
            raise FieldtapeError(
                f"The recording writes in {printable(twin)}, which is no temporary folder of this test. "
                "That is never replayed.\nRecord it again: --fieldtape=record"
            )
        return root

    def _names(self, recording: Interaction, path: str) -> bool:
        request = recording.request
        texts = (
            (request.cwd or "", *request.argv, *request.env) if isinstance(request, ProcessRequest) else ()
        )
        return os.path.isabs(path) and any(path in text for text in texts)

    def _apply_to(self, target: "_Folder", folder: WrittenFolder, recording: Interaction) -> None:
        left_out = list(read_left_out(folder.left_out))
        names = [each.path for each in (*folder.changes, *left_out)]
        names += (change.moved_from for change in folder.changes if change.moved_from)
        if bad := next((name for name in names if name != "." and _LEADS_OUT.search(name)), None):
            raise ValueError(f"{bad} leads out of it")
        if folder.random_names:  # The command may have found them by itself, so that no call has paired them.
            self._wildcards.made.pair_names(folder.random_names, target.random_names())
        # Names that this run made differ from the recorded ones. One pass maps them all.
        mapped = to_text(self._wildcards.substitute(to_bytes("\0".join(names)), recording))
        local = dict(zip(names, mapped.split("\0"), strict=True))

        due = set(names)
        if folder.order is not None:  # Another command may have brought these changes, or later ones.
            paths = {name: f"{target.root}/{local[name]}" for name in names}
            due = {name for name, path in paths.items() if self._orders.get(path, 0) < folder.order}
            self._orders.update((paths[name], folder.order) for name in due)
        changes = [change for change in folder.changes if change.path in due]
        moved = [change for change in changes if change.moved_from not in (None, change.path)]
        spares = {change: target.set_aside(local[change.moved_from or ""]) for change in moved}
        for change in changes:
            if change.change == "removed":
                target.remove(local[change.path])
        for change in changes:
            if change.moved_from:
                target.put_back(spares.get(change), local[change.path], change.mode)
            elif change.same_as and change.same_as not in self._repeated:
                left_out.append(LeftOut(change.path, change.mode or USUAL_MODES["file"], 0))
            elif change.change != "removed":
                target.write(local[change.path], change, self._content(change, recording))
        for file in left_out:
            if file.path in due:
                target.write_blank(local[file.path], file.mode, file.size)

    def _content(self, change: StoredChange, recording: Interaction) -> bytes:
        content = to_bytes(self._repeated[change.same_as] if change.same_as else change.content or "")
        self._room -= len(content) if change.same_as else 0
        if self._room < 0:
            raise ValueError(f"its repeated files pass max_file ({size(self._limit)})")
        return content if content.startswith(SQLITE) else self._wildcards.substitute(content, recording)


class _Folder:
    """A scratch folder, as one call changes it. Its methods take paths inside it."""

    def __init__(self, scratch: Scratch, root: str, request: ProcessRequest, watched: Sequence[str]) -> None:
        self.root = root
        self._scratch, self._request, self._watched = scratch, request, watched
        self._real_folders = {os.path.dirname(root)}

    def random_names(self) -> tuple[str, ...]:
        """Return the names from `tempfile` that are in it, oldest first."""
        entries = snapshot.walk(
            self.root, partial(self._scratch.is_projects, root=self.root), ignored=OSError
        )
        return random_names(path[len(self.root) :] for path, _ in entries)

    def _place(self, name: str) -> str:
        """Return an entry's whole path, once its folder exists and is no link."""
        path = self.root if name == "." else f"{self.root}/{name}"
        if name != "." and _LEADS_OUT.search(name):
            raise ValueError(f"{name} leads out of it")
        if self._scratch.touches_project(path, self.root):
            raise ValueError(f"{name} belongs to the project")
        if (folder := path.rpartition("/")[0] or "/") not in self._real_folders:
            self._make_folders(folder, name)
        self._real_folders.discard(path)
        live_guard.allow(self.root, path)
        return path

    def _make_folders(self, folder: str, name: str) -> None:
        missing: list[str] = []
        while folder not in self._real_folders:
            missing.append(folder)
            folder = folder.rpartition("/")[0] or "/"
        for folder in reversed(missing):
            if not writing.is_folder(folder):
                try:
                    os.mkdir(folder)
                except FileExistsError:
                    if not writing.is_folder(folder):  # Or else another thread has just made it.
                        raise ValueError(f"{name} lies behind a link or a file") from None
            self._real_folders.add(folder)

    def remove(self, name: str) -> None:
        writing.remove(self._place(name))
        self._real_folders = {os.path.dirname(self.root)}

    def set_aside(self, name: str) -> str | None:
        """Move a file out of the way of all other changes. Return where it is, or None if it was absent."""
        if not os.path.isfile(path := self._place(name)) or os.path.islink(path):
            return None
        spare = f"{self.root}/{os.urandom(8).hex()}"  # No cassette can name it.
        os.rename(path, spare)
        return spare

    def put_back(self, spare: str | None, name: str, mode: str | None) -> None:
        """Give a file its new name and mode. With no `spare` it is there already."""
        if spare:
            self.remove(name)
            os.rename(spare, self._place(name))
        if not os.path.lexists(path := self._place(name)):
            raise ValueError(f"the file that the command made into {name} is not there")
        if writing.is_lone_file(path):
            writing.set_mode(path, mode)
        self._note(name, path, mode, None)

    def write(self, name: str, change: StoredChange, content: bytes) -> None:
        path = self._place(name)
        if change.type == "link" and (name == "." or not self._may_link(path, os.fsdecode(content))):
            self.write_blank(name, USUAL_MODES["folder"], 0)
            return
        writing.write(path, change.type, change.mode, content)
        if change.modified is not None and not change.type:
            os.utime(path, (change.modified, change.modified))
        if change.type != "folder":
            self._note(name, path, change.mode, None if change.type else content)
        if change.type == "link":
            self._real_folders = {os.path.dirname(self.root)}

    def write_blank(self, name: str, mode: str, length: int) -> None:
        """Make a sparse file in the place of one that was left out, and refuse all who would read it."""
        path = self._place(name)
        this_process.before_reading(writing.write_blank(path, mode, length), _refuse_to_read)
        if not name.endswith(".sample"):
            live_guard.keep_commands_from(self._scratch, self.root, path, "the cassette lacks its content")

    def _note(self, name: str, path: str, mode: str | None, content: bytes | None) -> None:
        if live_guard.may_be_run(name, mode, content) and not any(
            is_inside(path, each) for each in self._watched
        ):
            live_guard.keep_commands_from(
                self._scratch, self.root, path, "commands may run or obey such a file"
            )

    def _may_link(self, path: str, target: str) -> bool:
        """Whether a link stays in scratch folders, or leads where the caller chose. Tests write there."""
        if ".." in re.sub(r"\A(?:\.{0,2}/)*(?:\.\.\Z)?", "", target).split("/"):  # A link could redirect it.
            return False
        end = os.path.normpath(os.path.join(os.path.dirname(path), target))
        for root in (self.root, *self._scratch.named_in(end)):
            if is_inside(end, root) and not self._scratch.touches_project(end, root):
                return True
        argv, folder = self._request.argv, self._scratch.working_folder(self._request)
        words = {*argv[1:], *_WORD.findall(" ".join(argv[1:]))}
        if target in words or end in (os.path.normpath(os.path.join(folder, word)) for word in words):
            return True
        is_python = os.path.basename(path).startswith("python")  # as in a virtualenv
        pythons = (sys.executable, which(argv[0]) or sys.executable)
        return is_python and os.path.realpath(end) in map(os.path.realpath, pythons)


def _refuse_to_read(path: str) -> None:
    __tracebackhide__ = True
    raise live_guard.miss(
        f"The cassette lacks the content of {path}, which a replayed command wrote.\n"
        "If nothing read it when it was recorded, record the test again: --fieldtape=record\n"
        "A file past max_stream, a binary file with a secret, and a link that leads out of the temporary "
        "folders are never replayed. Raise that setting, or let the command run with passthrough=."
    )
