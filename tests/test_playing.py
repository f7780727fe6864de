"""Use each lesson as a learner does: run it, run its figures again, and try what it suggests."""

import os

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from course_lib.cli.copies import init
from tools.build_notebooks import NOTEBOOKS, SOURCES, convert, stored_path

pytestmark = pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)


def pictures(cell):
    return [out.data["image/png"] for out in cell.outputs if "image/png" in out.get("data", {})]


def with_changes(cell):
    """The cell's code after the changes that the text invites, which its ``tries`` lists."""
    code = cell.source
    for old, new in cell.metadata.get("tries", {}).items():
        assert old in code
        code = code.replace(old, new)
    return code


@pytest.fixture
def cells(source):
    return [cell for cell in convert(source).cells if cell.cell_type == "code"]


@pytest.fixture
def run(source, tmp_path):
    """Run code in one kernel, with strict claims, in a learner's folder. It returns the pictures."""
    init(tmp_path)
    notebook = convert(source)
    client = NotebookClient(notebook, timeout=900)

    def run(code):
        notebook.cells = [new_code_cell(code)]
        return pictures(client.execute_cell(notebook.cells[0], 0))

    folder = tmp_path / stored_path(source).parent.relative_to(NOTEBOOKS)
    with client.setup_kernel(cwd=str(folder), env=os.environ | {"COURSE_STRICT": "1"}):
        yield run


def test_the_lesson_invites_a_change_that_fits_its_code(cells):
    assert [with_changes(cell) for cell in cells] != [cell.source for cell in cells]


@pytest.mark.playing
def test_figures_repeat(cells, run):
    drawn = [run(cell.source) for cell in cells]
    assert any(drawn)
    for cell, first in reversed(list(zip(cells, drawn, strict=True))):
        if first and run(cell.source) != first:
            pytest.fail(f"This cell draws another picture the second time:\n{cell.source}")


@pytest.mark.changes
def test_invited_changes_work(cells, run):
    drawn = [run(cell.source) for cell in cells]
    run("__import__('os').environ['COURSE_STRICT'] = '0'")
    start = next(n for n, cell in enumerate(cells) if "tries" in cell.metadata)
    after = [run(with_changes(cell)) for cell in cells[start:]]
    assert list(map(len, after)) == list(map(len, drawn[start:]))
