import os
import sys
from pathlib import Path

import pexpect

EXAMPLES = Path(__file__).parents[2] / "examples"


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
