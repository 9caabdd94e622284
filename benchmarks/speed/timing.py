"""How a figure is taken: in turns, and the least CPU time of several rounds."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

#: The peers' own environment, which `make bench` sets up.
RIVALS = Path(os.environ.get("FIELDTAPE_PARTS", Path.home() / ".cache/fieldtape"), "rivals/bin/python")
#: CPU seconds. A negative figure was stopped there, and a text is the error that ended it.
Figure = float | str
# Work that takes longer than this is not repeated: noise is small beside it.
LONG = 8


@dataclass
class Row:
    work: str
    floor_name: str
    floor: float
    ours: float
    target: float | None
    peers: dict[str, Figure] = field(default_factory=dict)
    #: How its figures are written: "time", or "memory" in bytes.
    unit: str = "time"

    @property
    def ratio(self) -> float:
        return self.ours / self.floor


def least(works: dict[str, Callable[[], Figure]], rounds: int) -> dict[str, Figure]:
    best = {name: work() for name, work in works.items()}
    for _ in range(rounds - 1):
        for name, work in works.items():
            if not isinstance(so_far := best[name], str) and 0 < so_far < LONG:
                best[name] = min(so_far, work())
    return best


def run(*argv: object, **options) -> tuple[float, int]:
    """The CPU seconds of a command and its children, and its peak memory in bytes."""
    child = subprocess.Popen(
        [*map(str, argv)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        **options,
    )
    with child.stderr:
        said = child.stderr.read()
    _, child.returncode, used = os.wait4(child.pid, 0)
    if child.returncode:
        raise SystemExit(f"{argv} failed:\n{said.decode()}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class Contender:
    """A running contender.py, in a folder of its own."""

    def __init__(self, tool: str, url: str) -> None:
        python = sys.executable if tool in ("fieldtape", "floor") else RIVALS
        self._child = subprocess.Popen(
            [python, Path(__file__).with_name("contender.py"), tool, url],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=tempfile.mkdtemp(dir="."),
        )

    def __call__(self, *order: object) -> Figure:
        print(*order, file=self._child.stdin, flush=True)
        return json.loads(self._child.stdout.readline())

    def __enter__(self) -> "Contender":
        return self

    def __exit__(self, *_: object) -> None:
        self._child.communicate()
