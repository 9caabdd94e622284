"""Threads, tasks and worker processes stay under the tape that gave them their work."""

import asyncio
import multiprocessing
import os
import queue
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing.pool import ThreadPool

import anyio.from_thread
import pytest

from fieldtape import capture, cassettes, replay
from fieldtape.cassettes._base.runtime import pytest_session

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
FORK = multiprocessing.get_context("fork")
LEFT = []


@pytest.fixture
def runs(project):
    """Installs `tick`, which prints its argument and how often it has run. Returns that count."""
    log = project.write("runs", "")
    project.install("tick", f'echo >> {log}; echo "$1" $(wc -l < {log})')
    return lambda: len(log.read_text())


@pytest.fixture
def late():
    """The reports of late calls, which would otherwise fail this very run."""
    pytest_session.late_calls.append(reports := [])
    yield reports
    pytest_session.late_calls.pop()


def tick(word="a"):
    return subprocess.check_output(["tick", word], text=True).strip()


def swallow(word="a"):
    try:
        return tick(word)
    except replay.Miss:
        return "missed"


def in_process(function, *args):
    process = FORK.Process(target=function, args=args)
    process.start()
    process.join()


def in_bare_fork(function, *args):
    if not (pid := os.fork()):
        try:
            function(*args)
        finally:
            os._exit(0)
    os.waitpid(pid, 0)


def in_pool(function, *args):
    with FORK.Pool(2) as pool:
        return pool.apply(function, args)


def in_executor(function, *args):
    async def main():
        with ProcessPoolExecutor(1, FORK) as pool:
            return await asyncio.get_running_loop().run_in_executor(pool, function, *args)

    return asyncio.run(main())


def in_initializer(function, *args):
    with FORK.Pool(1, function, args):
        pass


@pytest.mark.parametrize("run", [in_process, in_bare_fork, in_pool, in_executor, in_initializer])
def test_a_worker_is_recorded_and_served_and_its_swallowed_miss_fails(runs, run):
    with capture.record("c"):
        tick("before"), run(tick, "a"), tick("after")
    assert [call.stdout for call in cassettes.load("c").interactions] == [
        b"before 1\n",
        b"a 2\n",
        b"after 3\n",
    ]
    with replay.use("c", unused="fail") as tape:
        tick("before"), run(tick, "a"), tick("after")
        assert [call.argv[1] for call in tape.calls] == ["before", "a", "after"]
    with pytest.raises(replay.Miss, match="other"), replay.use("c"):
        run(swallow, "other")
    assert runs() == 3


def test_equal_calls_in_several_workers_get_each_answer_once(runs):
    def calls():
        return [tick(), in_pool(tick), in_pool(tick), tick()]

    with capture.record("c"):
        assert calls() == ["a 1", "a 2", "a 3", "a 4"]
    with pytest.raises(replay.Miss), replay.use("c"):
        answers = [*calls(), in_pool(swallow)]
    assert (answers, runs()) == (["a 1", "a 2", "a 3", "a 4", "missed"], 4)


def test_a_pool_follows_whoever_gives_it_work(runs):
    with FORK.Pool(1) as before:
        with capture.record("one"):
            under = FORK.Pool(1)
            before.map(tick, "a"), list(under.imap(tick, "b"))
        with under:
            with capture.record("two"):
                under.starmap(tick, ["a"])
            with replay.use("one", unused="fail"):
                assert (under.apply(tick), before.apply(tick, "b")) == ("a 1", "b 2")
            with replay.use("two", unused="fail"):
                assert before.apply(tick) == "a 3"
            assert (under.apply(tick), before.apply(tick)) == ("a 4", "a 5")


def test_a_variable_that_a_worker_inherits_is_matched(runs, monkeypatch):
    with capture.record("c"):
        monkeypatch.setenv("STAGE", "test")
        in_pool(tick)
    with pytest.raises(replay.Miss, match="STAGE"), replay.use("c"):
        monkeypatch.setenv("STAGE", "prod")
        in_pool(tick)


def leak():
    subprocess.run(["tick", "hunter2hunter2"], env={**os.environ, "API_TOKEN": "hunter2hunter2"})


def test_a_secret_that_only_a_worker_knew_is_redacted(project, runs):
    with capture.record("c"):
        in_pool(leak)
    assert "hunter2" not in project.cassette("c").read_text()


def test_a_recording_fails_if_a_worker_is_killed_before_it_reports(project, runs):
    with pytest.raises(replay.Miss, match="was killed"), capture.record("c"):
        in_process(lambda: (tick(), os.kill(os.getpid(), 9)))
    assert not project.cassette("c").exists()


def test_a_process_that_outlives_its_tape_is_refused(runs, late):
    go = FORK.Event()
    with capture.record("c"):
        process = FORK.Process(target=lambda: (go.wait(), swallow()))
        process.start()
    go.set(), process.join()
    for collect in pytest_session.late_call_collectors:
        collect()
    assert (runs(), len(late)) == (0, 1)
    assert "test_a_process_that_outlives_its_tape_is_refused started" in late[0]


def test_a_thread_that_outlives_its_task_in_a_worker_is_refused(runs, late):
    with FORK.Pool(1) as pool:
        with capture.record("c"):
            pool.apply(leave_a_thread)
        pool.apply(release_the_thread)
    for collect in pytest_session.late_call_collectors:
        collect()
    assert (runs(), len(late)) == (0, 1)


def leave_a_thread():
    LEFT.append((go := threading.Event(), start_thread(go)))


def release_the_thread():
    go, join = LEFT.pop()
    go.set(), join()


@pytest.mark.live
@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_workers_that_start_afresh_are_recorded_and_served(project, runs, method):
    tests = f"""
        import multiprocessing, subprocess, pytest
        from concurrent.futures import ProcessPoolExecutor

        context = multiprocessing.get_context("{method}")

        @pytest.mark.fieldtape(unused="fail")
        def test_it(tmp_path):
            with context.Pool(1, subprocess.call, [["tick", "start"]]) as pool:
                assert pool.apply(subprocess.getoutput, ["tick a"]) == "a 2"
            with ProcessPoolExecutor(1, context) as pool:
                assert pool.submit(subprocess.getoutput, "tick a").result() == "a 3"
            process = context.Process(target=subprocess.check_call, args=[["tick", str(tmp_path)]])
            process.start(), process.join()
            assert process.exitcode == 0
    """
    project.write("tests/test_it.py", tests)
    project.pytest("--fieldtape=missing"), project.pytest()
    assert runs() == 4


def start_thread(go):
    thread = threading.Thread(target=lambda: (go.wait(), swallow()), daemon=True)
    thread.start()
    return thread.join


def start_job(go):
    pool = ThreadPoolExecutor(1)
    pool.submit(lambda: (go.wait(), swallow()))
    return pool.shutdown


def start_task(go):
    async def work():
        await asyncio.sleep(0.01)
        swallow()

    loop = asyncio.new_event_loop()
    task = loop.create_task(work())
    return lambda: (loop.run_until_complete(task), loop.close())


def start_timer(go):
    loop = asyncio.new_event_loop()
    loop.call_later(0, swallow)
    return lambda: (loop.run_until_complete(asyncio.sleep(0.01)), loop.close())


@pytest.mark.parametrize("start", [start_thread, start_job, start_task, start_timer])
def test_work_that_outlives_its_tape_never_reaches_the_next(runs, late, start):
    go, original = threading.Event(), subprocess.Popen._execute_child
    with capture.record("first"):
        wait = start(go)
    with capture.record("next") as tape:
        go.set(), wait()
    assert (runs(), tape.calls, len(late)) == (0, [], 1)
    assert "test_work_that_outlives_its_tape_never_reaches_the_next" in late[0]
    assert subprocess.Popen._execute_child is original


def executor():
    with ThreadPoolExecutor(1) as pool:
        yield lambda: pool.submit(tick).result()


def thread_pool():
    with ThreadPool(1) as pool:
        yield lambda: pool.apply(tick)


def portal():
    with anyio.from_thread.start_blocking_portal() as portal:
        yield lambda: portal.call(anyio.to_thread.run_sync, tick)


def own_worker():
    jobs, answers = queue.Queue(), queue.Queue()
    thread = threading.Thread(
        target=lambda: [answers.put(job()) for job in iter(jobs.get, None)], daemon=True
    )
    thread.start()
    yield lambda: (jobs.put(swallow), answers.get())[1]
    jobs.put(None), thread.join()


@pytest.mark.parametrize("worker", [executor, thread_pool, portal, own_worker])
def test_a_worker_thread_follows_whoever_gives_it_work(runs, late, worker):
    life = worker()
    with capture.record("one"):
        call = next(life)
        call()
    with capture.record("two"):
        call()
    assert call() == "a 3"
    with replay.use("two"):
        assert call() == "a 2"
    next(life, None)
    assert late == []


TIMER = "threading.Timer(0.3, subprocess.call, [['tick']]).start()"


@pytest.mark.cold
@pytest.mark.parametrize("flags", [[], pytest.param(["-n1"], marks=pytest.mark.live)])
def test_a_timer_that_fires_after_the_last_test_fails_the_run(project, runs, flags):
    project.write("tests/test_it.py", f"import subprocess, threading\ndef test_timer(tape): {TIMER}")
    done = project.python("-m", "pytest", "--fieldtape=missing", *flags, status=1)
    assert "A thread that tests/test_it.py::test_timer started" in done.stdout + done.stderr
    assert runs() == 0


@pytest.mark.cold
def test_a_timer_that_fires_after_a_block_fails_the_program(project, runs, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    program = f"""
        import atexit, subprocess, threading
        atexit.register(print, "cleaned up")
        from fieldtape import capture
        with capture.record("c"):
            {TIMER}
    """
    done = project.python(project.write("app.py", program), status=1)
    assert ("started at app.py:5" in done.stderr, done.stdout, runs()) == (True, "cleaned up\n", 0)


def test_calls_have_sites_in_a_folder_named_like_installed_packages(project, runs):
    code = "import subprocess\nsubprocess.run(['tick'])"
    with capture.record("c") as tape:
        exec(compile(code, str(project.root / "my-packages" / "app.py"), "exec"), {})
    assert tape.calls[0].site == "my-packages/app.py:2"


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_what_a_fresh_worker_calls_while_it_imports_is_under_the_tape(project, runs, method):
    at_import = "import os, subprocess\nSEEN = subprocess.getoutput('tick ' + os.environ['{}'])\n"
    project.write("job.py", at_import.format("JOB") + "def seen(): return SEEN\n")
    main = f"""
        import multiprocessing, os, subprocess, sys
        if __name__ != "__main__":
            subprocess.getoutput("tick main")
        else:
            import job
            from fieldtape import capture, replay
            with (capture.record if sys.argv[1] == "record" else replay.use)("imports"):
                with multiprocessing.get_context("{method}").Pool(1) as pool:
                    print(pool.apply(job.seen))
    """
    project.write("main.py", main)

    def run(mode, word):
        options = {"env": {**os.environ, "JOB": word}, "capture_output": True, "text": True, "timeout": 60}
        return subprocess.run([sys.executable, "main.py", mode], **options)

    assert run("record", "a").stdout == run("replay", "a").stdout == "a 3\n"
    assert "No recording matches" in run("replay", "b").stderr
    assert runs() == 5  # The parent's own import, outside the tape, is live each time.
