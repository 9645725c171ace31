# Every target sets up what it needs in .venv; Python 3.11 or later and make are enough.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[measure]"

.PHONY: demo test test-full lint bench

demo: .venv/core.done
	$(BIN)/tierwork demo --overwrite

test: .venv/test.done
	$(BIN)/pytest -q -n auto

test-full: .venv/full.done
	$(BIN)/pytest -q -n auto -m ""

lint: .venv/lint.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench.done
	$(BIN)/python benchmarks

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/core.done: pyproject.toml | $(BIN)/uv
	$(INSTALL)
	@touch $@

.venv/%.done: pyproject.toml | $(BIN)/uv
	$(INSTALL) --group $*
	@touch $@
