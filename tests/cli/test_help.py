"""The commands agree with each other. tests/test_docs.py runs their examples."""

import re
from collections import defaultdict
from pathlib import Path

import pytest
from click.testing import CliRunner

from command_tree import COMMANDS, TREE, example, flags, options, parse
from fieldtape.cli import main


@pytest.mark.parametrize("path", TREE)
def test_every_command_and_group_has_an_example_of_itself_that_parses(path):
    assert any(each.startswith(path) for each in [parse(line) for line in example(TREE[path])])


def test_every_command_takes_dir():
    assert [path for path, command in COMMANDS.items() if "--dir" not in command.params[-1].opts] == []


def test_every_option_is_explained_in_a_sentence_and_says_if_it_repeats():
    for path, command in TREE.items():
        for option in options(command):
            assert re.fullmatch(r"[A-Z].*\.(  \[default.*\])?", option.help or ""), (path, option.opts)
            assert ("Repeatable" in option.help) <= option.multiple, (path, option.opts)


def test_a_flag_has_the_same_metavar_everywhere():
    metavars = defaultdict(set)
    for command in COMMANDS.values():
        for option in options(command):
            metavars[option.opts[0]].add(option.metavar)
    assert [flag for flag, used in metavars.items() if len(used) > 1] == ["--json"]  # curl's takes a body


@pytest.mark.parametrize(
    ("line", "cause", "page"),
    [
        ("shwo x", "No such command 'shwo'. Did you mean 'show'?", ""),
        ("replay x", "No such command 'x'. The commands are run, serve, deliver.", " replay"),
        ("--dir x list", "Options go after the command.", ""),
        ("capture run x ls -l", "If it is the program's own, put -- before the program.", " capture run"),
        (
            "replay serve x --port 70000",
            "expected a whole number from 0 to 65535, found '70000'.",
            " replay serve",
        ),
        ("replay run x --pace nan -- a", "expected a number from 0 to 1000, found 'nan'.", " replay run"),
        ("show x --raw body --json", "Choose --raw or --json, not both.", " show"),
    ],
)
def test_a_usage_error_gives_the_cause_and_the_next_step(project, line, cause, page):
    done = CliRunner().invoke(main, line, prog_name="fieldtape")
    assert done.exit_code == 2
    assert done.output.startswith("error: ")
    assert done.output.endswith(f"{cause}\nSee: fieldtape{page} --help\n")


def test_asking_for_a_stream_of_another_kind_names_the_right_ones(project):
    project.capture("x", "tool", "echo hi")
    done = CliRunner().invoke(main, "show x --raw body")
    assert done.output == "note: interaction 0 has no body. Its streams are stdin, stdout, stderr.\n"


@pytest.mark.parametrize(
    ("line", "needless"),
    [
        ("--help", {"fieldtape.cassettes", "click.shell_completion"}),
        ("capture --help", {"yaml"}),
        ("replay run --help", {"yaml"}),
        ("capture run x -- true", {"h11", "http.client", "ssl", "asyncio", "pytest"}),
        ("audit", {"jinja2", "h11", "pytest"}),
    ],
)
def test_a_command_does_not_import_what_it_does_not_need(project, line, needless):
    times = project.python("-X", "importtime", "-m", "fieldtape.cli", *line.split()).stderr
    imported = set(re.findall(r"\| +(\S+)$", times, re.M))
    assert "click" in imported
    assert not imported & needless


def test_the_reference_names_every_command_with_its_flags_and_no_others():
    documented = {}
    for section in (Path(__file__).parents[2] / "docs/reference/commands.md").read_text().split("\n## "):
        own, _, shared = section.partition("\n| Option of")
        for name, row in re.findall(r"^\| `([a-z]+(?: [a-z]+)?)\b(.*)", own, re.M):
            documented[f"fieldtape {name}"] = [
                set(re.findall(r"`(--?[a-zA-Z][a-z-]*)", text)) for text in (row, shared)
            ]
    assert documented.keys() == COMMANDS.keys()
    for path, (own, shared) in documented.items():
        assert own <= flags(COMMANDS[path]) <= own | shared | {"--dir"}, path
