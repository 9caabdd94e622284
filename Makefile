# Every target sets up what it needs. PYTHON picks the interpreter, and VENV where it goes.
PYTHON ?= python3
VENV ?= .venv
FIELDTAPE_PARTS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fieldtape
export FIELDTAPE_PARTS
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test test-cold test-oldest test-live lint bench accuracy fuzz parts

# One worker more than two cores need, since many tests wait for a child or a time-out.
PYTEST = $(VENV)/bin/pytest -q -n 3 --dist worksteal --ignore tests/live
# Plugins that come with the test libraries, and take a second to load.
UNUSED = -p no:respx -p no:pytest-betamax -p no:hypothesispytest
EXAMPLES = triage sdks programs reply refund_agent

demo: $(VENV)/has-core
	@sh scripts/demo.sh

test: $(VENV)/has-test
	$(PYTEST) $(FLAGS)
	printf '%s\n' $(EXAMPLES) | xargs -P 2 -I {} sh -c 'cd examples/{} && pytest -q $(UNUSED)'

test-cold:
	$(MAKE) test FLAGS=--cold

# The SDKs need a later httpx2, and websockets' sync client a later websockets, than the rest of the tests do.
test-oldest: override VENV := $(VENV)-oldest
test-oldest: export PYTEST_ADDOPTS = -W ignore::DeprecationWarning -W ignore::ResourceWarning
test-oldest:
	$(MAKE) $(VENV)/has-test VENV=$(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-deps --requirement tests/oldest.txt
	$(MAKE) test VENV=$(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-deps httpx2==2.0.0 httpcore2==2.0.0 websockets==17.1
	$(PYTEST) tests/contract/test_http.py tests/contract/test_websocket.py -k 'httpx2 or test_websocket'

test-live: $(VENV)/has-test parts
	$(VENV)/bin/pytest -q -m live

lint: $(VENV)/has-test $(VENV)/has-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/pyright
	$(VENV)/bin/lint-imports

bench: $(VENV)/has-test
	$(PYTHON) -m venv "$(FIELDTAPE_PARTS)/rivals"
	$(VENV)/bin/pip freeze | grep -iE '^(httpx|requests|urllib3|pytest|pyyaml)==' | xargs "$(FIELDTAPE_PARTS)/rivals/bin/pip" install \
	  --quiet --disable-pip-version-check cassetter pytest-recording subprocess-vcr vcrpy
	$(VENV)/bin/python benchmarks/speed

fuzz: $(VENV)/has-test
	$(VENV)/bin/python benchmarks/fuzz.py

accuracy: $(VENV)/has-test parts
	$(VENV)/bin/python benchmarks/drift_accuracy.py

parts:
	sh scripts/real_parts.sh "$(FIELDTAPE_PARTS)"

$(VENV)/has-core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/has-%: $(VENV)/has-core
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --editable '.[all,$*]'
	@touch $@
