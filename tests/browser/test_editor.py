"""Edit ``plots.edit_graph``'s figure as a reader does, and hold its numbers to the package's."""

import re

import nbformat
import numpy as np
import pytest
import torch
from scipy.sparse import eye_array

import course_lib as cl

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

TOY = cl.Graph.from_edges([(0, 1), (0, 2), (1, 2), (2, 3)])
X, W = np.array([[6, 0], [4, 2], [2, 1], [0, 9]]), np.array([[1, 0], [-1, 2]])
LESSON = (TOY, "The layer.", None, X, W)
RANDOM = np.random.default_rng(0).integers(-9, 10, (11, 3))
LARGEST = (cl.Graph.from_edges([(0, 1)], range(8)), "Eight.", None, RANDOM[:8], RANDOM[8:, :2] / 4)
STEPS = ["start", "send", "receive", "transform"]


@pytest.fixture
def show(browser, monkeypatch):
    """Put figures on a page with no network, and return it and them. No script may fail."""
    outputs, errors = [], []
    monkeypatch.setattr(cl.plots.editor, "display", lambda b, raw: outputs.append(b["text/html"]))

    def open_page(*calls, width=1280):
        for arguments in calls:
            cl.plots.edit_graph(*arguments)
        size = {"width": width, "height": 900}
        page = browser.new_page(viewport=size, has_touch=True, offline=True)
        page.on("pageerror", lambda error: errors.append(error))
        page.set_content(f'<!doctype html><body style="height: 300vh">{"".join(outputs)}')
        return page, *page.locator("[data-graph-editor]").all()

    yield open_page
    assert not errors


def numbers(figure, selector):
    texts = figure.locator(selector).all_text_contents()
    return [[float(n) for n in re.findall(r"-?[\d.]+", text.replace("−", "-"))] for text in texts]


def centre(element):
    box = element.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def assert_graph(figure, graph):
    assert np.ravel(numbers(figure, ".matrix button")).tolist() == graph.to_dense().ravel().tolist()
    assert np.ravel(numbers(figure, "td.degree")).tolist() == graph.degree.tolist()
    lines = figure.locator("line").evaluate_all(
        "lines => lines.map(l => [1, 2].map(k => ['x', 'y'].map(a => l.getAttribute(a + k))))"
    )
    places = figure.locator(".node").evaluate_all(
        "all => all.map(n => [n.style.left, n.style.top])"
    )
    assert sorted(sorted(map(places.index, ends)) for ends in lines) == graph.edge_rows.tolist()


def assert_layer(figure, graph, x, w, step):
    looped = graph.adjacency + eye_array(graph.num_nodes)
    mean = cl.mean_over_neighbours(looped, x)
    layer = cl.GCNLayer(*w.shape)
    layer.weight.data = torch.tensor(w, dtype=torch.float32)
    product = layer(torch.tensor(mean, dtype=torch.float32), None).detach()
    held = {"receive": mean, "transform": product.relu()}.get(step, x)
    np.testing.assert_allclose(numbers(figure, ".held"), held, atol=0.0051)
    assert numbers(figure, ".weights td") == w.reshape(-1, 1).tolist()
    for i, line in enumerate(numbers(figure, ".working td")):
        inbox = x[[i, *graph.neighbours(i)]]
        working = {
            "start": x[i],
            "send": inbox.ravel(),
            "receive": [*inbox.ravel(), len(inbox), *mean[i]],
            "transform": [*mean[i], *product[i], *product[i].relu()],
        }
        np.testing.assert_allclose(line, working[step], atol=0.0051)


def by_keys(page, group, target, columns):
    """Go to a button from the group's one tab stop, by the arrows, and press Enter."""
    at = group.evaluate_all("all => all.findIndex(button => button.tabIndex === 0)")
    group.nth(at).focus()
    down, right = np.subtract(divmod(target, columns), divmod(at, columns))
    for key, times in {"Down": down, "Up": -down, "Right": right, "Left": -right}.items():
        for _ in range(times):
            page.keyboard.press(f"Arrow{key}")
    page.keyboard.press("Enter")


@pytest.mark.parametrize("hand", ["click", "tap", "keys"])
@pytest.mark.parametrize("call", [LESSON, LARGEST], ids=["lesson", "largest"])
def test_random_edits_give_the_numbers_of_the_package(show, call, hand):
    graph, _, _, x, w = call
    page, figure = show(call, width=390 if hand == "tap" else 1280)
    n, edges = graph.num_nodes, set(map(frozenset, graph.edge_rows.tolist()))
    rng = np.random.default_rng(list(hand.encode()))

    def choose(selector, target):
        if hand == "keys":
            by_keys(page, figure.locator(selector), target, n)
        else:
            getattr(figure.locator(selector).nth(target), hand)(force=True)

    for turn in range(16):
        i, j = rng.integers(n, size=2).tolist()
        if rng.random() < 0.5:
            choose(".matrix button", i * n + j)
        else:
            choose(".node", i)
            choose(".node", j)
        edges ^= {frozenset([i, j])} if i != j else set()
        edited = cl.Graph.from_edges([tuple(edge) for edge in edges], range(n))
        step = STEPS[turn % 4]
        if hand != "keys":
            choose("input", turn % 4)
        elif turn:
            figure.locator("input:checked").press("ArrowRight")
        assert_graph(figure, edited)
        assert_layer(figure, edited, x, w, step)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    choose(".reset", 0)
    assert_graph(figure, graph)
    assert_layer(figure, graph, x, w, "start")
    expect(figure.get_by_label("start")).to_be_checked()


def test_messages_come_from_the_neighbours_and_a_lone_node_gets_none(show):
    _, figure = show(LESSON)
    figure.get_by_label("send").check()
    figure.locator(".node").nth(0).hover()
    assert numbers(figure, ".message.sent") == X[TOY.neighbours(0)].tolist()
    figure.get_by_label("Edge between 3 and 2").click()
    expect(figure.get_by_role("status")).to_contain_text("Removed the edge between 3 and 2.")
    assert numbers(figure, ".message.sent") == []
    expect(figure.locator(".working .lit td")).to_have_text("keeps (0, 9) and is sent nothing")
    figure.get_by_label("transform").check()
    assert numbers(figure, ".held")[3] == [0, 18]


def test_pointing_or_focus_lights_a_row_and_a_column(show):
    _, figure = show((TOY, ""))
    for i, point in [(3, "hover"), (0, "focus"), (1, "tap")]:
        getattr(figure.locator(".node").nth(i), point)()
        assert numbers(figure, ".matrix tr.lit th") == [[i]]
        assert np.ravel(numbers(figure, ".matrix td.lit")).tolist() == TOY.to_dense()[i].tolist()
        assert figure.locator("line.lit").count() == TOY.degree[i]


def test_a_node_moves_by_mouse_finger_and_keys_and_the_page_still_scrolls(show):
    page, figure = show((TOY, ""), width=390)
    node, touch = figure.locator(".node").nth(2), page.context.new_cdp_session(page)
    first = centre(node)

    def swipe(start, by):
        for kind, share in [("Start", 0), *(("Move", share / 5) for share in range(1, 6))]:
            point = dict(zip("xy", start + share * np.array(by), strict=True))
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(*first + np.array([40, -20]), steps=4)
    page.mouse.up()
    np.testing.assert_allclose(centre(node) - first, [40, -20], atol=1)
    swipe(centre(node), [-10, -60])
    np.testing.assert_allclose(centre(node) - first, [30, -80], atol=1)
    node.press("Shift+ArrowDown")
    np.testing.assert_allclose(centre(node) - first, [30, -70], atol=1)
    assert figure.locator(".node[aria-pressed=true]").count() == 0
    assert np.ravel(numbers(figure, "td.degree")).tolist() == TOY.degree.tolist()
    assert page.evaluate("scrollY") == 0
    figure.get_by_text("Reset").press("Enter")
    np.testing.assert_allclose(centre(node), first, atol=1)
    swipe(first + np.array([100, 20]), [0, -150])
    page.wait_for_function("scrollY > 50")


def test_tab_stops_four_times_and_escape_lets_go(show):
    page, figure = show(LESSON)
    page.evaluate("heard = []; document.addEventListener('keydown', e => heard.push(e.key))")
    for stop in ["input", ".node", ".matrix button", ".reset"]:
        page.keyboard.press("Tab")
        expect(figure.locator(stop).first).to_be_focused()
    figure.locator(".node").first.focus()
    for key in ["Space", "Escape", "ArrowLeft", "Space"]:
        page.keyboard.press(key)
    assert numbers(figure, ".node[aria-pressed=true]") == [[3]]
    assert page.evaluate("heard") == ["Tab"]  # the page hears only the key that led in
    assert_graph(figure, TOY)


def test_copies_keep_apart_and_names_stay_text(show):
    names = ["</script><b>x</b>", '"quoted" & $a$', "Zoë"]
    named = cl.Graph.from_edges([names[:2]], names)
    page, one, other, third = show(LESSON, LESSON, (named, "<i>alt</i>"))
    one.get_by_label("Edge between 0 and 3").click()
    one.get_by_label("receive").check()
    assert_graph(other, TOY)
    assert_layer(other, TOY, X, W, "start")
    expect(other.get_by_label("start")).to_be_checked()
    for i in 0, 1:
        third.locator(".node").nth(i).click()
    expect(third.get_by_role("status")).to_contain_text(f"between {names[0]} and {names[1]}.")
    assert third.locator(".node").all_text_contents() == names
    assert page.locator("b, img").count() == 0


def test_in_jupyterlab_the_keys_edit_the_graph_and_not_the_notebook(lab, page, tmp_path):
    code = "import course_lib as cl\n"
    code += f"cl.plots.edit_graph(cl.Graph.from_edges({TOY.edge_rows.tolist()}), 'Four nodes.')"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in (code, "1")])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    saved = tmp_path / "work" / "saved.ipynb"
    saved.parent.mkdir()
    nbformat.write(notebook, saved)
    figure = page.locator("[data-graph-editor]")
    with lab() as address:
        page.goto(address(saved.name))
        expect(page.locator(".jp-StatusBar-Widget, #jp-bottom-panel").first).to_contain_text("Idle")
        for run in 1, 2:
            page.locator(".jp-Cell .cm-content").first.press("Control+Enter")
            expect(page.locator(".jp-InputPrompt").first).to_have_text(f"[{run}]:")
            assert_graph(figure, TOY)
            figure.get_by_label("Edge between 0 and 1").click()
            for key in ["ArrowDown", "ArrowRight", "ArrowRight", "Enter", "a", "d", "d", "m"]:
                page.keyboard.press(key)
            assert_graph(figure, cl.Graph.from_edges([(0, 2), (1, 2), (1, 3), (2, 3)]))
            assert page.locator(".jp-CodeCell").count() == 2
        with page.expect_response(lambda r: r.request.method == "PUT" and saved.name in r.url):
            page.keyboard.press("Control+s")

        page.goto(address(saved.name))
        expect(figure.locator(".node")).to_have_count(4)

        untrusted = nbformat.read(saved, as_version=4)
        untrusted.cells[1].source = "2"  # no longer the notebook that was signed
        nbformat.write(untrusted, saved)
        page.goto(address(saved.name))
        picture = page.get_by_alt_text("Four nodes.")
        expect(picture).to_be_visible()
        assert picture.evaluate("image => image.naturalWidth") > 300
        assert not page.locator(".jp-OutputArea-output").inner_text().strip()
