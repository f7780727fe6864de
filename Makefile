# `make lab` to study, `make test` to check. The README and CONTRIBUTING.md explain the rest.

SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c '$(SUPPORTED)' 2>/dev/null && echo $$p && exit; done; echo python3)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint .venv/constraints.txt
# Two test processes with one thread each finish sooner than one process with two.
PYTEST = OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(TESTED)/bin/python -m pytest -n 2
NBVAL = COURSE_OFFLINE=1 $(PYTEST) --dist loadscope --nbval-lax --nbval-current-env
TESTED := .venv

.PHONY: lab setup fetch test test-units test-notebooks test-playing test-changes test-published test-slow \
	test-lowest lint notebooks site slides results bench bench-scale bench-lessons bench-files
.NOTPARALLEL:

lab: setup
	$(BIN)/graph-course lab work $(LAB)

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt tools/pins.py
	@$(PYTHON) tools/pins.py >/dev/null
	test -x $(BIN)/pip || $(PYTHON) -m venv --clear .venv
	$(BIN)/python tools/pins.py >.venv/constraints.txt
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
	$(NBVAL) notebooks/*.ipynb notebooks/electives/*.ipynb

test-playing: setup
	COURSE_OFFLINE=1 $(PYTEST) -m playing -k '$(ONLY)'

test-changes: setup
	COURSE_OFFLINE=1 $(PYTEST) -m changes -k '$(ONLY)'

test-published: setup
	$(PYTEST) -m published

test-slow: .venv/installed-dev
	$(PYTEST) --dist loadfile -m slow

# The lowest versions that pyproject.toml allows, and then the readers of files again with the pinned
# pandas among them. Only TORCH=cpu lowers torch too: on Linux, each release on PyPI is gigabytes.
test-lowest: TESTED := .venv/lowest
test-lowest: UV = $(BIN)/uv pip install --python $(TESTED) --only-binary :all:
test-lowest: pin = $$(grep '^$(1)==' .venv/constraints.txt)
test-lowest: .venv/installed-dev
	$(BIN)/uv venv --clear --python $(BIN)/python $(TESTED)
ifeq ($(TORCH),cpu)
	$(UV) --resolution lowest-direct --requirements pyproject.toml --torch-backend cpu
else
	echo torch | $(UV) --resolution lowest-direct --requirements pyproject.toml --excludes -
	$(BIN)/python -m pip --python $(TESTED) install --no-compile "$(call pin,torch)"
endif
	$(UV) --editable '.[test]'
	$(PYTEST)
	$(NBVAL) notebooks/0[0-2]_*.ipynb notebooks/electives/your_own_graph.ipynb
	$(UV) "$(call pin,pandas)"
	$(PYTEST) tests/files tests/test_plots.py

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
