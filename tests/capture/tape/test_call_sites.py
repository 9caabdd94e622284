"""A call's site is the user's line, whichever task or thread of a library makes it."""

import asyncio
import inspect
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial

import anyio
import pytest
import uvloop

from fieldtape import capture, cassettes

RUN = partial(subprocess.run, ["true"])


async def in_a_task():
    await (await asyncio.create_task(asyncio.create_subprocess_exec("true"))).wait()


async def in_a_task_with_its_own_context():
    await asyncio.create_task(asyncio.wait_for(asyncio.to_thread(RUN), 60), context=copy_context())


async def in_a_worker_that_is_used_again():
    await anyio.to_thread.run_sync(int)
    await anyio.to_thread.run_sync(RUN)


async def from_another_thread():
    loop, submit = asyncio.get_running_loop(), asyncio.run_coroutine_threadsafe
    await asyncio.wrap_future(await asyncio.to_thread(submit, asyncio.to_thread(RUN), loop))


async def in_a_pool():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        pool.submit(RUN).result()


async def in_a_thread():
    (thread := threading.Thread(target=RUN)).start(), thread.join()


IN_THREADS = [in_a_task_with_its_own_context, in_a_worker_that_is_used_again, from_another_thread]


@pytest.mark.parametrize(
    "run, work",
    [(asyncio.run, work) for work in (in_a_task, in_a_pool, in_a_thread, *IN_THREADS)]
    + [(uvloop.run, work) for work in IN_THREADS],
)
def test_the_site_is_the_line_that_handed_the_work_over(project, run, work):
    with capture.record("c") as tape:
        run(work())
    lines, first = inspect.getsourcelines(work)
    assert tape.calls[0].site == f"test_call_sites.py:{first + len(lines) - 1}"


def test_the_script_that_starts_pytest_is_no_site(project):
    project.write("start.py", "import pytest\nraise SystemExit(pytest.main(['--fieldtape=missing']))")
    project.write(
        "tests/test_a.py",
        """
        import functools, subprocess, pytest
        @pytest.mark.fieldtape("c")
        def test_it(request): request.addfinalizer(functools.partial(subprocess.run, ["true"]))
        """,
    )
    project.python("start.py")
    assert [each.site for each in cassettes.load("c").interactions] == [None]
