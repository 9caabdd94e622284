"""The limit on open files is raised only while other programs' calls are served."""

import resource
import subprocess

import pytest

from fieldtape import capture
from fieldtape.capture.kinds.listener import Listener, on_port

LOW = 512


def soft_limit():
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def set_soft_limit(soft):
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))


@pytest.fixture(autouse=True)
def low_limit():
    before = soft_limit()
    set_soft_limit(LOW)
    yield
    set_soft_limit(before)


def test_the_outermost_tape_restores_the_limit(project):
    with capture.record("outer", commands=["tool"], passthrough=["sh"]):
        subprocess.run(["sh", "-c", "tool true"], check=True)
        with capture.record("inner", commands=["tool"], passthrough=["sh"]):
            subprocess.run(["sh", "-c", "tool true"], check=True)
        assert soft_limit() > LOW
    assert soft_limit() == LOW


def test_listeners_may_close_in_any_order():
    first, second = Listener(on_port(), print), Listener(on_port(), print)
    first.close()
    first.close()
    assert soft_limit() > LOW
    second.close()
    assert soft_limit() == LOW


@pytest.mark.parametrize("later_listeners", [0, 1])
def test_a_limit_that_the_user_set_meanwhile_is_kept(later_listeners):
    first = Listener(on_port(), print)
    set_soft_limit(700)
    for _ in range(later_listeners):
        Listener(on_port(), print).close()
    first.close()
    assert soft_limit() == 700
