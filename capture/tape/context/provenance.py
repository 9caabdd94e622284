"""Where an answer came from: this machine, the project's commit, and a program's checksum and version."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from io import FileIO
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

from ....cassettes.model import Source
from ....cassettes.settings import Settings
from ....cassettes.settings.values import split_words
from .. import bypass
from ..patches import real_class

_TAKE_VERSION_FLAG = """
    aws bash bun cargo clang claude cmake codex curl deno docker gcc gh git glab gpg jq llama-cli make node
    npm ollama pandoc php pip podman psql python rg rsync ruby rustc sqlite3 tar terraform uv wget
"""
# Only these are asked. Guessing `--version` at a script that ignores its arguments would run it twice.
_VERSION_ARGUMENTS = {
    **dict.fromkeys(_TAKE_VERSION_FLAG.split(), "--version"),
    **dict.fromkeys(("ffmpeg", "ffprobe", "java"), "-version"),
    **dict.fromkeys(("go", "helm", "openssl"), "version"),
    "kubectl": "version --client",
    "ssh": "-V",
}
_NUMBER = r"\d+(?:\.\d+)+(?:[a-z]+\d*|[-+][\w.]*\w)?"
# Java repeats its options first, and those have numbers too.
_BANNER = re.compile(r"(?m)^(?:NOTE: )?Picked up \w+:.*")
_VERSION_PATTERNS = (
    rf"\A[^\n/]*?(?<![\d.])({_NUMBER})",
    rf"(?i)version:?\s+[v\"]?({_NUMBER}|\d+)",
    rf"({_NUMBER})",
    r"\A[^\n]{0,40}\bv?(\d+)\s*\Z",
)
#: What shows that a process runs in a container: a file, or a variable. Process 1 is looked at first.
CONTAINER_FILES = {"/run/.containerenv": "podman", "/.dockerenv": "docker"}
CONTAINER_VARIABLES = {"KUBERNETES_SERVICE_HOST": "kubernetes", "container": None}
_TIMEOUT_SECONDS = 10

Popen: "type[subprocess.Popen[bytes]]" = real_class(subprocess, "Popen")


def version_arguments(program: str, settings: Settings, given: str | None = None) -> list[str]:
    """Return the arguments that make a program print its version, or [] if it must not be asked."""
    if given is None:
        known = _VERSION_ARGUMENTS.get(re.sub(r"^(python|pip)[\d.]+$", r"\1", program), "")
        given = settings.versions.get(program, known)
    return split_words(given)


def version_in(output: str) -> str | None:
    """Find the version number in a program's output."""
    matches = (re.search(pattern, _BANNER.sub("", output[:4096]).strip()) for pattern in _VERSION_PATTERNS)
    return next((match[1] for match in matches if match), None)


def container(first_process: str, environment: Mapping[str, str], files: Sequence[str]) -> str | None:
    """Detect the kind of container from the name of process 1, variables and existing marker files."""
    if first_process.strip() == "bwrap":
        return "bwrap"
    for name, kind in CONTAINER_VARIABLES.items():
        if environment.get(name):
            return kind or environment[name]
    return CONTAINER_FILES.get(files[0]) if files else None


class Provenance:
    """Builds the `Source` of a recording, and caches what it looks up."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._programs: dict[object, Source] = {}
        self._lock = threading.Lock()

    @cached_property
    def commit(self) -> str | None:
        """The project's git commit."""
        git = shutil.which("git") or shutil.which("git", path=os.defpath) or "git"
        output = _output_of([git, "rev-parse", "--verify", "-q", "HEAD"], self.settings.root, None).strip()
        return output if re.fullmatch(r"[0-9a-f]{40,64}", output) else None

    @cached_property
    def here(self) -> Source:
        """This machine."""
        first_process = ""
        with suppress(OSError):
            first_process = Path("/proc/1/comm").read_text(errors="replace")
        return Source(
            host=platform.node(),
            os=f"{platform.system()} {platform.release()} {platform.machine()}",
            container=container(first_process, os.environ, list(filter(os.path.exists, CONTAINER_FILES))),
            commit=self.commit,
        )

    def program(
        self, program: str, cwd: str, environment: Mapping[str, str] | None, version_args: str | None = None
    ) -> Source:
        """Describe a local program, found as a spawn with that folder and environment would find it."""
        name = os.path.basename(program)
        folders = [""] if os.sep in program else os.get_exec_path(environment)
        paths = (os.path.normpath(os.path.join(cwd, folder, program)) for folder in folders)
        path = next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)
        if path is None:
            return replace(self.here, name=name)
        key = (path, os.stat(path).st_mtime_ns)
        with self._lock:  # parallel calls of one program ask it once
            if key not in self._programs:
                checksum = None
                with suppress(OSError), FileIO(path) as file:
                    checksum = hashlib.file_digest(file, "sha256").hexdigest()
                arguments = version_arguments(name, self.settings, version_args)
                version = version_in(_output_of([path, *arguments], cwd, environment)) if arguments else None
                self._programs[key] = replace(
                    self.here, name=name, version=version, executable=path, sha256=checksum
                )
        return self._programs[key]


def is_ignored_by_git(path: str, root: str) -> bool:
    """Whether git ignores a file, so that another checkout will lack it."""
    git = shutil.which("git", path=os.defpath) or "git"
    is_checkout = any((folder / ".git").exists() for folder in (Path(root), *Path(root).parents))
    # Git echoes an ignored path, in quotes and with escapes if it has unusual characters.
    echoed = _output_of([git, "check-ignore", "--", path], root, None).splitlines() if is_checkout else []
    return any(line == path or line.startswith('"') for line in echoed)


def popen_class() -> "type[subprocess.Popen[bytes]]":
    """Return the class for fieldtape's own children. gevent's patches disable the standard one."""
    monkey = sys.modules.get("gevent.monkey")
    is_patched = monkey and monkey.is_module_patched("subprocess")
    return sys.modules["gevent.subprocess"].Popen if is_patched else Popen


def _output_of(argv: Sequence[str], cwd: str | Path, environment: Mapping[str, str] | None) -> str:
    with bypass.live(), suppress(OSError):
        child = popen_class()(argv, cwd=cwd, env=environment, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT)
        with child:
            try:
                return child.communicate(timeout=_TIMEOUT_SECONDS)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                child.kill()
    return ""
