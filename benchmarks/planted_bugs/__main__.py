"""Plant bugs in the code that builds calls, and count those that the live run catches and a replay does not.

Exits with 1 if a bug escapes, or if a test is red on unchanged code. See docs/internals/planted-bugs.md.
"""

import argparse
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from report import print_report
from suite import Suite
from trial import ESCAPED, CannotRun, Trial

CHECKOUT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("FIELDTAPE_PARTS", Path.home() / ".cache/fieldtape")) / "planted-bugs"
ISOLATE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="planted_bugs", description=__doc__)
    add = parser.add_argument
    add("project", type=Path, help="a pytest project; only a copy of it is changed")
    add("--source", nargs="+", required=True, help="the files or folders in it that get the bugs")
    add("--tests", type=shlex.split, default=[], help="pytest's arguments, as one string")
    add("--bugs", type=int, default=40, help="how many to plant at most (default: 40)")
    add("--seed", type=int, default=0)
    add("--python", type=os.path.abspath, default=sys.executable, help="the project's interpreter")
    add("--fieldtape", type=Path, default=CHECKOUT, help="the checkout to measure (default: this one)")
    add("--env", action="append", default=[], metavar="NAME=VALUE", help="a variable that the tests need")
    add("--server", help="a shell command that starts a server which the tests need")
    add("--ready", default="true", help="a shell command that waits until that server answers")
    add("--timeout", type=float, default=300, help="seconds for one pytest run (default: 300)")
    add("--cache", type=Path, default=CACHE, help="where the live verdicts are kept")
    add("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    for path in [options.python, *(options.project / source for source in options.source)]:
        if not os.path.exists(path):
            parser.error(f"{path} does not exist.")
    if not all("=" in setting for setting in options.env):
        parser.error("--env takes NAME=VALUE.")
    return options


def isolate() -> None:
    """Start again in a network namespace that has only loopback, if this machine allows that."""
    if shutil.which("unshare") and subprocess.run([*ISOLATE, "true"], capture_output=True).returncode == 0:
        os.execvp("unshare", [*ISOLATE, sys.executable, *sys.argv, "--isolated"])
    print("No network namespace is available, so the live runs can reach the network.", file=sys.stderr)


def main() -> int:
    options = parse_options()
    if not options.isolated:
        isolate()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the children end too
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        if options.server:
            server = stack.enter_context(subprocess.Popen(options.server, shell=True, process_group=0))
            stack.callback(os.killpg, server.pid, signal.SIGTERM)
            subprocess.run(options.ready, shell=True, check=True, timeout=options.timeout)
        try:
            trial = Trial(Suite(options, scratch), options.cache)
            bugs = trial.choose(options.bugs, options.seed)
            if options.bugs and not bugs:
                raise CannotRun("No test reaches code that builds a call. Check --source.")
            trial.record()
        except CannotRun as error:
            print(error, file=sys.stderr)
            return 2
        verdicts = []
        for number, bug in enumerate(bugs, 1):
            verdicts.append(verdict := trial.judge(bug))
            place = f"{bug.path}:{bug.lines.start}"
            print(f"{number}/{len(bugs)} {bug.sort}, {place}: {verdict.result}", file=sys.stderr)
    print_report(trial, verdicts)
    return 1 if trial.misses or any(verdict.result == ESCAPED for verdict in verdicts) else 0


sys.exit(main())
