"""Start children that end with this process, however it ends."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...cassettes._base.text import to_text

_MAX_LOG_BYTES = 2**16
# Its input ends when this process does, even by SIGKILL, which no handler of ours would see.
_WATCHDOG = 'read group || exit; read _; kill -s TERM -- "-$group" && sleep 2 && kill -s KILL -- "-$group"'


class Child:
    """A process group whose output goes to a log. With `converses`, its stdin and stdout are pipes."""

    def __init__(
        self, argv: Sequence[str] | str, cwd: Path, env: Mapping[str, str], *, converses: bool = False
    ) -> None:
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._watchdog = None
        if sys.platform != "win32":
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG],
                env={"PATH": os.defpath},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self.process = subprocess.Popen(
            argv,
            shell=isinstance(argv, str),
            cwd=cwd,
            env={**env, "PYTHONDONTWRITEBYTECODE": "1"},
            stdin=subprocess.PIPE if converses else subprocess.DEVNULL,
            stdout=subprocess.PIPE if converses else self._log,
            stderr=self._log,
            start_new_session=True,
            preexec_fn=self._report_to_watchdog if self._watchdog else None,
        )

    def _report_to_watchdog(self) -> None:
        """Run in the child before its program, since this process may be killed as soon as it has forked."""
        assert self._watchdog and self._watchdog.stdin
        os.write(self._watchdog.stdin.fileno(), b"%d\n" % os.getpid())

    def take_output(self) -> str:
        """Return the end of what it has written since the last call."""
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _MAX_LOG_BYTES))
        output = to_text(self._log.read())
        self._log.truncate(0)
        return output

    def stop(self) -> None:
        """End it, and all that it started. Any thread may call this."""
        if sys.platform == "win32":
            self.process.kill()
            return
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(5)

    def close(self) -> None:
        """Stop it, and free its pipes and its log."""
        self.stop()
        for process in filter(None, (self._watchdog, self.process)):
            process.kill()
            with suppress(OSError), process:
                pass
        self._log.close()
