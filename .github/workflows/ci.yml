name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    env:
      TORCH: cpu
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/cache@v6
        with:
          path: ~/.cache/graph-course
          key: data-${{ hashFiles('data/downloads.tsv') }}
      - run: bash .ci/run
      - run: make test-playing test-changes
        env:
          COURSE_DATA: ${{ runner.temp }}/no-data

  # The other systems install as their learners do, and run the lessons on the stand-ins.
  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: make test

  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    env:
      COURSE_OFFLINE: "1"
      OMP_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: python -m venv .venv
      - run: .venv\Scripts\python -m pip install --constraint constraints.txt --editable ".[test]"
      - run: .venv\Scripts\graph-course init work
      - run: .venv\Scripts\python -m pytest -n 2
      - run: >-
          .venv\Scripts\python -m pytest -n 2 --dist loadscope --nbval-lax --nbval-current-env
          notebooks --ignore notebooks/src

  conda:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15-intel, windows-latest]
    defaults:
      run:
        shell: bash -el {0}
    env:
      COURSE_OFFLINE: "1"
      OMP_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-file: environment.yml
      - run: pytest -n 2
      - run: pytest -n 2 --dist loadscope --nbval-lax --nbval-current-env notebooks --ignore notebooks/src
