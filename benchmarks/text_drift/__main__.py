"""How well changes of format in real programs' text are told from other data. Usage: text_drift [tuning]

Every command of commands.txt runs in two worlds, with other names and data. A changed pair is a command
in one world and its variant in the other. A quiet pair is one command in both. A hash of its name puts each
program in the tuning part or the held-out part. Only the tuning part's mistakes are listed.

`text_drift versions NAME OLD NEW` runs versions/NAME.txt instead, with the programs of two installations.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fieldtape import capture, cassettes
from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.drift.comparison import compare

HERE = Path(__file__).parent.absolute()
#: Each variable's value in the two worlds.
WORLDS = {
    "WORDS": ("apple pear fig", "Invoice user_list db2 notes x quarterly_report zebra"),
    "W": ("main", "billing_v2"),
    "D": ("data", "Old-Reports"),
    "F": ("notes.txt", "README"),
    "O": ("a.o", "lib-core.o"),
    "EXT": ("txt", "tar.log"),
    "PREFIX": ("", "feature/"),
    "N": ("7", "138"),
    "T": ("1709600000", "1762990000"),
    "U": ("root", "daemon"),
    "M": ("/dev", "/proc"),
    "P": ("/bin/ls", "/usr/bin/git"),
    "K": ("bash", "libc-bin"),
    "L": ("zlib", "libpng"),
    "Z": ("Europe/Oslo", "America/New_York"),
    "GIT_AUTHOR_NAME": ("Ann", "Jose de la Cruz"),
    "EMAIL": ("ann@example.com", "j.cruz@mail.example.org"),
}


def blocks() -> Iterator[list[str]]:
    """Yield each command with its variants."""
    text = (HERE / "commands.txt").read_text().replace("\n  ", "\0")
    return (line.split("\0") for line in text.splitlines() if not line.startswith("#"))


def part_of(program: str) -> str:
    return "tuning" if hashlib.sha256(program.encode()).digest()[0] % 2 else "held out"


def run(command: str, world: int) -> None:
    folder = Path(f"world{world}").absolute()
    folder.mkdir(exist_ok=True)
    values = {name: pair[world] for name, pair in WORLDS.items()}
    fixed = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "GIT_COMMITTER_NAME": "Bo"}
    homes = {"HOME": str(folder), "GNUPGHOME": str(folder / "gnupg")}
    environment = values | fixed | homes
    subprocess.run(
        ["sh", "-c", command], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )


def recorded(command: str, world: int) -> tuple:
    name = hashlib.sha256(f"{command} {world} {os.environ['PATH']}".encode()).hexdigest()[:12]
    with capture.record(name):
        run(command, world)
    return cassettes.load(name).interactions


def pairs(block: list[str]) -> Iterator[tuple[str, str, tuple, tuple]]:
    """Yield the pairs whose output differs, and whose exit code does not give them away."""
    runs = {command: [recorded(command, world) for world in (0, 1)] for command in block}
    for number, (command, (first, second)) in enumerate(runs.items()):
        if is_telling(first, second):
            yield ("quiet", command, first, second) if number % 2 else ("quiet", command, second, first)
        world = number % 2
        if is_telling(runs[block[0]][0], first):
            yield "changed", command, runs[block[0]][world], runs[command][1 - world]


def is_telling(old: tuple, new: tuple) -> bool:
    [one], [other] = old, new
    return one.exit_code == other.exit_code and (one.stdout, one.stderr) != (other.stdout, other.stderr)


def make_worlds() -> None:
    for world in (0, 1):
        run(f"sh '{HERE}/world.sh'", world)
        if not Path(f"world{world}/gnupg").exists():
            sys.exit("world.sh failed. Install the programs that it names.")


def measure_versions(name: str, prefixes: list[str]) -> None:
    path, totals, alarms = os.environ["PATH"], Counter(), Counter()
    for line in (HERE / "versions" / f"{name}.txt").read_text().splitlines():
        kind, _, command = line.partition(" ")
        if kind == "#":
            continue
        runs = []
        for prefix in prefixes:
            os.environ["PATH"] = f"{prefix}/bin:{path}"
            runs.append(recorded(command, 0))
        verdict, _ = compare(*runs, load_settings(), count_is_shape=True)
        totals[kind] += 1
        alarms[kind] += verdict == "shape"
        if (verdict == "shape") != (kind == "changed"):
            print(f"{kind}, but {verdict}: {command}")
    report("two versions", alarms, totals)


def report(title: str, alarms: Counter, totals: Counter) -> None:
    print(
        f"{title}: {alarms['changed']} of {totals['changed']} changes seen, "
        f"{alarms['quiet']} false alarms in {totals['quiet']} quiet pairs"
    )


def measure(parts: list[str]) -> None:
    for part in parts:
        totals, alarms, programs = Counter(), Counter(), set()
        for block in blocks():
            if part_of(program := block[0].split()[0]) != part:
                continue
            for kind, command, old, new in pairs(block):
                verdict, changes = compare(old, new, load_settings(), count_is_shape=True)
                programs.add(program)
                totals[kind] += 1
                alarms[kind] += verdict == "shape"
                if part == "tuning" and (verdict == "shape") != (kind == "changed"):
                    print(f"{kind}, but {verdict}: {command}", changes[:1] if kind == "quiet" else "")
        report(f"{part}, {len(programs)} programs", alarms, totals)


if __name__ == "__main__":
    prefixes = [os.path.abspath(each) for each in sys.argv[3:]]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        make_worlds()
        if sys.argv[1:2] == ["versions"]:
            measure_versions(sys.argv[2], prefixes)
        else:
            measure(sys.argv[1:] or ["tuning", "held out"])
