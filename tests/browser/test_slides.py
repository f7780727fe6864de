"""Every slide of every deck, opened from disk in a real browser."""

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

pytest.importorskip("sphinx_revealjs")

import course_lib as cl
from tools import build_slides

pytestmark = pytest.mark.slow

# Sizes are in the pixels of a slide that is 720 high, where 24 is 18 points on a usual slide.
FAULTS = r"""async () => {
  const faults = [];
  for (const [number, slide] of Reveal.getSlides().entries()) {
    Reveal.slide(number);
    const fault = (what) => faults.push(`${location.pathname.split("/").pop()}#/${number}: ${what}`);
    if (slide.querySelector(".stage")) for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    const sheet = slide.querySelector(".sheet"), room = sheet.getBoundingClientRect();
    if (room.width < 1000 || room.bottom > innerHeight) fault("is not on the screen");
    for (const part of sheet.querySelectorAll("*:not(mjx-container *), mjx-container > svg")) {
      const box = part.getBoundingClientRect();
      const past = Math.max(room.left - box.left, box.right - room.right, box.bottom - room.bottom);
      if (box.width && past > 1) fault(`${part.localName} overflows`);
    }
    for (const part of sheet.querySelectorAll(".content :is(p, li, td, pre, .formula, figcaption)")) {
      const size = parseFloat(getComputedStyle(part).fontSize);
      if (size < (part.matches("pre") ? 24 : 26)) fault(`${part.localName} is only ${size}px`);
      if (part.scrollWidth > part.clientWidth + 1) fault(`${part.localName} is too wide`);
    }
    for (const image of sheet.querySelectorAll("img")) {
      await image.decode().catch(() => fault("a picture does not load"));
      if (image.height < 380) fault("a picture is small");
    }
    if (slide.querySelector('[data-mml-node="merror"], [fill="red"]')) fault("a formula is wrong");
    if (slide.querySelector("a")) fault("has a link");
    const words = slide.cloneNode(true);
    for (const part of words.querySelectorAll("code, script, mjx-container")) part.remove();
    if (/\\[([]|[$*`]/.test(words.textContent)) fault("has raw TeX or Markdown");
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    assert build_slides.build(folder) == 0
    return folder


def open_deck(page, file, at=None):
    """Open a deck, at the first slide that holds the selector ``at``."""
    page.goto(file.as_uri())
    page.wait_for_selector(".reveal.ready")
    if at:
        page.evaluate(
            "at => Reveal.slide(Reveal.getSlides().findIndex(slide => slide.querySelector(at)))", at
        )
    return page.locator("section.present")


def slide_number(page):
    return page.evaluate("Reveal.getIndices().h")


def test_every_slide_fits_and_needs_nothing_from_outside(page, folder):
    faults, inside = [], (folder.as_uri(), "data:")
    page.context.set_offline(True)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("request", lambda r: r.url.startswith(inside) or faults.append(r.url))
    page.goto((folder / "index.html").as_uri())
    decks = [link.get_attribute("href") for link in page.locator("a").all()]
    assert decks == [f"{path.stem}.html" for path in build_slides.NOTEBOOKS]
    for deck in decks:
        open_deck(page, folder / deck)
        faults += page.evaluate(FAULTS)
    assert faults == []


def test_the_speakers_view_follows_the_deck_with_typeset_notes(page, folder):
    open_deck(page, folder / "05_gcn.html")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes .value")
    notes.get_by_text("Ask the room").wait_for()
    page.evaluate("Reveal.slide(Reveal.getSlides().findIndex(s => s.dataset.kind == 'exercise'))")
    notes.get_by_text("Solution", exact=True).wait_for()
    assert notes.locator("mjx-container svg").first.bounding_box()["width"] > 5
    assert notes.locator("math").count() == 0


def test_a_slider_changes_the_picture_and_gives_the_keys_back(page, folder):
    slide = open_deck(page, folder / "02_svd_embeddings.html", ".sliders input")
    picture, number = slide.locator("img"), slide_number(page)
    before = picture.get_attribute("src")
    assert slide.locator("figcaption").is_visible()
    slide.locator("input").first.click()
    assert slide.locator("figcaption").is_hidden()
    assert not picture.get_attribute("src").endswith(before)
    picture.evaluate("image => image.decode()")
    page.keyboard.press("ArrowRight")
    assert slide_number(page) == number + 1


def test_an_editable_figure_is_live_and_stays_above_its_caption(page, tmp_path, monkeypatch):
    InteractiveShell.instance()
    with capture_output() as shown:
        path = cl.Graph.from_edges([(0, 1), (1, 2), (2, 3)])
        cl.plots.edit_graph(path, "A path.", features=[[1, 2]] * 4, weights=[[1, 0], [0, 1]])
    InteractiveShell.clear_instance()
    cells = [
        new_markdown_cell("# 42 · Paths\n\n## A layer"),
        new_code_cell(outputs=[new_output("display_data", shown.outputs[0].data)]),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "paths.ipynb")
    monkeypatch.setattr(build_slides, "NOTEBOOKS", [tmp_path / "paths.ipynb"])
    build_slides.build(tmp_path)
    slide = open_deck(page, tmp_path / "paths.html", ".stage")
    number, edges = slide_number(page), slide.locator('.matrix [aria-pressed="true"]')
    assert edges.count() == 6
    assert slide.locator(".node").first.evaluate("node => node.scrollHeight <= node.clientHeight")
    slide.locator(".matrix button").nth(3).click()
    assert edges.count() == 8
    for step in slide.locator("input").all():
        step.click()
        figure = slide.locator(".stage > div").bounding_box()
        stage = slide.locator(".stage").bounding_box()
        assert figure["y"] + figure["height"] <= stage["y"] + stage["height"] + 1
    slide.locator(".node").last.press("ArrowLeft")
    assert slide_number(page) == number
    slide.locator(".matrix button").nth(3).click()
    page.keyboard.press("ArrowLeft")
    assert slide_number(page) == number - 1
