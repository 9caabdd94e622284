"""Completion, through the script that the docs have a user load."""

import os
import shutil
import sys
from pathlib import Path

import pexpect
import pytest
from click.shell_completion import ShellComplete

from command_tree import COMMANDS
from fieldtape.cli import main


@pytest.fixture(autouse=True)
def cassettes(project, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for name in ("triage", "billing/refund", "billing/refund.pending", "two $words", ".hidden"):
        project.write(f"tests/cassettes/{name}.yaml", "")
    project.write("other/elsewhere.yaml", "")


def offered(line):
    *words, typed = line.split(" ")
    found = ShellComplete(main, {}, "fieldtape", "").get_completions(words, typed)
    return [each.value if each.type == "plain" else f"<{each.type}>" for each in found]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("re", ["replay", "refresh", "reject", "redact"]),
        ("capture c", ["calls"]),
        ("--v", ["--version"]),
        ("audit --fo", ["--format"]),
        ("audit --format s", ["sarif"]),
        ("audit --fail-on stale,ty", ["stale,typed"]),
        ("audit --baseline ", ["<file>"]),
        ("show b", ["billing/refund.pending", "billing/refund"]),
        ("show ./", ["<file>"]),
        ("show --dir other ", ["elsewhere"]),
        ("diff triage tr", ["triage"]),
        ("verify triage ", ["two $words", "billing/refund"]),
        ("accept ", ["billing/refund"]),
        ("reject ", ["billing/refund"]),
        ("replay run --fault nonsense tr", ["triage"]),
        ("nonsense x", []),
    ],
)
def test_what_is_offered(line, expected):
    assert offered(line) == expected


def test_every_command_that_takes_a_cassette_offers_names():
    silent = [path for path in COMMANDS if "billing/refund" not in offered(f"{path.partition(' ')[2]} bill")]
    assert silent == ["fieldtape capture doubles", "fieldtape list", "fieldtape audit", "fieldtape import"]


def test_via_offers_the_named_targets(project):
    project.configure('targets = {prod = "ssh prod"}')
    assert offered("capture run x --via ") == ["prod"]


@pytest.mark.parametrize("settings", ["dir = [", "dri = 'x'", "dir = 'fieldtape.toml'"])
def test_bad_settings_offer_no_name_and_no_error(project, settings):
    project.configure(settings)
    assert offered("accept ") == []


REFERENCE = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text()
SHELLS = {
    "bash": ("--norc --noprofile", 'eval "$(_FIELDTAPE_COMPLETE=bash_source fieldtape)"'),
    "zsh": (
        "-f",
        'bindkey -e; autoload compinit; compinit -uD; eval "$(_FIELDTAPE_COMPLETE=zsh_source fieldtape)"',
    ),
    "fish": ("--no-config --private", "_FIELDTAPE_COMPLETE=fish_source fieldtape | source"),
}


@pytest.mark.parametrize(
    "name", ["bash", *(pytest.param(each, marks=pytest.mark.live) for each in ("zsh", "fish"))]
)
def test_the_tab_key_completes_in_a_real_shell(project, name):
    if name != "bash" and not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    flags, set_up = SHELLS[name]
    assert set_up.rpartition("; ")[2] in REFERENCE.replace("\\", "")
    environment = {**os.environ, "HOME": str(project.root), "TERM": "dumb", "INPUTRC": os.devnull}
    with pexpect.spawn(f"{name} {flags}", env=environment, encoding="utf-8", dimensions=(24, 200)) as shell:
        shell.sendline(set_up)
        for typed, completed in [
            ("capt\tru\t", "<capture><run>"),
            ("audit --format=sa\t", "<audit><--format=sarif>"),
            ("accept b\t", "<accept><billing/refund>"),
            ("show --dir=other e\t", "<show><--dir=other><elsewhere>"),
            ("show tw\t", "<show><two $words>"),
            ("show ./other/e\t", "<show><./other/elsewhere.yaml>"),
        ]:
            shell.sendline(f"fieldtape {typed}\x01printf '<%s>' ")  # ^A: print the line, and do not run it
            assert shell.expect_exact([f"<fieldtape>{completed}", pexpect.TIMEOUT], 15) == 0, shell.before
