import nbformat
import pytest
from nbclient.exceptions import CellExecutionError
from PIL import Image

from course_lib.jupyter import WIDGET
from tools import build_notebooks, project
from tools.build_notebooks import SOURCES, convert, run
from tools.frames import with_sliders

SLOW_LOOP = """import time, course_lib as cl
for _ in cl.progress_bar(range(3), "Waiting"):
    time.sleep(0.4)
print("done")"""
SLIDER = """def draw(inches, colour):
    fig, ax = cl.plots.figure(size=(inches, 1))
    fig.set_facecolor(colour.strip("<>"))
    return fig
cl.plots.explore(draw, "Empty axes.", inches=([1, 2, 3], 2), colour=(["<red>", "blue"], "<red>"))"""


def test_a_bar_leaves_nothing_and_a_slider_leaves_its_pictures(tmp_path):
    cells = [nbformat.v4.new_code_cell(code) for code in (SLOW_LOOP, SLIDER)]
    notebook = nbformat.v4.new_notebook(cells=cells)
    run(notebook, tmp_path)
    loop, slider = notebook.cells
    assert loop.outputs == [{"output_type": "stream", "name": "stdout", "text": "done\n"}]
    picture, caption = slider.outputs
    assert "A still picture" in caption.data["text/markdown"]
    assert "image/png" in picture.data and WIDGET not in picture.data
    assert slider.metadata["mystnb"]["image"]["alt"] == "Empty axes."

    assert len(list(tmp_path.rglob("*.*"))) == 6
    for file, width, colour in [("1-0", 192, (255, 0, 0)), ("2-1", 288, (0, 0, 255))]:
        with Image.open(tmp_path / "1" / f"{file}.webp") as frame:
            assert frame.size == (width, 96)
            assert frame.getpixel((width - 1, 0)) == pytest.approx(colour, abs=12)
    with_sliders(notebook, "toy", "../")
    assert slider.outputs == [picture]
    html = picture.data["text/html"]
    assert 'src="../frames/toy/1/1-0.webp"' in html
    assert "&lt;red&gt;" in html and "<red>" not in html


def test_a_false_claim_fails_the_build(tmp_path):
    code = 'import course_lib as cl; cl.claim("one is two", 1 == 2)'
    with pytest.raises(CellExecutionError, match="The text says that one is two"):
        run(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), tmp_path)


def test_a_folded_cell_is_hidden_in_jupyterlab_and_on_the_site(tmp_path, monkeypatch):
    monkeypatch.setattr(build_notebooks, "NOTEBOOKS", tmp_path)
    monkeypatch.setattr(build_notebooks, "repository", lambda: None)
    (source := tmp_path / "src" / "lesson.py").parent.mkdir()
    source.write_text('# %%\nx = 1\n\n# %% tags=["fold"]\n# Draw x\nprint(x)\n')
    shown, folded = convert(source).cells
    assert not shown.metadata
    assert folded.metadata.jupyter.source_hidden and "hide-input" in folded.metadata.tags
    assert folded.metadata.mystnb.code_prompt_show == "Draw x"


@pytest.mark.parametrize("urls", ["", 'urls.Repository = "https://github.com/owner/name.git"'])
def test_the_repositorys_address_turns_on_colab_and_binder(tmp_path, monkeypatch, urls):
    (tmp_path / "pyproject.toml").write_text(f"[project]\n{urls}")
    monkeypatch.setattr(project, "ROOT", tmp_path)
    cells = convert(next(source for source in SOURCES if source.stem == "attention")).cells
    text = "\n".join(cell.source for cell in cells)
    for words in [
        "colab.research.google.com/github/owner/name/blob/main/notebooks/electives/attention.ipynb",
        "mybinder.org/v2/gh/owner/name/main?labpath=work%2Felectives%2Fattention.ipynb",
        '"git+https://github.com/owner/name"',
    ]:
        assert (words in text) == bool(urls)
