PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -I -m pip install --quiet

.PHONY: demo test slow lint schemas pins

demo: .venv/.gate
	@$(BIN)/python examples/refund/demo.py

test: .venv/.dev
	$(BIN)/pytest -q -n auto

# Real parts and the shared data. .ci/run installs the programs that these need.
slow: .venv/.dev
	$(BIN)/pytest -q -m slow -n 2 --dist worksteal --durations=10

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: .venv/.gate
	$(BIN)/python -m gate.scaffold.schemas schemas

PIN := uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
pins:
	$(PIN) pyproject.toml -o requirements.lock
	$(PIN) pyproject.toml --all-extras -c requirements.lock -o requirements-dev.lock

.venv/.gate: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) --require-hashes -r requirements.lock
	$(PIP) --no-deps --editable .
	touch $@

.venv/.dev: requirements-dev.lock .venv/.gate
	$(PIP) --require-hashes -r requirements-dev.lock
	touch $@
