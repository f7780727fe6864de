"""The built book, read from disk with no network, on a laptop and on a phone."""

import re
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest

pytest.importorskip("sphinx")

from bs4 import BeautifulSoup

from tools import build_site
from tools.book.api import SECTIONS
from tools.book.contents import NOTEBOOKS
from tools.book.search import PAGES
from tools.project import ROOT

pytestmark = pytest.mark.slow

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
SETTLE = """async () => {
  await window.MathJax?.startup.promise;
  document.querySelectorAll("article details").forEach((fold) => (fold.open = true));
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
}"""
FAULTS = """(laptop) => {
  const edge = document.querySelector("article").getBoundingClientRect().right;
  const those = (selector, test) =>
    [...document.querySelectorAll(selector)].filter(test).map((e) => e.parentNode.textContent.slice(0, 80));
  const cut = (e) => e.getBoundingClientRect().right > edge;
  const scrolls = (e) => e.scrollWidth > e.clientWidth;
  const wraps = (e) => ((e.style.whiteSpace = "pre"), scrolls(e));
  return [
    ...those("html > body", () => scrolls(document.documentElement)),
    ...those("mjx-merror, mjx-container[tabindex='0'], .math:not(:has(mjx-math))", () => true),
    ...those("article mjx-math:not(table *)", (e) => cut(e) || e.shrunk < 0.55),
    ...those("article img", (e) => !e.naturalWidth || !e.closest("button.enlarge, a")),
    ...those("article pre, .text_html, .pst-scrollable-table-container", (e) => laptop && scrolls(e)),
    ...those(".cell_input pre", (e) => laptop && (wraps(e) || !e.parentNode.querySelector(".copybtn"))),
  ];
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("book") / "site"
    assert build_site.build(site) == 0
    return site


@pytest.fixture(scope="module")
def html(site):
    return {
        name: BeautifulSoup((site / f"{name}.html").read_text(encoding="utf-8"), "html.parser")
        for name in PAGES
    }


@pytest.fixture
def visit(page, site):
    """Open a page from disk. The test fails on an error in a script, or a call to the network."""
    troubles = []
    page.context.set_offline(True)
    page.on("pageerror", lambda error: troubles.append(error.message))
    page.on("request", lambda call: call.url.startswith("http") and troubles.append(call.url))

    def visit(address, screen=LAPTOP):
        page.set_viewport_size(screen)
        page.goto(f"{site.as_uri()}/{address}")
        page.evaluate(SETTLE)

    yield visit
    assert troubles == []


def tab_to(page, selector):
    for _ in range(150):
        page.keyboard.press("Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab never reaches {selector}")


def test_every_page_fits_both_screens(page, visit):
    faults = {}
    for name in PAGES:
        visit(f"{name}.html")
        faults[name, "laptop"] = page.evaluate(FAULTS, True)
        page.set_viewport_size(PHONE)
        page.evaluate(SETTLE)
        faults[name, "phone"] = page.evaluate(FAULTS, False)
    assert {where: found for where, found in faults.items() if found} == {}


def test_no_link_is_dead(site, html):
    anchors = {
        site / f"{name}.html": {tag["id"] for tag in soup.select("[id]")}
        for name, soup in html.items()
    }
    for name, soup in html.items():
        for address in {link["href"] for link in soup.select("a[href]:not([href*=':'])")}:
            path, anchor = urldefrag(unquote(address))
            target = ((site / name).parent / (path or f"{Path(name).name}.html")).resolve()
            assert target.is_file(), (name, address)
            assert not anchor or anchor in anchors[target], (name, address)


def test_a_lesson_offers_its_stored_notebook_and_shows_no_tally(site, html):
    for name in NOTEBOOKS:
        offered = (site / name).with_name(html[name].select_one("a[download]")["href"])
        assert offered.read_bytes() == (ROOT / f"{name}.ipynb").read_bytes()
        outputs = " ".join(output.text for output in html[name].select(".cell_output"))
        assert not re.search("not attempted yet|You have passed", outputs)


def test_the_download_saves_the_notebook(page, visit):
    visit("notebooks/electives/attention.html")
    with page.expect_download() as saved:
        page.get_by_text("Download the notebook").click()
    stored = ROOT / "notebooks/electives/attention.ipynb"
    assert saved.value.suggested_filename == stored.name
    assert saved.value.path().read_bytes() == stored.read_bytes()


def test_the_api_shows_each_entry_in_full_and_in_its_contents(html):
    api = html["docs/api"]
    contents = {link["href"] for link in api.select(".bd-toc a")}
    assert {f"#course_lib.{name}" for name in " ".join(SECTIONS.values()).split()} <= contents
    for name in ["read_graph", "deepwalk", "GCNClassifier", "GCNClassifier.predict"]:
        signature = api.find(id=f"course_lib.{name}")
        entry = signature.find_next_sibling("dd")
        listed = {bold.text for bold in entry.select_one(".field-list dd").select("strong")}
        assert listed == {each.text for each in signature.select(".sig-param > .n")}
        assert "Returns" in entry.text and ">>> " in entry.text


def test_the_manual_links_the_lessons_that_it_names(html):
    links = {(link.text, link["href"]) for link in html["docs/teaching"].select("article a")}
    assert ("03", "../notebooks/03_friend_recommendation.html") in links
    assert ("your_own_graph", "../notebooks/electives/your_own_graph.html") in links
    for row in html["docs/notation"].select("tbody tr"):
        assert row.select("td")[-1].a, row.text


def test_search_leads_first_to_the_explanation(page, visit, html):
    explained = {
        "over-smoothing": ("notebooks/05_gcn", "over-smoothing"),
        "oversmoothing": ("notebooks/05_gcn", "over-smoothing"),
        "t-SNE": ("notebooks/03_friend_recommendation", "t-SNE"),
        "PageRank": ("notebooks/01_adjacency_matrices", "PageRank"),
        "what is a leak": ("notebooks/03_friend_recommendation", "leak"),
        "GAT": ("notebooks/electives/attention", "graph attention network"),
        "cl.recommend_links": ("docs/api", "recommend_links"),
        "read_graph": ("docs/api", "read_graph"),
    }
    for query, (name, term) in explained.items():
        visit(f"search.html?q={query}")
        path, anchor = urldefrag(page.locator("ul.search a").first.get_attribute("href"))
        assert path == f"{name}.html", query
        defined = html[name].find(id=anchor).select(":scope > :not(section) strong, .sig-name")
        assert term in [" ".join(each.text.split()) for each in defined], query


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_keyboard_reaches_the_menu_and_the_contents(page, visit, screen):
    for button, link in [(".primary-toggle", ".bd-links a"), (".secondary-toggle", ".bd-toc a")]:
        visit("docs/install.html", screen)
        if screen is PHONE:
            tab_to(page, button)
            page.keyboard.press("Enter")
        tab_to(page, link)
        assert 0 <= page.locator(":focus").bounding_box()["x"] < screen["width"]


def test_a_choice_from_the_contents_uncovers_the_page(page, visit):
    visit("notebooks/05_gcn.html", PHONE)
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_text("Take-aways").click()
    assert page.locator("dialog[open]").count() == 0
    page.wait_for_function("document.querySelector('#take-aways').getBoundingClientRect().y < 200")


def test_only_a_table_that_scrolls_says_so(page, visit):
    for screen, scrolls in [(LAPTOP, False), (PHONE, True)]:
        visit("notebooks/06_bot_detection.html", screen)
        table = page.locator("table.dataframe").first
        assert table.evaluate("table => !!table.closest('.more-columns')") == scrolls


def test_a_figure_enlarges_as_its_slider_left_it(page, visit):
    page.emulate_media(color_scheme="dark")
    visit("notebooks/02_svd_embeddings.html", PHONE)
    figure = page.locator("figure.sliders").first
    figure.locator("input").press("Home")
    tab_to(page, "button.enlarge")
    page.keyboard.press("Enter")
    large = page.locator("dialog.enlarged img")
    large.evaluate("(picture) => picture.decode()")
    assert large.get_attribute("src").endswith("/frames/02_svd_embeddings/1/0.webp")
    assert large.bounding_box()["width"] == int(figure.locator("img").get_attribute("width"))
    assert large.evaluate("picture => getComputedStyle(picture).filter") == "none"
    page.keyboard.press("Escape")
    large.wait_for(state="detached")
    assert page.evaluate("document.activeElement.className") == "enlarge"


def test_an_example_is_copied_without_its_prompts_or_results(page, visit):
    visit("docs/api.html")
    page.evaluate("addEventListener('copy', (event) => (window.copied = event.target.value))")
    example = page.locator("[id='course_lib.deepwalk'] + dd .highlight").first
    example.locator(".copybtn").press("Enter")
    typed = re.findall(r"^(?:>>>|\.\.\.) (.*)", example.locator("pre").inner_text(), re.MULTILINE)
    assert page.evaluate("copied").strip().splitlines() == typed
