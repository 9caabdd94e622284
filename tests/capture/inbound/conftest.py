import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest


@pytest.fixture
def listening(project):
    """Run `capture inbound hooks` on a free port. Afterwards, `said` has its messages."""

    @contextmanager
    def listen(*flags, stop=signal.SIGINT, status=0):
        argv = [sys.executable, "-m", "fieldtape.cli", "capture", "inbound", "hooks", "--port", "0", *flags]
        with subprocess.Popen(argv, stdout=-1, stderr=-1, text=True) as capture:
            try:
                capture.url = capture.stdout.readline().strip()
                yield capture
            finally:
                if stop:
                    capture.send_signal(stop)
                capture.said = capture.communicate(timeout=100)[1]
        assert (capture.returncode, "Traceback" in capture.said) == (status, False), capture.said

    return listen
