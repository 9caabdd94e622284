"""Run a project's tests on a fresh copy of it: live, recording or replaying, with or without a bug."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mutations import Bug

HERE = Path(__file__).parent
NOT_COPIED = shutil.ignore_patterns(".git", ".venv*", ".tox", ".*_cache", "__pycache__", "node_modules")
MODES = {
    "trace": ["-p", "no:fieldtape"],
    "live": ["-p", "no:fieldtape"],
    "record": ["--fieldtape=record"],
    "replay": ["--fieldtape=replay"],
}


@dataclass
class Run:
    #: The plugin's result for each test that ran, in order.
    tests: dict[str, dict]
    #: The lines that ran outside any test, by file.
    imported: dict[str, list[int]]
    #: None if the run timed out.
    exit_code: int | None
    output: str

    @property
    def failed(self) -> list[str]:
        return [test for test, result in self.tests.items() if result["outcome"] == "failed"]

    @property
    def passed(self) -> list[str]:
        return [test for test, result in self.tests.items() if result["outcome"] == "passed"]


class Suite:
    def __init__(self, options, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.clean, self.copy = scratch / "clean", scratch / "project"
        shutil.copytree(options.project, self.clean, ignore=NOT_COPIED, symlinks=True)
        paths = [self.clean / source for source in options.source]
        files = [file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])]
        self.sources = sorted(str(file.relative_to(self.clean)) for file in files)
        self.digest = self._digest()
        _install(options.fieldtape, scratch / "site")

    def _digest(self) -> str:
        """Hash what a live verdict depends on. That does not include fieldtape."""
        options = self.options
        digest = hashlib.sha256(repr((options.python, options.tests, options.env, self.sources)).encode())
        for file in [HERE / "planted_bugs_plugin.py", *sorted(self.clean.rglob("*"))]:
            if file.is_file():
                digest.update(file.name.encode() + file.read_bytes())
        return digest.hexdigest()[:16]

    def run(self, mode: str, tests: list[str] | None, bug: Bug | None = None, *, keep: bool = False) -> Run:
        """Run these tests in this order, or all. With `keep`, later runs start from what this one wrote."""
        # A bug may write anywhere in the project or the home folder, and must not affect the next run.
        home, results, job = (self.scratch / name for name in ("home", "results.json", "job.json"))
        for folder in (self.copy, home):
            shutil.rmtree(folder, ignore_errors=True)
        home.mkdir()
        results.unlink(missing_ok=True)
        shutil.copytree(self.clean, self.copy, symlinks=True)
        if bug:
            (self.copy / bug.path).unlink()  # it may be a link to the original
            (self.copy / bug.path).write_text(bug.source)
        sources = {str(self.copy / source): source for source in self.sources}
        job.write_text(
            json.dumps({"mode": mode, "tests": tests, "sources": sources, "results": str(results)})
        )

        command = [self.options.python, "-m", "pytest", "-q", "--tb=short", "-p", "planted_bugs_plugin"]
        command += [*MODES[mode], *self.options.tests]
        if bug:
            command.append("--exitfirst")
        exit_code, output = self._execute(command, self._environment(home, job))
        found = json.loads(results.read_text()) if results.exists() else {}
        if keep:
            shutil.rmtree(self.clean)
            self.copy.rename(self.clean)
        imported = found.pop("", {}).get("lines", {})
        return Run(found, imported, exit_code, output)

    def _environment(self, home: Path, job: Path) -> dict[str, str]:
        temporary = self.scratch / "tmp"
        temporary.mkdir(exist_ok=True)
        return {
            "PATH": os.pathsep.join([os.path.dirname(self.options.python), os.environ["PATH"]]),
            # The copy comes before an installed release of the project.
            "PYTHONPATH": os.pathsep.join(map(str, [self.scratch / "site", self.copy, self.copy / "src"])),
            "HOME": str(home),
            "TMPDIR": str(temporary),
            "LANG": "C.UTF-8",
            "PLANTED_BUGS_JOB": str(job),
            **dict(setting.split("=", 1) for setting in self.options.env),
        }

    def _execute(self, command: list[str], environment: dict[str, str]) -> tuple[int | None, str]:
        log = self.scratch / "output.txt"
        with log.open("wb") as output:
            child = subprocess.Popen(
                command,
                cwd=self.copy,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            exit_code = child.wait(self.options.timeout)
        except subprocess.TimeoutExpired:
            exit_code = None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        return exit_code, log.read_text(errors="replace")


def _install(checkout: Path, site: Path) -> None:
    """Put a checkout's fieldtape and our plugin in a folder. The project's Python stays as it is."""
    settings = tomllib.loads((checkout / "pyproject.toml").read_text())
    for package, folder in settings["tool"]["setuptools"]["package-dir"].items():
        shutil.copytree(checkout / folder, site / package.replace(".", "/"))
    project = settings["project"]
    metadata = site / f"fieldtape-{project['version']}.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Name: fieldtape\nVersion: {project['version']}\n")
    plugin = project["entry-points"]["pytest11"]["fieldtape"]
    (metadata / "entry_points.txt").write_text(f"[pytest11]\nfieldtape = {plugin}\n")
    shutil.copy(HERE / "planted_bugs_plugin.py", site)
