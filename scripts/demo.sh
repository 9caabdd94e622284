#!/bin/sh
# The main job, on this machine's `uname`, in a throwaway project.
set -eu
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"
touch fieldtape.toml
python=$(command -v python)

step() { printf '\n# %s\n' "$1"; }
run() { echo "\$ $*"; "$@"; }
run_and_fail() { if run "$@"; then echo "That should have failed." >&2; exit 1; fi; }

step "Capture the real program, once."
run fieldtape capture run kernel -- uname -sm
run cat tests/cassettes/kernel.yaml

step "Replay it in a test. PATH leads nowhere, so the real uname is out of reach."
cat >tests/test_kernel.py <<TEST
import subprocess
import pytest

@pytest.mark.fieldtape("kernel")
def test_the_kernel_is_named():
    assert subprocess.check_output(["uname", "-sm"], text=True) == "$(uname -sm)\n"
TEST
run cat tests/test_kernel.py
echo '$ PATH=/nowhere python -m pytest -q'
PATH=/nowhere "$python" -m pytest -q

step "Audit it: fresh today, stale on a later date, and edited once somebody changes the answer."
run fieldtape audit
run_and_fail fieldtape audit --as-of "$(($(date +%Y) + 2))-01-01"
sed 's/exit_code: 0/exit_code: 1/' tests/cassettes/kernel.yaml >edited && mv edited tests/cassettes/kernel.yaml
run_and_fail fieldtape audit
