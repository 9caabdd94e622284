"""Select the tests of one pytest run, give them tapes, and write their results."""

import json
import os
import sys
import threading
from pathlib import Path

import pytest

JOB = json.loads(Path(os.environ["PLANTED_BUGS_JOB"]).read_text())
IS_LIVE = JOB["mode"] in ("trace", "live")
#: By test id. The empty id stands for what happens outside any test, such as imports.
results = {"": {"outcome": "passed", "lines": {}}}
current = results[""]


def trace_call(frame, event, argument):
    # A test that opens a tape by itself is never live.
    if frame.f_globals.get("__name__") == "fieldtape.capture.block" and frame.f_code.co_name == "begin":
        current["outcome"] = "taped"
    return trace_line if frame.f_code.co_filename in JOB["sources"] else None


def trace_line(frame, event, argument):
    path = JOB["sources"][frame.f_code.co_filename]
    if event == "line":
        current["lines"].setdefault(path, set()).add(frame.f_lineno)
    return trace_line


if JOB["mode"] == "trace":
    threading.settrace(trace_call)
    sys.settrace(trace_call)


def pytest_addoption(parser):
    if IS_LIVE:  # fieldtape's plugin is not loaded, and a suite may read its option
        parser.addoption("--fieldtape", default="record")


def pytest_configure(config):
    if IS_LIVE:
        config.addinivalue_line("markers", "fieldtape: has no effect in a live run")


def pytest_itemcollected(item):
    if not IS_LIVE and not item.get_closest_marker("fieldtape"):
        item.add_marker("fieldtape")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    if JOB["tests"] is not None:
        by_id = {item.nodeid: item for item in items}
        items[:] = [by_id[test] for test in JOB["tests"] if test in by_id]


def pytest_runtest_logstart(nodeid):
    global current
    current = results[nodeid] = {"outcome": "passed", "lines": {}}


def pytest_runtest_logreport(report):
    if current["outcome"] == "passed" and not report.passed:
        crash = getattr(report.longrepr, "reprcrash", None)
        current["outcome"] = report.outcome
        current["missed"] = getattr(report, "fieldtape_missed", False)
        current["message"] = crash.message if crash else report.longreprtext


def pytest_unconfigure():
    sys.settrace(None)
    Path(JOB["results"]).write_text(json.dumps(results, default=sorted))
