"""Start children that end with this process, however it ends."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...cassettes._base.text import to_text

_MAX_LOG_BYTES = 2**16
# Its input ends when this process does, even by SIGKILL, which no handler of ours would see.
_WATCHDOG = 'read group || exit; read _; kill -s TERM -- "-$group" && sleep 2 && kill -s KILL -- "-$group"'
_TELLING = re.compile(r"^(?:E  |FAILED |not ok |[\w.]{0,200}(?:Error|Miss)\b)|error: ")
_STOPPING = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def _signals_held() -> Generator[None]:
    """Python drops an interrupt that arrives while its hooks run after a fork."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPPING)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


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
        with _signals_held():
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
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPPING)

    def ask(self, job: object) -> str:
        """Hand it a job, and return its first answer."""
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.write(json.dumps(job).encode() + b"\n")
            self.process.stdin.flush()
        return self.next_answer()

    def next_answer(self) -> str:
        """Wait for a word from its `Jobs`. Return "" if it has ended."""
        assert self.process.stdout
        return next((to_text(line[1:-1]) for line in self.process.stdout if line.startswith(b"\0")), "")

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


def cause_in(output: str) -> str:
    """Pick the line of a test run's output that best says why it failed."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    line = next(filter(_TELLING.search, lines), "".join(lines[-1:]) or "no output")
    return line.removeprefix("E  ").strip()


class Jobs:
    """A child's end of the conversation. It takes stdin and stdout, so that no recipe inherits either."""

    def __init__(self) -> None:
        self._jobs, self._answers = os.dup(0), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def __iter__(self) -> Iterator[Any]:
        with open(self._jobs, "rb") as lines:
            for line in lines:
                self.answer("begun")
                yield json.loads(line)

    def answer(self, word: object) -> None:
        """Say that a job has begun, or with which exit code it ended."""
        os.write(self._answers, f"\n\0{word}\n".encode())
