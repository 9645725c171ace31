# Every target sets up what it needs in .venv; Python 3.11 or later and make are enough.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable ".[all]"
COMPILE := $(BIN)/python -m compileall -q src  # An editable install does not.
MICROMAMBA := $(shell command -v micromamba)

.PHONY: demo test test-full lint docs bench

demo: .venv/core.done
	$(BIN)/tierwork demo --overwrite

test: .venv/test.done
	$(BIN)/pytest -q -n auto

test-full: .venv/full.done .venv/lhotse.done .venv/readers.done $(if $(MICROMAMBA),.venv/mfa.done)
	$(BIN)/pytest -q -n auto --dist worksteal -m "$(ONLY)"

lint: .venv/lint.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/docs.done
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs site

bench: .venv/bench.done .venv/lhotse.done
	$(BIN)/python benchmarks $(ONLY)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/core.done: pyproject.toml | $(BIN)/uv
	$(INSTALL)
	$(COMPILE)
	@touch $@

# Lhotse reads what we export. It needs urllib3 without saying so. pip, unlike uv, heeds a local CPU build of torch.
.venv/lhotse.done: | $(BIN)/uv
	$(BIN)/python -m pip install --quiet torch==2.13.0 lhotse urllib3
	@touch $@

# `datasets` decodes audio with the torchcodec that fits that torch. Of NeMo, the tests run only the manifest readers.
.venv/readers.done: .venv/lhotse.done
	$(BIN)/python -m pip install --quiet torchcodec==0.11.1
	$(BIN)/python -m pip install --quiet --no-deps --no-compile --upgrade --target .venv/nemo nemo-toolkit==3.0.0
	@touch $@

# The Montreal Forced Aligner, with Kaldi's binaries. It takes 1.7 GB.
.venv/mfa.done: | $(BIN)/uv
	$(MICROMAMBA) create --quiet --yes --prefix "$(CURDIR)/.venv/mfa" --override-channels --channel conda-forge \
		python=3.11 montreal-forced-aligner=3.3.9 "kaldi=*=cpu*"
	@touch $@

.venv/%.done: pyproject.toml | $(BIN)/uv
	$(INSTALL) --group $*
	$(COMPILE)
	@touch $@
