"""What ``plots.edit_graph`` stores in a notebook. tests/browser/test_editor.py plays with it."""

import io
import json
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.image import imread

import course_lib as cl

PATH = cl.Graph.from_edges([("al", "bo"), ("bo", "cy")])


@pytest.fixture
def output(monkeypatch):
    def run(*arguments, **options):
        shown = []
        monkeypatch.setattr(cl.plots.editor, "display", lambda bundle, raw: shown.append(bundle))
        cl.plots.edit_graph(*arguments, **options)
        (bundle,) = shown
        return bundle["text/html"]

    return run


def start(html):
    return json.loads(BeautifulSoup(html, "html.parser").div["data-graph-editor"])


def test_the_output_is_small_and_the_same_each_time(output):
    html = output(PATH, "A path.")
    assert html == output(PATH, "A path.")
    assert len(html) < 50_000


def test_without_its_script_only_a_described_picture_is_left(output):
    alt = 'A "path" <b>of</b> three & no more.'
    page = BeautifulSoup(output(PATH, alt), "html.parser")
    page.script.decompose()
    assert [tag.name for tag in page.find_all()] == ["div", "img"]
    assert not page.text.strip()
    assert page.img["alt"] == alt
    pixels = imread(io.BytesIO(b64decode(page.img["src"].removeprefix("data:image/png;base64,"))))
    assert pixels.std() > 0.1


def test_positions_are_matched_by_id_and_keep_their_way_up(output):
    places = {"cy": (4, 7), "al": (0, 9), "bo": (1, 5)}
    for positions in places, pd.DataFrame(places).T:
        assert start(output(PATH, "", positions))["places"] == [[14, 19], [32, 81], [86, 50]]


def test_nodes_in_a_line_or_alone_are_centred(output):
    pair, alone = cl.Graph.from_edges([(0, 1)]), cl.Graph.from_matrix([[0]])
    assert start(output(pair, ""))["places"] == [[50, 19], [50, 81]]
    assert start(output(alone, ""))["places"] == [[50, 50]]


@pytest.mark.parametrize(
    ("graph", "layer", "words"),
    [
        (cl.Graph.from_matrix(np.zeros((9, 9))), {}, "1 to 8 nodes, and this graph has 9"),
        (cl.Graph.from_edges([(0, 1)], directed=True), {}, "directions or weights"),
        (cl.Graph.from_matrix([[0, 2], [2, 0]]), {}, "directions or weights"),
        (PATH, {"features": np.eye(3)}, r"weights needs a row for each feature \(3\)"),
        (PATH, {"weights": np.eye(3)}, r"features needs a row for each node \(3\)"),
        (PATH, {"features": np.eye(2), "weights": np.eye(2)}, "features needs a row"),
        (PATH, {"features": np.eye(3), "weights": np.ones((3, 4))}, "1 to 3 columns"),
        (PATH, {"features": [[1], [np.nan], [2]], "weights": [[1]]}, "finite"),
    ],
)
def test_what_it_cannot_show_is_refused(graph, layer, words):
    with pytest.raises(ValueError, match=words):
        cl.plots.edit_graph(graph, "", **layer)


def test_the_advice_for_directions_and_weights_works(output):
    graph = cl.Graph.from_matrix([[0, 2, 0], [3, 0, 0], [0, 0, 0]])
    plain = cl.Graph.from_edges(graph.to_frame(), graph.nodes)
    assert start(output(plain, ""))["matrix"] == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
