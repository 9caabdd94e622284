"""A recorded temporary path stands for one path of this run, and finding it takes no scan."""

import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fieldtape import capture, replay
from fieldtape.replay.matching.templates import Template


def echo(*words):
    return subprocess.check_output(["echo", *words], text=True, stdin=subprocess.DEVNULL).strip()


def work(**arguments):
    return [os.urandom(4).hex(), *arguments.values()]


@pytest.fixture(params=[None, "job-"])
def folder(request, project):
    made = []

    def make():
        made.append(tempfile.TemporaryDirectory(prefix=request.param))
        return made[-1].name

    yield make
    for each in made:
        each.cleanup()


def test_swapped_paths_get_their_own_recordings(folder):
    def made():
        one, other = folder(), folder()
        work(first=one), work(second=other)
        return one, other

    with capture.record("c", functions=[f"{__name__}.work"]):
        one, other = made()
        answers = work(path=one)[0], work(path=other)[0]
    with replay.use("c"):
        one, other = made()
        assert (work(path=other), work(path=one)) == ([answers[1], other], [answers[0], one])


@pytest.mark.parametrize("asked", ["ba", "aa", "ac"])
def test_paths_that_are_used_in_another_way_miss(folder, asked):
    with capture.record("c"):
        one, other = folder(), folder()
        echo("first", one), echo("second", other), echo("copy", one, other)
    paths = {name: folder() for name in "abc"}
    with pytest.raises(replay.Miss, match="temporary paths in another way"), replay.use("c"):
        echo("first", paths["a"]), echo("second", paths["b"])
        echo("copy", *map(paths.get, asked))


def test_one_folder_is_not_two_within_a_call(folder):
    with capture.record("c"):
        echo(folder(), folder())
    with pytest.raises(replay.Miss, match="temporary paths in another way"), replay.use("c"):
        echo(*[folder()] * 2)


def test_a_repeated_recording_takes_a_new_folder(folder):
    with capture.record("c"):
        echo(folder())
    with replay.use("c", repeat=True):
        assert [echo(path) == path for path in (folder(), folder())] == [True, True]


def test_jobs_in_threads_may_start_in_another_order(folder):
    def job(name):
        path = folder()
        return [echo("init", path), echo(name, path), echo("log", path)], path

    for tape, names in ((capture.record("c"), "abc"), (replay.use("c"), "cab")):
        with tape, ThreadPoolExecutor(1) as pool:
            for name, (said, path) in zip(names, pool.map(job, names), strict=True):
                assert said == [f"init {path}", f"{name} {path}", f"log {path}"]


SUITE = """
import subprocess
import pytest
def out(*argv): return subprocess.check_output(argv, text=True).split()

@pytest.mark.fieldtape
@pytest.mark.parametrize("which", ["first", "second"])
def test_with_a_name_so_long_that_it_is_cut(which, tmp_path, tmp_path_factory):
    (tmp_path.parent / "where").write_text(str(tmp_path))
    assert out("sh", "-c", "cat $0/where", tmp_path.parent) == [str(tmp_path)]
    assert out("echo", tmp_path / "a") == [f"{tmp_path}/a"]
    folders = [tmp_path_factory.mktemp("data") for _ in "ab"]
    for name, folder in zip("ab", folders):
        (folder / name).touch()
    assert [out("ls", folder) for folder in folders] == [["a"], ["b"]]
"""


@pytest.mark.parametrize(("recorded", "replayed"), [("-n0", "-n1"), ("-n1", "--basetemp=../base")])
def test_a_test_replays_alone_with_its_own_tmp_path(project, recorded, replayed):
    project.write("tests/test_app.py", SUITE)
    project.pytest("--fieldtape=missing", recorded)
    assert "1 passed" in project.pytest("-k", "second", replayed)


CALLS = {
    "one secret": lambda number, folder: work(password="s3cr3t-Pa55word", text=f"call {number}"),
    "a secret each": lambda number, folder: work(password=f"s3cr3t-Pa55word-{number}", text=f"call {number}"),
    "a file each": lambda number, folder: work(path=str(Path(folder, f"{number % 10}/{number // 10}.txt"))),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_is_held_against_few_recordings(project, monkeypatch, name):
    with tempfile.TemporaryDirectory() as folder, capture.record("c", functions=[f"{__name__}.work"]):
        answers = [CALLS[name](number, folder)[0] for number in range(200)]
    tried, split = [], Template.split
    monkeypatch.setattr(Template, "split", lambda *given: tried.append(1) or split(*given))
    with tempfile.TemporaryDirectory() as folder, replay.use("c"):
        assert [CALLS[name](number, folder)[0] for number in reversed(range(200))] == answers[::-1]
    assert 200 <= len(tried) < 2000
