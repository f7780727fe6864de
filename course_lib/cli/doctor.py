"""Check an installation, and name the cure for each problem."""

import io
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module, metadata

# Each finding is what was checked and, if it is a problem, the cure.
Findings = Iterator[tuple[str, str | None]]
REINSTALL = "Install the course again in a new environment; in a checkout, delete .venv and run `make setup`."
COMPILED = [
    "scipy.sparse",
    "sklearn",
    "gensim",
    "openTSNE",
    "duckdb",
    "pyarrow",
    "rdkit.Chem",
    "torch_geometric",
]


def doctor() -> bool:
    """Print one line a check, with the cure under each problem; true if there is none."""
    healthy = True
    for checks in (_versions, _partners, _data, _kernel):
        try:
            findings = list(checks())
        except ImportError as error:
            findings = [(str(error), REINSTALL)]
        for subject, cure in findings:
            print(f"PROBLEM  {subject}\n         {cure}" if cure else f"ok       {subject}")
            healthy = healthy and not cure
    return healthy


def _versions() -> Findings:
    from packaging.requirements import Requirement

    supported = (3, 11) <= sys.version_info[:2] <= (3, 13)
    yield (
        f"Python {sys.version.split()[0]}",
        None if supported else "Use Python 3.11, 3.12 or 3.13.",
    )
    for need in map(Requirement, metadata.requires("graph-course") or []):
        if need.marker is None:
            found = next((each.version for each in metadata.distributions(name=need.name)), None)
            fits = found is not None and need.specifier.contains(found, prereleases=True)
            yield (
                f"{need.name} {found or 'is missing'}",
                None if fits else f'Run: pip install "{need}"',  # Windows knows no single quotes
            )
    for module in COMPILED:
        try:
            import_module(module)
        except Exception as error:  # a broken binary can raise anything
            yield f"{module} does not load: {error}", REINSTALL


def _partners() -> Findings:
    """Two libraries can each be recent enough and still not work together, so hand data over."""
    import duckdb
    import numpy as np
    import pandas as pd
    import torch

    table, book = pd.DataFrame({"id": ["007"]}), io.BytesIO()
    trials = {
        ("pandas", "duckdb"): lambda: duckdb.from_df(table).df(),
        ("pandas", "openpyxl"): lambda: (table.to_excel(book), pd.read_excel(book)),
        ("pandas", "pyarrow"): lambda: pd.read_parquet(io.BytesIO(table.to_parquet())),
        ("numpy", "torch"): lambda: torch.from_numpy(np.ones(1)).numpy(),
    }
    for (library, partner), trial in trials.items():
        try:
            trial()
        except Exception as error:
            cure = f"Run: pip install --upgrade {partner}"
            yield f"{partner} does not work with this {library}: {error}", cure


def _data() -> Findings:
    from course_lib.datasets.downloads import data_folder, download_list, is_intact

    for name, files in download_list().groupby("dataset"):
        paths = {data_folder() / file.path: file.sha256 for file in files.itertuples()}
        if bad := [
            str(p) for p, sha256 in paths.items() if p.exists() and not is_intact(p, sha256)
        ]:
            yield (
                f"{name} data is damaged",
                f"Delete {', '.join(bad)} and run `graph-course fetch`.",
            )
        elif not all(path.exists() for path in paths):
            cure = "Run `graph-course fetch`, or set COURSE_DATA. Offline, lessons use a stand-in."
            yield f"{name} data is not in {data_folder()}", cure
        else:
            yield f"{name} data", None


def _kernel() -> Findings:
    from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel

    cure = f'Run: "{sys.executable}" -m ipykernel install --user'
    try:
        python = KernelSpecManager().get_kernel_spec("python3").argv[0]
    except NoSuchKernel:
        yield "Jupyter has no python3 kernel", cure
        return
    if python in {"python", "python3"}:  # Jupyter takes these to mean the Python that runs it
        python = sys.executable
    ask = [python, "-c", "import sys, ipykernel; print(sys.prefix)"]
    prefix = (
        shutil.which(python) and subprocess.run(ask, capture_output=True, text=True).stdout.strip()
    )
    ours = bool(prefix) and os.path.samefile(str(prefix), sys.prefix)
    yield f"the kernel runs {python}", None if ours else f"That is not the course's Python. {cure}"
