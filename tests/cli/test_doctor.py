from importlib import metadata

import duckdb
import openpyxl
import pytest

from course_lib.cli import doctor


@pytest.fixture
def problems(monkeypatch, capsys):
    """The report's problems and their cures, data and kernel apart."""
    monkeypatch.setattr(doctor, "_data", list)
    monkeypatch.setattr(doctor, "_kernel", list)

    def report():
        healthy = doctor.doctor()
        lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
        found = [line for line in lines if not line.startswith("ok ")]
        assert healthy == (not found)
        return found

    return report


def test_this_installation_has_none(problems):
    assert problems() == []


def test_a_version_below_its_bound_and_a_missing_library(problems, monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda _: ["duckdb>=99", "no-such-library>=1"])
    assert problems() == [
        f"PROBLEM duckdb {duckdb.__version__}",
        'Run: pip install "duckdb>=99"',
        "PROBLEM no-such-library is missing",
        'Run: pip install "no-such-library>=1"',
    ]


def test_a_library_within_its_bound_that_pandas_refuses(problems, monkeypatch):
    monkeypatch.setattr(openpyxl, "__version__", "3.0.0")
    problem, cure = problems()
    assert problem.startswith("PROBLEM openpyxl does not work with this pandas: ")
    assert cure == "Run: pip install --upgrade openpyxl"
