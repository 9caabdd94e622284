import os
import shutil
import subprocess
import sys
from pathlib import Path

import pexpect

EXAMPLES = Path(__file__).parents[2] / "examples"
ENVIRONMENT = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def test_the_node_example_passes_from_its_cassette(parts, tmp_path):
    copy = shutil.copytree(
        EXAMPLES / "triage-node", tmp_path / "copy", ignore=shutil.ignore_patterns("node_modules")
    )
    (copy / "node_modules").symlink_to(parts / "node_modules")
    done = subprocess.run(["npm", "test"], cwd=copy, env=ENVIRONMENT, capture_output=True, text=True)
    assert (done.returncode, "never played" in done.stderr) == (0, False), done.stdout + done.stderr


def test_asciinema_plays_an_export(project, parts):
    [keygen] = EXAMPLES.glob("programs/tests/cassettes/**/test_ssh_keygen*.yaml")
    project.write("keygen.cast", project.fieldtape("export", keygen, "--to", "asciicast").stdout)
    environment = {
        **os.environ,
        "PYTHONPATH": str(parts / "players"),
        "HOME": str(project.root),
        "LC_ALL": "C.UTF-8",
    }
    shown, status = pexpect.run(
        f"{sys.executable} -m asciinema play -s 20 keygen.cast", withexitstatus=True, env=environment
    )
    assert (b"Enter same passphrase again" in shown, status) == (True, 0)
