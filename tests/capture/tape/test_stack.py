"""Tapes nest, stay apart, and leave nothing behind."""

import asyncio
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fieldtape import replay


@pytest.fixture
def two(project):
    for name in ("one", "two"):
        project.install("which-one", f"echo {name}")
        project.capture(name, "which-one")
    project.uninstall()


def which_one():
    return subprocess.check_output(["which-one"], text=True).strip()


def test_the_innermost_tape_answers(two):
    with replay.use("one"):
        with replay.use("two"):
            assert which_one() == "two"
        assert which_one() == "one"


def test_threads_that_open_their_own_each_see_their_own(two):
    both_open = threading.Barrier(2)

    def use(name):
        with replay.use(name):
            both_open.wait()
            answer = which_one()
            both_open.wait()
            return answer

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(use, ["one", "two"])) == ["one", "two"]


def test_tasks_that_open_their_own_each_see_their_own(two):
    async def use(name):
        async with replay.use(name):
            await asyncio.sleep(0.01)
            return await asyncio.to_thread(which_one)

    async def both():
        return await asyncio.gather(use("one"), use("two"))

    assert asyncio.run(both()) == ["one", "two"]


def test_a_decorated_function_gets_a_new_tape_each_time(two, project):
    decorated = replay.use(project.cassette("one"))(which_one)
    assert [decorated(), decorated()] == ["one", "one"]


def test_every_patch_is_undone_even_after_an_error(two):
    def state():
        owners = (subprocess.Popen, subprocess, os, shutil, threading.Thread)
        return [dict(vars(owner)) for owner in owners], list(sys.meta_path)

    before = state()
    with pytest.raises(ZeroDivisionError), replay.use("one"):
        raise ZeroDivisionError
    assert state() == before


def test_no_descriptor_or_child_is_left(two, project):
    """It counts in a process of its own, where nothing of an earlier test can close meanwhile."""
    script = """
        import psutil, subprocess
        from fieldtape import replay

        me = psutil.Process()
        before = me.num_fds(), me.children()
        for _ in range(20):
            with replay.use("one"), subprocess.Popen(["which-one"], stdin=-1, stdout=-1) as child:
                child.communicate()
        assert (me.num_fds(), me.children()) == before
        print("none left")
        """
    assert project.python(project.write("play.py", script)).stdout == "none left\n"


def test_libraries_first_imported_inside_a_tape(two, project):
    script = """if True:
        import subprocess
        from fieldtape import replay
        with replay.use("one", repeat=True):
            import anyio, asyncio, ctypes.util, platform, trio, uuid, uvloop
            platform.processor(), platform.platform(), ctypes.util.find_library("c"), uuid.getnode()
            class Mine(subprocess.Popen[bytes], asyncio.SubprocessProtocol): ...
            print(uvloop.run(anyio.run_process(["which-one"])).stdout)
    """
    assert project.python("-c", script).stdout == "b'one\\n'\n"


def test_a_host_with_the_default_sigpipe_survives_a_reader_that_leaves(project):
    project.capture("long", "seq", "100000")
    script = """if True:
        import signal, subprocess
        from fieldtape import replay
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        with replay.use("long"), subprocess.Popen(["seq", "100000"], stdout=subprocess.PIPE) as child:
            print(child.stdout.readline())
    """
    assert project.python("-c", script).stdout == "b'1\\n'\n"
