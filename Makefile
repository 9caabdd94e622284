# Every target sets up what it needs. PYTHON picks the interpreter, and VENV where it goes.
PYTHON ?= python3
VENV ?= .venv
FIELDTAPE_PARTS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fieldtape
export FIELDTAPE_PARTS
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test test-live lint bench accuracy parts

demo: $(VENV)/has-core
	@sh scripts/demo.sh

test: $(VENV)/has-test
	$(VENV)/bin/pytest -q -n auto
	cd examples/triage && pytest -q
	cd examples/sdks && pytest -q
	cd examples/programs && pytest -q
	cd examples/reply && pytest -q
	cd examples/refund_agent && pytest -q

test-live: $(VENV)/has-test parts
	$(VENV)/bin/pytest -q -m live

lint: $(VENV)/has-test $(VENV)/has-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/pyright
	$(VENV)/bin/lint-imports

bench: $(VENV)/has-test parts
	$(VENV)/bin/python benchmarks/speed.py
	$(VENV)/bin/python benchmarks/audit_speed.py
	$(VENV)/bin/python benchmarks/shim_start.py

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
