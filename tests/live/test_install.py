"""The package as a user gets it: built from the tracked files, and installed outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import brotli
import pytest
import yaml

ROOT = Path(__file__).parents[2]
PACKAGES = ("capture", "cassettes", "cli", "replay")


def run(*argv, status=0, **options):
    done = subprocess.run(
        argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert done.returncode == status, done.stdout
    assert "Traceback" not in done.stdout
    return done.stdout


class Environment:
    """An empty virtual environment. Its pip is ours, which saves installing one."""

    def __init__(self, folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        self.bin = folder / "bin"

    def pip(self, *arguments, **options):
        run(sys.executable, "-m", "pip", "--python", self.bin / "python", *arguments, **options)

    def run(self, line, **options):
        program, *arguments = shlex.split(line)
        return run(self.bin / program, *arguments, **options)


@pytest.fixture(scope="module")
def tracked():
    return run("git", "ls-files", "-z", cwd=ROOT).rstrip("\0").split("\0")


@pytest.fixture(scope="module")
def clone(tmp_path_factory, tracked):
    folder = tmp_path_factory.mktemp("clone")
    for name in tracked:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for line in ("init", "add --force .", "-c user.name=test -c user.email=test@example.com commit -m copy"):
        run("git", *line.split(), cwd=folder)
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory, clone):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("built")
    builder = Environment(folder / "builder")
    builder.pip("install", "build", "pip")
    builder.run(f"python -m build --outdir {folder} {clone}")
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


@pytest.fixture(scope="module")
def bare(tmp_path_factory, built):
    """The wheel, with no extra."""
    environment = Environment(tmp_path_factory.mktemp("bare"))
    environment.pip("install", built["wheel"])
    return environment


@pytest.fixture
def installer():
    """The variables that pip needs for its index. `project` takes the proxy's away."""
    return dict(os.environ)


def do_the_main_job(environment, project):
    project.write(
        "tests/test_tool.py",
        """
        import subprocess, sys
        import fieldtape.replay

        def test_it_is_the_installed_package():
            assert fieldtape.replay.__file__.startswith(sys.prefix)

        @fieldtape.replay.use("hello")
        def test_in_a_block():
            assert subprocess.check_output(["tool", "echo hello"]) == b"hello\\n"

        def test_with_the_plugin(tape):
            assert subprocess.check_output(["tool", "echo own"]) == b"own\\n"
        """,
    )
    assert re.fullmatch(r"fieldtape, version \d\S+\n", environment.run("fieldtape --version"))
    environment.run("fieldtape capture run hello -- tool 'echo hello'")
    environment.run("pytest --fieldtape=missing")
    project.uninstall()
    assert "3 passed" in environment.run("pytest")
    assert "2 fixtures, all in order" in environment.run("fieldtape audit")
    page = environment.run("fieldtape audit --format html")
    assert "</html>" in page
    assert "tests/cassettes/hello.yaml" in page


def test_the_wheel_holds_the_four_packages_and_nothing_else(built, tracked):
    with zipfile.ZipFile(built["wheel"]) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert held == {f"fieldtape/{name}" for name in tracked if name.split("/")[0] in PACKAGES}
    assert {f"fieldtape/{name}/py.typed" for name in PACKAGES} <= held
    assert "fieldtape/replay/audit/formats/page.html" in held


def test_the_sdist_holds_the_source_and_the_manual_and_nothing_else(built, tracked):
    with tarfile.open(built["sdist"]) as sdist:
        held = {
            each.name.partition("/")[2] for each in sdist if each.isfile() and ".egg-info/" not in each.name
        }
    wanted = (*PACKAGES, "docs", "pyproject.toml", "MANIFEST.in", "LICENSE")
    wanted += ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md")
    assert held - {"PKG-INFO", "setup.cfg"} == {name for name in tracked if name.split("/")[0] in wanted}


def test_the_wheel_does_the_main_job_with_no_extra(bare, project):
    do_the_main_job(bare, project)


@pytest.mark.parametrize(
    ("requirement", "brings"),
    [("{sdist}[proxy]", "trustme"), ("fieldtape[all] @ git+file://localhost{clone}", "brotli, trustme, vcr")],
    ids=["sdist", "git"],
)
def test_other_ways_in_do_it_too(built, clone, tmp_path, installer, project, requirement, brings):
    environment = Environment(tmp_path / "environment")
    environment.pip("install", requirement.format(**built, clone=clone), env=installer)
    environment.run(f"python -c 'import {brings}'")
    do_the_main_job(environment, project)


def test_a_vcr_suite_needs_no_extra(bare, project):
    project.write(
        "test_old.py", "import pytest\n\n@pytest.mark.vcr\ndef test_old(vcr):\n    assert vcr is not None"
    )
    assert "1 passed" in bare.run("pytest --fieldtape-vcr --record-mode=once")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("fieldtape capture calls page --proxy -- curl -s {url}/numbers", 2),
        ("fieldtape show packed.yaml", 2),
    ],
    ids=["proxy", "all"],
)
def test_a_missing_extra_gives_an_install_line_that_works(bare, installer, project, server, line, status):
    response = {
        "status": {"code": 200, "message": "OK"},
        "headers": {"Content-Encoding": ["br"]},
        "body": {"string": brotli.compress(b"hello " * 50)},
    }
    request = {"method": "GET", "uri": "http://127.0.0.1/", "headers": {}, "body": None}
    project.write(
        "packed.yaml", yaml.dump({"version": 1, "interactions": [{"request": request, "response": response}]})
    )
    line = line.format(url=server.url)
    [advice, *_] = re.findall(r"Install [\w ]+: pip (install .*)", bare.run(line, status=status))
    bare.pip(*shlex.split(advice), env=installer)
    bare.run(line)
