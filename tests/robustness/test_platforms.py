"""Without POSIX, the parts that need it say so, and the rest works. Windows is simulated in a child."""

import json

import pytest

pytestmark = pytest.mark.cold  # a fork would have imported everything while POSIX was still there

WINDOWS = """
    # These would look for Windows' own modules if they were loaded after the change.
    import anyio._backends._asyncio, click.testing, httpcore, httpx, multiprocessing, pytest, requests, uuid
    import asyncio, os, select, shutil, signal, socket, ssl, sys, sysconfig

    sysconfig.get_config_vars()
    asyncio.new_event_loop().close()
    # These two would ask Windows itself.
    shutil._win_path_needs_curdir, ssl.enum_certificates = lambda *_: False, lambda _: []
    sys.platform = "win32"
    sys.modules.update(dict.fromkeys("fcntl termios pty tty resource pwd grp".split()))
    for module, names in {
        os: "fork forkpty register_at_fork killpg getpgid getpgrp setsid getuid geteuid openpty ttyname "
        "pread waitid wait4 set_blocking fchmod mkfifo O_NOFOLLOW O_NOCTTY O_NONBLOCK O_DIRECTORY O_CLOEXEC",
        select: "poll epoll PIPE_BUF POLLIN POLLOUT POLLERR POLLHUP POLLRDHUP",
        signal: "SIGKILL SIGHUP SIGQUIT SIGPIPE SIGWINCH SIGSTOP SIGUSR1 SIGUSR2 pthread_sigmask setitimer",
        socket: "AF_UNIX CMSG_SPACE SCM_RIGHTS MSG_DONTWAIT",
    }.items():
        for name in names.split():
            vars(module).pop(name, None)

    def socketpair():  # Windows makes one over loopback
        with socket.create_server(("127.0.0.1", 0)) as listener:
            (near := socket.socket()).connect(listener.getsockname())
            return listener.accept()[0], near

    socket.socketpair = socketpair
"""
COMMANDS = """
    import json, shlex, sys, windows
    from click.testing import CliRunner
    from fieldtape.cli import main

    done = [CliRunner().invoke(main, shlex.split(line), catch_exceptions=False) for line in sys.argv[1:]]
    print(json.dumps([[each.exit_code, each.output] for each in done]))
"""


@pytest.fixture
def windows(project):
    """Runs fieldtape commands there, and gives each one's exit code and output."""
    project.write("windows.py", WINDOWS)
    project.write("commands.py", COMMANDS)
    return lambda *lines: dict(
        zip(lines, json.loads(project.python("commands.py", *lines).stdout), strict=True)
    )


def test_every_public_name_imports_and_every_help_page_prints(project, windows):
    project.write(
        "walk.py",
        """
        import windows, click
        from fieldtape import capture, cassettes, cli, replay

        for package in (capture, cassettes, replay):
            for name in package.__all__:
                getattr(package, name)

        def walk(context):
            print(context.get_help())
            if isinstance(group := context.command, click.Group):
                for name in group.list_commands(context):
                    walk(click.Context(group.get_command(context, name), context, name))

        walk(click.Context(cli.main, info_name="fieldtape"))
        """,
    )
    assert project.python("walk.py").stdout.count("Usage: fieldtape") >= 24


def test_cassettes_are_captured_over_http_and_read(project, windows, server):
    project.capture("keys", "tool", "echo hello", flags=["--pty", "--stdin", "-"], input="")
    said = windows(
        f"capture http order {server.url}/numbers",
        "list",
        "show keys",
        "show order --json",
        "diff order order",
        "amend order --note checked",
        "export order --to har",
        "audit",
        "audit --format html",
    )
    assert {line: code for line, (code, _) in said.items() if code} == {}
    assert "hello" in said["show keys"][1]
    assert "2 fixtures, all in order" in said["audit"][1]


def test_commands_that_need_posix_refuse_in_one_sentence(project, windows, server):
    project.capture("ran", "tool", "true")
    said = windows(
        "capture run new -- tool 'touch ran'",
        "capture run new --pty -- tool 'touch ran'",
        "capture calls new --command tool -- tool 'touch ran'",
        f"capture http new {server.url} --via env",
        "capture inbound new --port 0",
        "replay run ran -- tool 'touch ran'",
        "replay serve ran",
    )
    for line, (code, output) in said.items():
        assert (code, output.count("\n")) == (2, 1), line
        assert output.endswith(" needs Linux or macOS, so on Windows run it in WSL.\n"), line
    assert not (project.root / "ran").exists()
    assert project.stored() == ["ran.yaml"]


def test_the_plugin_records_and_replays_http_and_refuses_a_process(project, windows, server):
    project.write(
        "test_app.py",
        f"""
        import asyncio, os, subprocess, urllib.request
        import httpx, pytest, requests
        from fieldtape import replay

        URL = "{server.url}/numbers"

        async def fetch():
            async with httpx.AsyncClient() as client:
                return await client.get(URL)

        def test_http(tape):
            assert httpx.get(URL).json() == requests.get(URL).json() == asyncio.run(fetch()).json()
            assert b"1.10" in urllib.request.urlopen(URL).read()

        @pytest.mark.parametrize("call", [subprocess.run, lambda words: os.system(" ".join(words))])
        def test_a_process(call):
            with pytest.raises(replay.Miss, match="so it was not run"), replay.use("ran", unused="ignore"):
                call(["touch", "ran"])
        """,
    )
    project.capture("ran", "tool", "true")
    # Other plugins are not under test, and pytest's own capture would look for a Windows console.
    run = [
        "-c",
        "import windows, pytest; raise SystemExit(pytest.main())",
        "-p",
        "fieldtape.replay.plugin",
        "-s",
    ]
    alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    project.python(*run, "-k", "http", "--fieldtape=missing", env=alone)
    server.stop()
    assert "3 passed" in project.python(*run, env=alone).stdout
    assert len(server.seen) == 4
    assert not (project.root / "ran").exists()
