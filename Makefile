# Every target sets up what it needs. PYTHON picks the interpreter, and VENV where it goes.
PYTHON ?= python3
VENV ?= .venv
FIELDTAPE_PARTS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fieldtape
export FIELDTAPE_PARTS
export PATH := $(abspath $(VENV))/bin:$(PATH)
export PIP_DISABLE_PIP_VERSION_CHECK = 1
# The tests start thousands of children, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

# PIP='uv pip' installs several times faster. It is not the default, since uv ignores pip's configuration.
PIP ?= $(VENV)/bin/pip
INSTALL = VIRTUAL_ENV=$(VENV) $(PIP) install --quiet
PYTHONS ?= 3.11 3.12 3.13 3.14

.PHONY: demo test test-node test-cold test-oldest test-live test-pythons lint docs bench accuracy fuzz bugs parts

# One worker more than two cores need, since many tests wait for a child or a time-out.
PYTEST = $(VENV)/bin/pytest -q -n 3 --dist worksteal --ignore tests/live
# Plugins that come with the test libraries, and take a second to load.
UNUSED = -p no:respx -p no:pytest-betamax -p no:hypothesispytest -p no:pyreqwest
EXAMPLES = triage sdks programs reply refund_agent

demo: $(VENV)/has-core
	@sh scripts/demo.sh

test: $(VENV)/has-test test-node
	$(PYTEST) $(FLAGS)
	printf '%s\n' $(EXAMPLES) | xargs -P 2 -I {} sh -c 'cd examples/{} && pytest -q $(UNUSED)'

test-node: $(VENV)/has-core node/node_modules/.installed
	cd node && node build.cjs && npm test
	cd examples/triage-node && npm install --ignore-scripts --no-audit --no-fund && npm test

# Quicker after `make test`, which notes the tests that fork no child, so that this can leave them out.
test-cold: $(VENV)/has-test
	$(PYTEST) --cold $(FLAGS)

# The SDKs need a later httpx2, and websockets' sync client a later websockets, than the rest of the tests do.
test-oldest: override VENV := $(VENV)-oldest
test-oldest: export PYTEST_ADDOPTS = -W ignore::DeprecationWarning -W ignore::ResourceWarning
test-oldest:
	$(MAKE) $(VENV)/has-test VENV=$(VENV)
	$(INSTALL) --no-deps --requirement tests/oldest.txt
	$(MAKE) test VENV=$(VENV)
	$(INSTALL) --no-deps httpx2==2.0.0 httpcore2==2.0.0 websockets==17.1
	$(PYTEST) tests/contract/test_http.py tests/contract/test_websocket.py -k 'httpx2 or test_websocket'

# Each file stays on one worker, since its tests share a server or an installation.
test-live: $(VENV)/has-test parts
	$(VENV)/bin/pytest -q -n 2 --dist loadfile -m live $(FLAGS)

test-pythons:
	set -e; for version in $(PYTHONS); do \
	  python=$$(sh scripts/find_python.sh $$version); \
	  $(MAKE) test PYTHON="$$python" VENV=$(VENV)$$version; \
	done

lint: $(VENV)/has-lint node/node_modules/.installed
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/pyright
	$(VENV)/bin/lint-imports
	cd node && npm run --silent lint

docs: $(VENV)/has-test
	$(VENV)/bin/python scripts/api_reference.py

bench: $(VENV)/has-test node/node_modules/.installed
	$(PYTHON) -m venv "$(FIELDTAPE_PARTS)/rivals"
	$(VENV)/bin/pip freeze | grep -iE '^(httpx|requests|urllib3|pytest|pyyaml)==' | xargs "$(FIELDTAPE_PARTS)/rivals/bin/pip" install \
	  --quiet cassetter pytest-recording subprocess-vcr vcrpy
	cd node && node build.cjs
	$(VENV)/bin/python benchmarks/speed

fuzz: $(VENV)/has-test
	$(VENV)/bin/python benchmarks/fuzz.py

bugs: $(VENV)/has-test
	$(VENV)/bin/python benchmarks/planted_bugs benchmarks/planted_bugs/subject --source release.py --bugs 60 $(FLAGS)

accuracy: $(VENV)/has-test parts
	$(VENV)/bin/python benchmarks/drift_accuracy.py
	PATH="$(abspath $(VENV))/bin:$$PATH" python benchmarks/text_drift

parts: $(VENV)/has-core
	sh scripts/real_parts.sh "$(FIELDTAPE_PARTS)"

node/node_modules/.installed: node/package.json
	cd node && npm install --ignore-scripts --no-audit --no-fund
	@touch $@

$(VENV)/has-core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	@touch $@

$(VENV)/has-test: $(VENV)/has-core
	$(INSTALL) --editable '.[all,test]'
	@touch $@

# pyright reads the libraries that the hooks are for.
$(VENV)/has-lint: $(VENV)/has-test
	$(INSTALL) --editable '.[lint]'
	@touch $@
