# `make lab` to study, `make test` to check. The README and CONTRIBUTING.md explain the rest.

SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c '$(SUPPORTED)' 2>/dev/null && echo $$p && exit; done; echo python3)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt
# Two test processes with one thread each finish sooner than one process with two.
PYTEST := OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/python -m pytest -n 2

.PHONY: lab setup fetch test test-units test-notebooks test-playing test-published test-slow lint notebooks \
	site slides results bench bench-scale bench-lessons bench-files
.NOTPARALLEL:

lab: setup
	$(BIN)/graph-course lab work $(LAB)

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c '$(SUPPORTED)' || { \
		echo "The course needs Python 3.11, 3.12 or 3.13, and $(PYTHON) is not one of them."; \
		echo "Install one and run: make lab PYTHON=python3.13"; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv --clear .venv
ifeq ($(TORCH),cpu)
	$(PIP) --no-deps --index-url https://download.pytorch.org/whl/cpu torch
endif
	$(PIP) --editable '.[test]'
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	touch $@

fetch: setup
	$(BIN)/graph-course fetch

test: test-units test-notebooks

test-units: setup
	$(PYTEST)

test-notebooks: setup
	COURSE_OFFLINE=1 $(PYTEST) --dist loadscope --nbval-lax --nbval-current-env \
		notebooks/*.ipynb notebooks/electives/*.ipynb

test-playing: setup
	COURSE_OFFLINE=1 $(PYTEST) -m playing

test-published: setup
	$(PYTEST) -m published

test-slow: .venv/installed-dev
	$(BIN)/python -m pytest -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: setup
	$(BIN)/python -m tools.build_notebooks $(ONLY)

site: .venv/installed-dev
	$(BIN)/python -m tools.build_site

slides: .venv/installed-dev
	$(BIN)/python -m tools.build_slides $(ONLY)

results: setup
	$(BIN)/python -m tools.write_results

bench: setup benchmarks/.envs/installed
	$(BIN)/python -m benchmarks.compare $(ONLY)

bench-scale: setup
	$(BIN)/python -m benchmarks.scale $(ONLY)

bench-lessons: setup
	$(BIN)/python -m benchmarks.lessons $(ONLY)

bench-files: setup
	$(BIN)/python -m benchmarks.files

benchmarks/.envs/installed: benchmarks/peers.txt benchmarks/pyg.yml
	@command -v micromamba >/dev/null || { \
		echo "make bench needs micromamba, to get pyg-lib from conda-forge."; exit 1; }
	$(BIN)/python -m venv benchmarks/.envs/peers
	benchmarks/.envs/peers/bin/pip install --requirement benchmarks/peers.txt
	micromamba create --yes --prefix ./benchmarks/.envs/pyg --file benchmarks/pyg.yml
	touch $@
