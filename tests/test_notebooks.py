"""What must hold for every stored notebook, short of running it (nbval does that)."""

import ast
import importlib
import linecache
import re
import sys
from itertools import product
from types import ModuleType

import nbformat
import pytest

from course_lib.exercises.grading import LESSONS, exercises_of, grade
from tools.build_notebooks import CHECK, SOURCES, convert, stored_path
from tools.frames import FRAMES

pytestmark = pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)


def stored(source):
    return nbformat.read(stored_path(source), as_version=4).cells


def tags(cell):
    return cell.metadata.get("tags", [])


def exercises(source):
    """Yield each exercise's number and name, its stub's code and its shown solution's code."""
    cells = stored(source)
    for at, cell in enumerate(cells):
        if cell.cell_type == "code" and (call := CHECK.search(cell.source)):
            assert [tags(after) for after in cells[at + 1 : at + 3]] == [["hint"], ["solution"]]
            shown = re.search(r"```python\n(.*?)```", cells[at + 2].source, re.DOTALL)[1]
            yield call[1], call[2], cell.source[: call.start()], shown, cells[:at]


def define(code, name, earlier_cells):
    """Run code as a learner would paste it: with only the notebook's imports so far."""
    trees = [ast.parse(cell.source) for cell in earlier_cells if cell.cell_type == "code"]
    imports = [s for tree in trees for s in tree.body if isinstance(s, ast.Import | ast.ImportFrom)]
    sys.modules["learner"] = ModuleType("learner")  # PyG looks up the module of a layer's class
    namespace = vars(sys.modules["learner"])
    exec("\n".join(map(ast.unparse, imports)), namespace)
    linecache.cache["<cell>"] = (len(code), None, code.splitlines(keepends=True), "<cell>")
    exec(compile(code, "<cell>", "exec"), namespace)
    return namespace[name]


def test_the_stored_notebook_matches_its_source(source):
    def text(cells):
        return [
            (cell.cell_type, cell.source, tags(cell), cell.metadata.get("tries")) for cell in cells
        ]

    assert text(stored(source)) == text(convert(source).cells), "run `make notebooks`"


def test_the_stored_outputs_are_fit_to_publish(source):
    assert stored_path(source).stat().st_size < 1_500_000
    for cell in (cell for cell in stored(source) if cell.cell_type == "code"):
        assert cell.execution_count
        assert sum(bool(line.strip()) for line in cell.source.splitlines()) <= 25, cell.source
        for output in cell.outputs:
            assert output.output_type != "error"
            assert output.get("name") != "stderr", output.text
            assert "Stand-in data" not in str(output)
            if "image/png" in output.get("data", {}):
                assert output.metadata["image/png"]["alt"]


def test_every_position_of_every_slider_has_its_frame(source):
    expected = set()
    for cell in stored(source):
        figures = [out.get("metadata", {}).get("sliders") for out in cell.get("outputs", [])]
        assert any(figures) == (cell.cell_type == "code" and "plots.explore(" in cell.source)
        for figure in filter(None, figures):
            stops = [map(str, range(len(control["labels"]))) for control in figure["controls"]]
            folder = FRAMES / source.stem / str(figure["figure"])
            expected |= {folder / f"{'-'.join(each)}.webp" for each in product(*stops)}
    assert set((FRAMES / source.stem).glob("*/*")) == expected


def test_each_shown_solution_passes_and_no_stub_does(source):
    numbers = []
    for number, name, stub, shown, earlier in exercises(source):
        assert grade(number, define(stub, name, earlier)).status == "not attempted yet", number
        verdict = grade(number, define(shown, name, earlier))
        assert verdict.status == "passed", (number, verdict)
        assert any(f"# Exercise {number}" in cell.source for cell in earlier)
        numbers.append(number)
    assert sorted(numbers) == sorted(exercises_of(numbers[0][0]))


def test_wrong_answers_get_the_message_meant_for_them(source):
    numbers = [number for number, *_ in exercises(source)]
    wrong = importlib.import_module(f"tests.exercises.answers_{LESSONS[numbers[0][0]]}").WRONG
    for number, answer, words in wrong:
        verdict = grade(number, answer)
        assert verdict.status == "not yet", (number, words, verdict)
        assert words in verdict.message, (number, words, verdict)
    for number in numbers:
        assert len({words for n, _, words in wrong if n == number}) >= 2, number


def test_other_correct_methods_pass(source):
    number, *_ = next(exercises(source))
    right = importlib.import_module(f"tests.exercises.answers_{LESSONS[number[0]]}").ALSO_RIGHT
    assert right
    for number, answer in right:
        verdict = grade(number, answer)
        assert verdict.status == "passed", (number, verdict)
