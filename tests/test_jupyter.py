from copy import deepcopy

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from course_lib.jupyter import WIDGET, before_saving

VIEW = {WIDGET: {"model_id": "abc"}, "text/plain": "words"}
PRINTED = new_output("stream", text="done")


def notebook(code, **metadata):
    bar = new_output("display_data", VIEW)
    figure = new_output("display_data", VIEW | {"image/png": "AAAA"})
    cell = new_code_cell(code, outputs=[bar, PRINTED, figure])
    return new_notebook(cells=[cell], metadata=metadata)


def test_a_lesson_is_saved_with_its_pictures_and_without_its_widgets():
    lesson = notebook("import course_lib as cl")
    for _ in range(2):  # saving again adds no second caption
        before_saving(model={"type": "notebook", "content": lesson}, path="a.ipynb")
    printed, figure, caption = lesson.cells[0].outputs
    assert "Run the notebook" in caption["data"]["text/markdown"]
    assert printed == PRINTED
    assert figure.data == {"image/png": "AAAA", "text/plain": "words"}


@pytest.mark.parametrize(
    "model",
    [
        {"type": "notebook", "content": notebook("import ipywidgets")},
        {"type": "notebook", "content": notebook("import course_lib", widgets={"state": {}})},
        {"type": "file", "content": "import course_lib"},
        {"type": "directory"},
    ],
)
def test_anything_else_is_saved_as_it_is(model):
    before = deepcopy(model)
    before_saving(model=model, path="a")
    assert model == before
