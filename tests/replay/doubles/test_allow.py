import pytest

from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.doubles.asking import globs
from fieldtape.replay.doubles.observing.calls import http_call, process_call
from fieldtape.replay.doubles.recordings import Identities


def call(what):
    if isinstance(what, str) and what.startswith(("GET ", "POST ")):
        return http_call(*what.split())
    return process_call(what, shell=isinstance(what, str))


@pytest.mark.parametrize(
    ("glob", "what", "is_allowed"),
    [
        ("git log *", ["git", "log"], True),
        ("git *", ["/usr/bin/git", "log", "a; b"], True),
        ("git *", "git log -1", True),
        ("git log * | head *", "git log -1 | head -1", True),
        ("*", "git log; rm x", True),
        ("git *", "git log; rm x", False),
        ("git *", "git log\nrm x", False),
        ("git *", "git log $(rm x)", False),
        ("git *", "git log >x", False),
        ("git * | head", "git log | rm x | head", False),
        ("git *", ["./git", "log"], False),
        ("git *", ["git log/x"], False),
        ("git log *", ["git", "logout"], False),
        ("GET https://api.example/*", "GET https://api.example/a?b=c", True),
        ("GET https://api.example/*", "POST https://api.example/a", False),
        ("GET https://api.example*", "GET https://api.example@other.example/", False),
        ("GET https://*.example/*", "GET https://other.test/a.example/", False),
        ("GET https://api.example/open/*", "GET https://api.example/open/%2e%2e/shut", False),
        ("GET https://api.example/a?*", "GET https://api.example/a/delete", False),
    ],
)
def test_a_glob_allows_only_what_it_says(glob, what, is_allowed):
    assert globs.allows(glob, call(what)) is is_allowed


@pytest.mark.parametrize(
    ("what", "glob"),
    [
        (["kubectl", "delete", "pod", "web"], "kubectl delete *"),
        (["/bin/uname", "-s"], "uname -s"),
        (["git", "-C", "/tmp/pytest-of-a/pytest-1/test_b0", "status", "-s"], "git -C * status -s"),
        (["git", "-c", "a=b", "config", "--get", "user.name"], "git -c a=b config --get *"),
        (["git", "-C", f"/tmp/pytest-of-a/pytest-1/{'test_b' * 9}", "status"], "git -C * status"),
        (["python", "-m", "pip", "show", "a"], "python -m pip show *"),
        (["ls", "*[a]"], "ls [*][[]a]"),
        (["ask", "two\nlines"], "ask *"),
        ("ps | grep 'a*'", "ps | grep 'a[*]'"),
        ("a\nb", "/bin/sh -c $'a\\nb'"),
        ("GET http://[::1]:8000/a?b=c", "GET http://[::1]:8000/a?*"),
    ],
)
def test_the_suggested_glob_is_narrow_and_works(project, what, glob):
    assert globs.suggested(call(what), Identities(load_settings())) == glob
    assert globs.allows(glob, call(what))
