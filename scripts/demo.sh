#!/bin/sh
# The README's story, in a throwaway project: from a typed fake, by way of `contradicted`, to green.
set -eu
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"
touch fieldtape.toml conftest.py
mkdir bin tests
PATH="$project/bin:$PATH"
export PYTHONDONTWRITEBYTECODE=1

step() { printf '\n# %s\n' "$1"; }
show() { printf '$'; for word; do case $word in *' '*) printf " '%s'" "$word" ;; *) printf ' %s' "$word" ;; esac; done; echo; }
run() { show "$@"; "$@"; }
run_and_fail() {
  if run "$@"; then status=0; else status=$?; fi
  [ "$status" = 1 ] || { echo "That should have exited with 1, not $status." >&2; exit 1; }
}

# A small program in the part of an agent's command line.
cat >bin/hermes <<'PROGRAM'
#!/bin/sh
printf '{"priority": "urgent", "summary": "Outage"}\n\nsession_id: %s_%s\n' "$(date +%Y%m%d_%H%M)" $$
PROGRAM
chmod +x bin/hermes

step "The application asks hermes, and its test types the answer."
cat >alerts.py <<'CODE'
import json
import subprocess

def triage(text):
    said = subprocess.check_output(["hermes", "chat", "-Q", text], text=True)
    try:
        return json.loads(said)["priority"]
    except ValueError:
        return "ignore"
CODE
cat >tests/test_alerts.py <<'CODE'
from unittest import mock
from alerts import triage

def test_an_outage_is_urgent():
    with mock.patch("subprocess.check_output", return_value='{"priority": "urgent"}'):
        assert triage("server is down") == "urgent"
CODE
run cat alerts.py tests/test_alerts.py

step "The test is green. fieldtape notes the double, and runs nothing real."
run python -m pytest -q --fieldtape-doubles
run fieldtape capture doubles

step "Ask the real program. It contradicts the double, and so the audit fails."
run_and_fail fieldtape capture doubles --allow 'hermes *'
run_and_fail fieldtape audit

step "Mend the test with the marker. It now shows the bug that the fake hid: every outage was ignored."
cat >tests/test_alerts.py <<CODE
import pytest
from alerts import triage

@pytest.mark.fieldtape("doubles/$(basename tests/cassettes/doubles/*.yaml .yaml)")
def test_an_outage_is_urgent():
    assert triage("server is down") == "urgent"
CODE
run cat tests/test_alerts.py
run rm bin/hermes
run_and_fail python -m pytest -q --tb=line

step "Fix the parser. All is green, on the real answer, and hermes is no longer needed."
sed 's/json.loads(said)/json.loads(said.splitlines()[0])/' alerts.py >fixed && mv fixed alerts.py
run grep json.loads alerts.py
run python -m pytest -q
run fieldtape audit
