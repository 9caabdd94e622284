"""`fieldtape`, `pytest` and `python` without their start-up: each run is a fork of a process that has had it.

`warm.py serve SOCKET` is that process. `warm.py PROGRAM SOCKET ARGUMENTS...` hands it its streams, folder and
variables, and imports little, since it starts for every command.
"""

import marshal
import os
import signal
import socket
import sys


def ask(program, address, *arguments):
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(address)
        socket.send_fds(line, [b"."], [0, 1, 2])
        line.sendall(marshal.dumps((program, arguments, os.getcwd(), dict(os.environ))))
        answers = line.makefile()
        pid = int(answers.readline())
        signal.signal(signal.SIGINT, lambda *_: os.kill(pid, signal.SIGINT))
        return int(answers.readline())


def load():
    import gc
    from importlib import import_module
    from pathlib import Path

    # vcrpy would import every client that is installed, and no example uses these.
    sys.modules.update(
        dict.fromkeys(("aiohttp", "botocore", "httplib2", "requests", "tornado", "trio", "urllib3"))
    )
    for name in ("pytest", "pdb", "urllib.request", "sqlite3", "encodings.idna"):
        import_module(name)
    for name in import_module("_pytest.config").default_plugins:
        import_module(f"_pytest.{name}")
    for package in ("cassettes", "capture", "replay", "cli"):
        folder = Path(import_module(f"fieldtape.{package}").__file__).parent
        for file in sorted(folder.rglob("[a-z]*.py")):
            parts = file.relative_to(folder).with_suffix("").parts
            if not parts[-1].endswith("_hook") and "vcr" not in parts:
                import_module(".".join(("fieldtape", package, *parts)))
    gc.freeze()


def serve(address):
    from contextlib import suppress

    load()
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while True:
            line, _ = listener.accept()
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            with line:
                if not os.fork():
                    try:
                        answer(line)
                    finally:
                        os._exit(0)


def answer(line):
    import atexit
    import traceback

    for number, descriptor in enumerate(socket.recv_fds(line, 1, 3)[1]):
        os.dup2(descriptor, number)
        os.close(descriptor)
    program, arguments, folder, variables = marshal.load(line.makefile("rb"))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv[1:], sys.path[0] = arguments, folder
    line.sendall(b"%d\n" % os.getpid())
    try:
        status = run(program)
    except SystemExit as stop:
        status = stop.code
    except BaseException:
        traceback.print_exc()
        status = 70
    atexit._run_exitfuncs()
    sys.stdout.flush()
    line.sendall(b"%d\n" % (status or 0))


def run(program):
    import datetime as dt
    import runpy

    import pytest

    from fieldtape.cassettes import clock
    from fieldtape.cli import main

    now = clock.now
    clock.now = lambda: now() - dt.timedelta(int(os.environ.get("DAYS_AGO", 0)))
    if program == "fieldtape":
        return main(prog_name=program)
    if program == "pytest":
        return pytest.main()
    if sys.argv[1] == "-c":
        exec(sys.argv[2], {})
    else:
        runpy.run_path(sys.argv[1])
    return 0


if __name__ == "__main__":
    sys.exit(serve(sys.argv[2]) if sys.argv[1] == "serve" else ask(*sys.argv[1:]))
