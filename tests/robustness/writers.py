"""Run commands, in a copy of a project and under some hardship, and print what it left.

Usage: writers.py HARDSHIP FOLDER [COMMAND...], in the project.
Each run is a fork, which spares a hundred starts of Python.
"""

import contextlib
import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from importlib import import_module
from itertools import count
from pathlib import Path

import pytest

from fieldtape import cassettes
from fieldtape.cassettes.store import names
from fieldtape.cli import main

PYTEST = "pytest -q -p no:cacheprovider -p fieldtape.replay.plugin --assert=plain --tb=short"
LINES = {
    "capture": "capture run c -- echo new",
    "add": "capture run c --add -- echo new",
    "inbound": "capture inbound c --add --lines",
    "accept": "accept p",
    "reject": "reject p",
    "amend": "amend c --note new",
    "redact": "redact c",
    "sign": "sign c --key key",
    "import": "import c.har",
    "refresh": "refresh c --yes",
    "baseline": "audit --write-baseline baseline.json",
    "pytest": f"{PYTEST} --fieldtape=record -k recorded",
    "replay": f"{PYTEST} -k replayed",
    "audit": "audit --fail-on none",
}


def kill_at(step):
    """Die before or after one of the system calls that change the project."""
    steps, here = count(), os.getcwd()

    def go_on():
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def stepping(call):
        return lambda *given: (go_on(), call(*given), go_on())[1]

    def hear(event, given):
        changes = event == "os.remove" or (event == "open" and given[2] & os.O_CREAT)
        if changes and os.path.abspath(str(given[0])).startswith(here):
            go_on()

    sys.addaudithook(hear)
    os.fsync, os.replace = stepping(os.fsync), stepping(os.replace)


def run(line, folder, step=None):
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile("w+") as said:
        given.write(b"new\n"), given.seek(0)
        if not (child := os.fork()):
            os.chdir(folder), os.dup2(given.fileno(), 0), os.dup2(said.fileno(), 1), os.dup2(said.fileno(), 2)
            if step is not None:
                kill_at(step)
            os._exit(status_of(line.split()))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        said.seek(0)
        return {"status": status, "said": said.read(), "left": state(folder)}


def status_of(words):
    try:
        return pytest.main(words[1:]) if words[0] == "pytest" else main(words)
    except SystemExit as end:
        return int(end.code or 0)
    except BaseException:
        traceback.print_exc()
        return 99
    finally:
        sys.stdout.flush(), sys.stderr.flush()


def state(folder):
    """What each file that counts as a cassette holds, but for its times. Loading checks its seal."""
    found = {"baseline": (folder / "baseline.json").read_text()}
    for path in names.cassette_files(folder / "tests/cassettes"):
        cassette = cassettes.load(path)
        outputs = [each.stdout + each.body for each in cassette.interactions]
        found[path.name] = repr((outputs, cassette.note, len(cassette.signatures)))
    return found


def killed(line, folder):
    runs = []
    while not runs or runs[-1]["status"] == -signal.SIGKILL:
        shutil.rmtree(folder), shutil.copytree(".", folder)
        runs.append(run(line, folder, len(runs)))
    return runs


@contextlib.contextmanager
def small_disk(folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "none", folder], check=True)
    shutil.copytree(".", folder, dirs_exist_ok=True)
    yield
    subprocess.run(["umount", folder], check=True)


def full(line, folder):
    with small_disk(folder):
        with contextlib.suppress(OSError):
            (folder / "filler").write_bytes(bytes(2**18))
        return run(line, folder) | {"hidden": [each.name for each in folder.rglob(".*")]}


def read_only(line, folder):
    with small_disk(folder):
        subprocess.run(["mount", "-o", "remount,bind,ro", folder], check=True)
        return run(line, folder)


if __name__ == "__main__":
    hardship = {"killed": killed, "full": full, "read-only": read_only}[sys.argv[1]]
    os.environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "LEAKED_TOKEN": "Zq7old4Xw9"}
    for module in ("capture.run", "capture.inbound", "audit", "refresh", "import", "sign"):
        import_module(f"fieldtape.cli.commands.{module}")
    gc.freeze()
    results = {name: hardship(LINES[name], Path(sys.argv[2])) for name in sys.argv[3:]}
    print(json.dumps({"before": state(Path.cwd()), "results": results}))
