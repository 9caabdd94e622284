"""Find the real executables of a tape's commands on this machine."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from glob import iglob
from io import FileIO
from itertools import islice

from ....cassettes.kinds.process import PROCESS, command
from ...tape.active import ActiveTape

_USUAL_FOLDERS = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin", "/opt/homebrew/bin")
_PROJECT_FOLDERS = ("*/", "node_modules/.bin/", ".venv/bin/", "*/*/")
_MAX_PROJECT_FOLDERS = 300
# Every script and every `system()` starts through one of these.
SHELLS = ("sh", "bash", "dash", "zsh", "env")


def executables(tape: ActiveTape, names: Sequence[str], environment: Mapping[str, str]) -> dict[str, str]:
    """Return each path at which one of the commands is installed, with the command's name."""
    root = str(tape.settings.root)
    inside = (folder for pattern in _PROJECT_FOLDERS for folder in iglob(pattern, root_dir=root))
    folders = [*os.get_exec_path(environment), *_USUAL_FOLDERS, root]
    folders += (os.path.join(root, folder) for folder in islice(inside, _MAX_PROJECT_FOLDERS))
    paths = [os.path.join(folder, name) for folder in dict.fromkeys(folders) for name in names]
    found: dict[str, str] = {}
    for path in dict.fromkeys((*paths, *_recorded_paths(tape))):
        name = os.path.basename(path)
        if name in names and os.path.isfile(path) and os.access(path, os.X_OK):
            found[os.path.join(os.path.realpath(os.path.dirname(path)), name)] = name
    for path, name in list(found.items()):
        if os.path.islink(path) and not has_other_names(path):
            found.setdefault(os.path.realpath(path), name)
    return found


def has_other_names(path: str) -> bool:
    """Whether the file is also another command in the same folder, as busybox is."""
    folder, name = os.path.split(path)
    status = os.stat(path)
    if status.st_nlink == 1 and not os.path.islink(path):
        return False
    with suppress(OSError):
        for other in os.listdir(folder):
            with suppress(OSError):
                if not other.startswith(name) and os.path.samestat(status, os.stat(f"{folder}/{other}")):
                    return True
    return False


def needed_by(program: str, environment: Mapping[str, str]) -> set[str]:
    """Return the real paths of what a program and the shims cannot start without."""
    search_path = os.pathsep.join(os.get_exec_path(environment))
    path = shutil.which(program, path=search_path) or program
    names: Iterable[str] = (*SHELLS, *(f"/bin/{name}" for name in SHELLS), *_interpreter(path))
    found = (shutil.which(name, path=search_path) for name in names)
    return {os.path.realpath(each) for each in (path, sys.executable, *found) if each}


def _interpreter(path: str) -> list[str]:
    with suppress(OSError), FileIO(path) as file:
        if (line := file.readline(256)).startswith(b"#!"):
            return os.fsdecode(line[2:].replace(b"\0", b"")).split()
    return []


def _recorded_paths(tape: ActiveTape) -> Iterator[str]:
    root = tape.settings.root
    for cassette in tape.cassettes:
        for recording in PROCESS.among(cassette.interactions):
            request = recording.request
            yield os.path.join(root, os.path.expanduser(recording.source.executable or ""))
            yield os.path.join(root, request.cwd or "", command(request.argv)[0])
