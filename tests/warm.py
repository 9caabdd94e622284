"""Python without its start-up: each run is a fork of a process that has already imported what tests use.

Starting interpreters would take most of the suite's time. A fork cannot show a fault in what is imported
when, so `pytest --cold` runs the tests that fork with every child started afresh, and CI runs both ways.

`warm.py SOCKET` is the process that forks. `warm.py SOCKET ARGUMENTS...` stands for `python ARGUMENTS...`: it
hands over its streams, folder and variables, and imports little, since it starts for every command.
Each fork touches the file SOCKET.used.
"""

import _signal as signal
import _socket
import marshal
import os
import sys

LOADED = (
    "pytest pdb sqlite3 encodings.idna urllib.request httpx requests jinja2 vcr trustme anyio._backends._trio"
)


def ask(address, *arguments):
    line = _socket.socket(_socket.AF_UNIX)
    line.connect(address)
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    line.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    line.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))
    with open(line.detach()) as answers:
        pid = int(answers.readline())
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda number, _: os.kill(pid, number))
        if not (status := answers.readline()):
            os.kill(os.getpid(), signal.SIGKILL)  # as the fork was
        os._exit(int(status))


def load():
    import gc
    from importlib import import_module
    from pathlib import Path

    for name in LOADED.split():
        import_module(name)
    for name in import_module("_pytest.config").default_plugins:
        import_module(f"_pytest.{name}")
    for package in ("cassettes", "capture", "replay", "cli"):
        folder = Path(import_module(f"fieldtape.{package}").__file__).parent
        for file in sorted(folder.rglob("[a-z]*.py")):
            parts = file.relative_to(folder).with_suffix("").parts
            if "plugin" not in parts:  # pytest warns of a plugin that was imported before it
                import_module(".".join(("fieldtape", package, *parts)))
    secrets = import_module("fieldtape.cassettes.secrets")
    secrets.KnownSecrets(secrets.NamedSecrets()).learn_data(b"This compiles the patterns.")
    gc.freeze()


def serve(address):
    import select
    import socket
    from contextlib import suppress
    from pathlib import Path

    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("listening", flush=True)
        load()
        while 0 not in select.select([0, listener], [], [])[0]:  # it ends with its input
            line, _ = listener.accept()
            Path(f"{address}.used").touch()
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            with line:
                if not os.fork():
                    try:
                        listener.close()
                        answer(line)
                    finally:
                        os._exit(0)


def answer(line):
    import atexit
    import socket
    import tempfile
    import threading
    import traceback
    from contextlib import suppress

    for number, descriptor in enumerate(socket.recv_fds(line, 1, 3)[1]):
        os.dup2(descriptor, number)
        os.close(descriptor)
    arguments, folder, variables = marshal.load(line.makefile("rb"))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir, sys.path[0] = None, folder
    signal.signal(signal.SIGINT, signal.default_int_handler)
    line.sendall(b"%d\n" % (pid := os.getpid()))
    try:
        status = run(*arguments)
    except SystemExit as stop:
        status = stop.code
        if isinstance(status, str):
            print(status, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    if os.getpid() == pid:
        line.sendall(b"%d\n" % (1 if isinstance(status, str) else status or 0))


def run(first, *rest):
    import runpy

    from fieldtape.cassettes._base import clock

    if days := os.environ.get("DAYS_AGO"):
        seconds = clock.seconds
        clock.seconds = lambda: seconds() - int(days) * 86400
    if first == "-c":
        sys.argv = ["-c", *rest[1:]]
        exec(rest[0], {"__name__": "__main__"})
    elif first == "-m":
        sys.argv = [*rest]
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[0] = [first, *rest], os.path.dirname(os.path.abspath(first))
        runpy.run_path(os.path.abspath(first), run_name="__main__")


if __name__ == "__main__":
    ask(*sys.argv[1:]) if sys.argv[2:] else serve(sys.argv[1])
