"""A learner's first minutes and their next morning, in JupyterLab in a real browser."""

import re
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from course_lib.cli.copies import init

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect
LESSON = "01_adjacency_matrices.ipynb"
SLOW_LOOP = """import time
for _ in cl.progress_bar(range(4), "Waiting"):
    time.sleep(0.4)"""
SOLUTION = """import numpy as np
def adjacency_matrix(pairs, n):
    return np.array([[(i, j) in pairs or (j, i) in pairs for j in range(n)] for i in range(n)])
cl.check("1.1", adjacency_matrix)"""


def choose(page, menu, *items):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    for item in items:
        page.locator(".lm-Menu").last.get_by_text(item, exact=True).click()


def appears(path, words):
    for _ in range(1200):
        if path.exists() and words in path.read_text(encoding="utf-8"):
            return True
        time.sleep(0.1)
    return False


def test_start_here_opens_and_its_links_and_commands_work(lab, page, tmp_path):
    with lab() as address:
        page.goto(address())
        expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here")
        commands = page.locator(".jp-MarkdownCell code", has_text=re.compile("^graph-course"))
        expect(commands).to_have_count(2)
        doctor, fresh = (" ".join(text.split()) for text in commands.all_inner_texts())

        for link in ("Notation and terms", "Cheat sheet"):
            page.get_by_role("tab", name="00_start_here.ipynb").click()
            page.locator(".jp-Notebook").get_by_role("link", name=link).first.click()
            expect(page.locator(".jp-MarkdownViewer h1:visible")).to_contain_text(link)

        choose(page, "File", "New", "Terminal")
        page.locator(".xterm-screen").click()
        page.wait_for_timeout(2000)  # the shell starts, and the page shows no sign of when
        page.keyboard.type(f"{doctor} > report; {fresh}; torchrun --help > help\n")
        work = tmp_path / "work"
        assert appears(work / "report", "ok       the kernel runs")
        assert appears(work / "03_friend_recommendation_fresh1.ipynb", "Friend recommendation")
        assert appears(work / "help", "--nproc-per-node")


def test_work_through_a_lesson_save_it_and_come_back(lab, page, tmp_path):
    init(tmp_path / "work")
    notebook = nbformat.read(file := tmp_path / "work" / LESSON, as_version=4)
    notebook.cells.append(new_code_cell(SLOW_LOOP))
    nbformat.write(notebook, file)
    pictures = page.locator(".jp-OutputArea .jp-RenderedImage img, img.widget-image")

    with lab() as address:
        page.goto(address(LESSON))
        page.get_by_text("| Idle").wait_for()
        choose(page, "Run", "Run All Cells")
        expect(page.locator(".jp-CodeCell .jp-InputPrompt").last).to_have_text("[*]:")
        expect(page.locator(".jp-CodeCell .jp-InputPrompt").last).not_to_have_text("[*]:")

        cell = page.locator(".jp-CodeCell", has_text='cl.check("1.1"')
        expect(cell).to_contain_text("not attempted yet")
        cell.locator(".cm-content").fill(SOLUTION)
        page.keyboard.press("Control+Enter")
        expect(cell).to_contain_text("Exercise 1.1: passed")

        solution = page.locator("details", has_text="Solution").first
        expect(solution.locator("pre")).to_be_hidden()
        solution.locator("summary").click()
        expect(solution.locator("pre")).to_be_visible()

        picture = page.locator("img.widget-image")
        picture.scroll_into_view_if_needed()
        before, source = picture.screenshot(), picture.get_attribute("src")
        page.locator(".noUi-base").click(position={"x": 2, "y": 2})
        expect(picture).not_to_have_attribute("src", source)
        assert picture.screenshot() != before

        drawn = pictures.count()
        choose(page, "File", "Save Notebook")
        assert appears(file, "Exercise 1.1: passed")
        page.goto("about:blank")

    with lab() as address:
        page.goto(address(LESSON))
        page.get_by_text("| Idle").wait_for()
        expect(cell).to_contain_text("Exercise 1.1: passed")
        expect(pictures).to_have_count(drawn)
        assert drawn >= 5
        expect(page.get_by_text("down to here to get its controls")).to_have_count(1)
        assert pictures.evaluate_all("all => all.every(each => each.naturalWidth > 0)")
        expect(page.get_by_text(re.compile("model not found|Loading widget"))).to_have_count(0)
