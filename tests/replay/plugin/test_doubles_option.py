import json
import subprocess

import pytest

from fieldtape.cassettes.errors import FieldtapeError
from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.doubles import last_run

HEAD = """
import httpx, pytest

def ask(url, body="typed", **options):
    with httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, text=body))) as client:
        return client.get(url, **options)
"""


def write(project, name="it", **tests):
    source = "".join(f"\ndef test_{test}(tmp_path):\n    {code}\n" for test, code in tests.items())
    return project.write(f"tests/test_{name}.py", HEAD + source)


def stored():
    return sorted((seen.test, seen.calls[0].url) for seen, *_ in last_run.load(load_settings()))


def test_a_run_replaces_only_its_own_tests_and_drops_those_that_are_gone(project):
    assert last_run.load(load_settings()) is None
    write(project, a='ask("http://a.test")', b='ask("http://b.test")', c='ask("http://c.test")')
    other = write(project, "other", d='ask("http://d.test")')
    project.pytest("--fieldtape-doubles", "-n2")
    assert len(stored()) == 4

    other.unlink()
    write(project, a='ask("http://new.test")', b='ask("http://unseen.test")')
    project.pytest("--fieldtape-doubles", "tests/test_it.py::test_a")
    assert stored() == [
        ("tests/test_it.py::test_a", "http://new.test/"),
        ("tests/test_it.py::test_b", "http://b.test/"),
    ]


def test_what_is_stored_has_no_secret_or_machine_path_and_git_ignores_it(project):
    key = "ghp" + "_" + "a1B2c3" * 6
    write(project, a=f'ask("http://a.test", __file__, headers={{"Authorization": "Bearer {key}"}})')
    subprocess.run(["git", "init", "-q"], check=True)
    project.pytest("--fieldtape-doubles", "--fieldtape-all")

    text = (project.root / last_run.FILE).read_text()
    assert key not in text
    assert str(project.root) not in text
    assert b".fieldtape" not in subprocess.check_output(["git", "status", "--porcelain"])
    (observed,) = last_run.load(load_settings())
    assert observed.observation.calls[0].body.decode() == str(project.root / "tests/test_it.py")


def test_a_stored_run_can_be_repeated_without_its_selection_or_its_recording_mode(project):
    write(project, a='ask("http://a.test")', b='ask("http://b.test")')
    options = ["-x", "-k", "test_a", "--fieldtape=missing", "--fieldtape-all", "-o", "xfail_strict=true"]
    project.pytest("--fieldtape-doubles", *options, "tests")
    run = last_run.load(load_settings())[0].run
    assert run.options == ("-q", "-p", "no:cacheprovider", "--fieldtape-all", "-o", "xfail_strict=true")

    project.python(*run.command(["tests/test_it.py::test_b"])[1:], cwd=run.folder)
    assert len(stored()) == 2


def test_answers_from_a_cassette_and_endless_repeats_are_left_out(project):
    project.capture("real", "tool", """echo '{"a": 1}'""")
    write(
        project,
        loaded="from fieldtape import cassettes; "
        'ask("http://a.test", cassettes.load("real").interactions[0].stdout.decode().replace(" ", ""))',
        loop='for number in range(200): ask(f"http://b.test/{number // 2}")',
    )
    project.pytest("--fieldtape-doubles")
    assert {url for _, url in stored()} == {f"http://b.test/{number}" for number in range(20)}
    assert len(stored()) == 20


def test_a_damaged_file_gets_a_clear_error_and_the_next_run_mends_it(project):
    write(project, a='ask("http://a.test")')
    project.pytest("--fieldtape-doubles")
    file = project.root / last_run.FILE
    good = file.read_text()
    outside = good.replace('[["tests/', '[["../')
    for text in ("", "[]", good[:-9], outside, good.replace('"200"', "[]"), json.dumps({"version": 9})):
        file.write_text(text)
        with pytest.raises(FieldtapeError, match="Write it again: pytest --fieldtape-doubles"):
            last_run.load(load_settings())
    project.pytest("--fieldtape-doubles")
    assert len(stored()) == 1


def test_a_folder_that_cannot_be_written_changes_no_result(project):
    write(project, a='ask("http://a.test")')
    project.write(".fieldtape", "a file")
    assert "Cannot write .fieldtape/doubles.json" in project.pytest("--fieldtape-doubles")


def test_a_double_that_passes_on_a_tapes_answer_is_left_out(project, server):
    spy = f"httpx.MockTransport(lambda _: httpx.Response(200, text=urlopen({server.url!r}).read().decode()))"
    write(
        project, a=f'from urllib.request import urlopen; httpx.Client(transport={spy}).get("http://a.test")'
    )
    project.pytest("--fieldtape-all", "--fieldtape=missing")
    project.pytest("--fieldtape-all", "--fieldtape-doubles")
    assert stored() == []


def test_a_tests_own_mocks_see_no_call_of_the_observers(project):
    source = """
        import contextlib, httpx, os
        from unittest import mock

        def test_it():
            client = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, text="a")))
            names = "builtins.open os.getcwd os.stat os.path.exists os.path.abspath json.dumps"
            with contextlib.ExitStack() as stack:
                mocks = [stack.enter_context(mock.patch(name)) for name in names.split()]
                client.get("http://a.test")
            assert [each for each in mocks if each.called] == []
    """
    project.write("tests/test_it.py", source)
    project.pytest("--fieldtape-doubles")
    assert len(stored()) == 1


def test_the_summary_shows_both_sides_of_a_contradiction_and_the_run_still_passes(project, server):
    write(project, a=f"ask({server.url!r} + '/json', '[1]')")
    project.fieldtape("capture", "http", "real", f"{server.url}/json")
    output = project.pytest("--fieldtape-doubles")
    assert "contradicted  tests/test_it.py:" in output
    assert "typed: " in output
    assert "real: " in output
    assert "1 double observed: 1 contradicted. Next: fieldtape capture doubles" in output
