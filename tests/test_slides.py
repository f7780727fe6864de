"""What goes on the slides and into their notes. tests/browser/test_slides.py checks their look."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

pytest.importorskip("sphinx_revealjs")

from tools import build_slides
from tools.build_slides import NOTEBOOKS, build, pages, slides_of
from tools.slide_outline import outline, sentences

OPENING = """# 42 · Rings

[Notation](notation.md) · [Open in Colab](https://example.org)

Is it a ring? [Lesson 01](01.ipynb) could not say.

**You will be able to**

- tell.

**Time:** a minute. **You need:** [01](01_adjacency_matrices.ipynb) and [02](02_svd_embeddings.ipynb)."""
ADVICE = {"Aims": "Tell", "Usual misconceptions": "All are.", "Ask the room": "Why?"}
TABLE = (
    "<table><thead><tr><th></th><th>F1</th></tr></thead><tbody><tr><th>{}</th></tr></tbody></table>"
)


def shows(data, alt="", **metadata):
    output = new_output("display_data", data, metadata={"image/png": {"alt": alt}})
    return new_code_cell("draw()", outputs=[output], metadata=metadata)


def fold(label, text):
    return f"<details>\n<summary>{label}</summary>\n\n{text}\n\n</details>"


def deck(*cells):
    cells = [new_markdown_cell(c) if isinstance(c, str) else c for c in (OPENING, *cells)]
    return outline(new_notebook(cells=cells), ADVICE)


def texts(slide):
    return [block.text for block in slide.blocks]


def test_the_opening_gives_the_title_the_question_and_the_aims():
    title, question, aims = deck()
    assert (title.title, texts(title)) == ("42 · Rings", OPENING.splitlines()[-1:])
    assert texts(question) == ["Is it a ring?", "[Lesson 01](01.ipynb) could not say."]
    assert texts(aims) == ["**You will be able to**", "- tell."]
    assert dict(title.notes) == ADVICE


def test_a_figure_has_its_sections_title_its_caption_and_its_reading():
    (figure,) = deck(
        "## Part\n\n### Shapes\n\nOld news.\n\nPredict it.",
        shows({"image/png": "AAAA"}, "Not for slides.", tags=["colab"]),
        shows({"image/png": "BBBB"}, "A ring."),
        "It is round.\n\nVery round.\n\n### Next\n\nOther things.",
    )[3:]
    assert (figure.above, figure.title, texts(figure)) == ("Part", "Shapes", ["A ring."])
    assert figure.notes == [("Before", "Predict it."), ("After", "It is round.\n\nVery round.")]


def test_an_equation_comes_with_its_introduction_and_its_symbols():
    (equation,) = deck(
        "## Means\n\nLet $P = D^{-1} A$, $Q = A$ and $k = 3$.\n\nThe mean is\n\n$$y = P^k x,$$\n\n"
        "where $x$ is a column. Run the next cell.",
        new_code_cell("P @ x"),
    )[3:]
    shown = ["Recall $P = D^{-1} A$.", "The mean is", "$$y = P^k x,$$", "where $x$ is a column."]
    assert texts(equation) == shown


def test_a_new_term_gets_a_slide_unless_another_shows_it():
    ring = f"A **ring** is closed. It has no ends. It goes {'on and ' * 50}on."
    terms, equation = deck(
        f"## Words\n\n{ring}",
        "**Rings are by far the best shape.** **Try** one.\n\nIts **length** is\n\n$$n.$$",
    )[3:]
    assert texts(terms) == ["A **ring** is closed.", "It has no ends."]
    assert terms.notes == [("In full", ring)]
    assert texts(equation) == ["Its **length** is", "$$n.$$"]


def test_an_exercise_keeps_its_solution_for_the_notes_and_its_section_goes_on():
    exercise, figure = deck(
        "## Shapes\n\n### Exercise 4.1: count\n\nHow many?",
        new_code_cell('count = ...\n\ncl.check("4.1", count)'),
        fold("Hint", "Look."),
        fold("Solution", "Seven."),
        shows({"image/png": "AAAA"}, "A ring."),
    )[3:]
    assert texts(exercise) == ["How many?", "```python\ncount = ...\n```"]
    assert exercise.notes == [("Hint", "Look."), ("Solution", "Seven.")]
    assert figure.title == "Shapes"


def test_the_closing_questions_are_notes_to_the_take_aways():
    (last,) = deck(
        "## Take-aways\n\n- Rings are round.\n\n## Questions\n\n**1.** Are they?",
        fold("Answer", "Yes."),
        "## Further reading\n\n- A book.",
    )[3:]
    assert texts(last) == ["- Rings are round."]
    assert last.notes == [
        ("Ask the room", "Why?"),
        ("Question", "**1.** Are they?"),
        ("Answer", "Yes."),
    ]


@pytest.mark.parametrize(("row", "kinds"), [("GCN", ["results"]), ("17", [])])
def test_a_table_of_results_is_told_from_raw_records_by_its_named_rows(row, kinds):
    slides = deck("## Test", shows({"text/html": TABLE.format(row)}))[3:]
    assert [slide.kind for slide in slides] == kinds


def test_a_long_table_is_split_and_repeats_its_head():
    head, rows = ["| a |", "|---|"], [f"| {'word ' * 30}{n} |" for n in range(4)]
    slides = deck("\n".join(["## Table\n", *head, *rows]))[3:]
    assert [texts(slide)[0].splitlines() for slide in slides] == [head + rows[:2], head + rows[2:]]


@pytest.mark.parametrize(
    "parts",
    [
        ["It is 0.5.", "$A$ is not.", "Why?"],
        ["**3. Divide.** Then stop.", "Read *Part 1. Rings* first."],
        ['See "Part 1. Rings" (or not. Really).', "Use `a. B` or $a. B$, e.g. here."],
    ],
)
def test_sentences_are_split_whole(parts):
    assert sentences(" ".join(parts)) == parts


def test_a_lessons_text_stays_text_and_its_links_become_words():
    slides = deck(
        "## A <b>tag</b>\n\n- <script>go()</script> if $a <b$, as [here](gone.ipynb)",
        shows({"image/png": "AAAA"}, 'A "ring" <i>'),
    )
    page = BeautifulSoup(pages().get_template("deck.html").render(slides=slides), "html.parser")
    assert not page.select(".sheet :is(script, b, i, a)")
    assert page.select("li")[1].text == r"<script>go()</script> if \(a <b\), as here"
    assert page.img["alt"] == page.figcaption.text == 'A "ring" <i>'


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_deck_holds_all_of_its_lesson(path):
    slides, cells = slides_of(path), nbformat.read(path, as_version=4).cells
    shown = "\n".join(text for slide in slides for text in texts(slide))
    noted = "\n".join(text for slide in slides for _, text in slide.notes)
    figures = [
        output.data["text/plain"]
        for cell in cells
        for output in cell.get("outputs", [])
        if "image/png" in output.get("data", {}) or "<script" in str(output.get("data"))
    ]
    assert [texts(slide)[0] for slide in slides if slide.kind == "figure"] == figures
    for cell in (cell for cell in cells if cell.cell_type == "markdown"):
        if {"hint", "solution", "answer"} & set(cell.metadata.get("tags", [])):
            body = cell.source.split("</summary>")[1].removesuffix("</details>").strip()
            assert body in noted
            assert body not in shown
        else:
            for equation in re.findall(r"(?s)\$\$.*?\$\$", cell.source):
                assert equation in shown
    assert all(slide.blocks for slide in slides)
    if path.stem != "00_start_here":
        assert slides[-1].title == "Take-aways"
    if path.stem not in ("00_start_here", "appendix_pytorch"):
        assert list(dict(slides[0].notes)) == list(ADVICE), "docs/teaching.md lacks its row"


def test_only_the_chosen_decks_are_written_and_listed(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(build_slides, "NOTEBOOKS", NOTEBOOKS[:3])
    assert build(tmp_path, ["01"]) == 0
    index = BeautifulSoup((tmp_path / "index.html").read_text("utf-8"), "html.parser")
    assert [link["href"] for link in index("a")] == ["01_adjacency_matrices.html"]
    assert {path.stem for path in tmp_path.glob("*.html")} == {"01_adjacency_matrices", "index"}
    assert build(tmp_path, ["nothing"]) == 1
    assert capsys.readouterr().err == "No notebook matches nothing.\n"
