"""A test's mocks of `os` are for its own code, and fieldtape sees the real files."""

TESTS = """
import os, subprocess, urllib.request
from unittest import mock
import pytest
from fieldtape import replay

NAMES = ["os.stat", "os.getcwd", "os.lstat", "os.listdir", "os.path.exists", "os.path.abspath"]

def calls(name, fake):
    assert subprocess.check_output(["cat", "note"]) == b"hello"
    assert urllib.request.urlopen("{}").status == 200
    assert eval(name)("x") is fake.return_value
    eval(name).assert_called_with("x")

@pytest.mark.fieldtape
@pytest.mark.parametrize("name", NAMES)
def test_within_the_tape(name, tmp_path):
    real = eval(name)
    with mock.patch(name) as fake:
        calls(name, fake)
    assert eval(name) is real

@pytest.mark.parametrize("name", NAMES)
def test_around_the_tape(name):
    with mock.patch(name) as fake, replay.use(name.replace(".", "-")):
        calls(name, fake)
"""


def test_a_bare_mock_of_a_function_of_os_disturbs_no_tape(project, server):
    server.routes["/"] = lambda handler: handler.reply(b"ok")
    project.write("note", "hello")
    project.write("tests/test_it.py", TESTS.format(server.url))
    project.pytest("--fieldtape=missing")
    server.stop()
    assert "12 passed" in project.pytest()
