"""What goes into the book, and what stays out. tests/browser/test_site.py reads the built one."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

pytest.importorskip("sphinx")

import course_lib as cl
from tools import build_site, project
from tools.book import api, formulas, lessons, links
from tools.book.contents import MANUAL, NOTEBOOKS
from tools.build_notebooks import SOURCES, stored_path
from tools.project import ROOT


def test_every_lesson_is_listed():
    assert {ROOT / f"{page}.ipynb" for page in NOTEBOOKS} == set(map(stored_path, SOURCES))


def test_every_public_name_is_in_one_section_of_the_api():
    spaces = {"": cl, "datasets.": cl.datasets, "plots.": cl.plots}
    public = [
        prefix + name
        for prefix, space in spaces.items()
        for name in dir(space)
        if callable(getattr(space, name)) and not name.startswith("_")
    ]
    assert sorted(" ".join(api.SECTIONS.values()).split()) == sorted(public)


def test_stray_files_are_not_gathered(tmp_path, monkeypatch):
    root, listed = tmp_path / "root", [f"{page}.md" for page in ["README", *MANUAL]]
    strays = ["notes.md", "docs/notes.md", "notebooks/01_copy.ipynb"]
    for name in [*listed, *strays]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "README.md", root / name)
    monkeypatch.setattr(build_site, "ROOT", root)
    build_site.write_sources(tmp_path / "source")
    gathered = {name for name in [*listed, *strays] if (tmp_path / "source" / name).exists()}
    assert gathered == set(listed) - {"README.md"}


def test_a_failed_build_leaves_the_last_site(tmp_path, monkeypatch):
    (tmp_path / "index.html").write_text("the last good site")
    monkeypatch.setattr(build_site, "build_main", lambda _: 1)
    assert build_site.build(tmp_path) == 1
    assert [file.read_text() for file in tmp_path.iterdir()] == ["the last good site"]


@pytest.fixture
def page_of(tmp_path, monkeypatch):
    def page(*cells):
        (tmp_path / "notebooks").mkdir(exist_ok=True)
        notebook = new_notebook(cells=[new_markdown_cell("# Title\n\nOpening."), *cells])
        nbformat.write(notebook, tmp_path / "notebooks/01_test.ipynb")
        return lessons.lesson_page("notebooks/01_test").cells

    monkeypatch.setattr(lessons, "ROOT", tmp_path)
    return page


def test_a_page_drops_what_needs_a_kernel_and_keeps_the_rest(page_of, capsys):
    cl.check("0.2", ...)
    untried = new_output("stream", text=capsys.readouterr().out)
    html = new_output(
        "display_data", {"text/html": "<style scoped>p{}</style><script>a_b</script>"}
    )
    mixed = new_output("stream", text=f"3 friends\n{untried.text}")
    cells = page_of(
        new_code_cell("install", metadata={"tags": ["colab"]}),
        new_code_cell("exercise", outputs=[untried]),
        new_code_cell("both", outputs=[mixed, html]),
        new_code_cell('cl.progress("P")'),
    )
    assert [(cell.source, cell.outputs) for cell in cells[1:]] == [
        ("exercise", []),
        ("both", [new_output("stream", text="3 friends\n"), html]),
    ]


def test_hosts_are_offered_only_with_an_address(page_of, monkeypatch):
    monkeypatch.setattr(project, "repository", lambda: None)
    assert "https:" not in page_of()[0].source
    monkeypatch.setattr(project, "repository", lambda: "https://github.com/ada/course")
    assert '/ada/course/blob/main/notebooks/01_test.ipynb">Open in Colab' in page_of()[0].source


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Lessons 01 and 02; drop 04.", ["Lessons 01", "02", "04"]),
        (
            "the PyTorch appendix (elective: scaling up)",
            ["PyTorch appendix", "elective: scaling up"],
        ),
        ("at 9:05 on 2024-01-02 or 01/02/2024, 0.05 s, 1,005 MB, 09:30, 01.02.2024", []),
    ],
)
def test_lessons_are_told_from_other_numbers(text, named):
    assert [found[0] for found in links.IN_THE_MANUAL.finditer(text)] == named


def test_formulas_split_only_between_groups():
    assert formulas.parts(r"z \leftarrow 1, \qquad c^{2}") == [r"z \leftarrow 1,", "c^{2}"]
    for whole in [r"\frac{a \quad b}{c}", r"\left( a \quad b \right)"]:
        assert formulas.parts(whole) == [whole]
