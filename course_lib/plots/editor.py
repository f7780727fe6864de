"""A small graph that the reader edits in the browser, with no kernel behind it."""

import json
from base64 import b64encode
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np
from IPython.display import display

from course_lib.graph import Graph, require_graph
from course_lib.plots.drawing import draw_graph, draw_matrix
from course_lib.plots.figures import _png, figure

MAX_NODES = 8  # with more, a finger cannot pick one cell of the matrix on a phone
MAX_COLUMNS = 3


def edit_graph(
    graph: Graph, alt: str, positions: Any = None, features: Any = None, weights: Any = None
) -> None:
    """Display a small graph beside its matrix, for the reader to edit (lesson 01).

    The figure answers to mouse, touch and keyboard, and needs no kernel. Edits stay in the figure,
    and leave ``graph`` as it is. Where scripts may not run, as in a notebook that is not trusted,
    it is a still picture.

    Parameters
    ----------
    graph : Graph
        Undirected and without weights, with one to eight nodes.
    alt : str
        What the figure shows, for a reader who cannot see it.
    positions : pandas.DataFrame or dict, optional
        A :func:`layout`, or a dict from id to ``(x, y)``. By default a ring, where no edge can
        hide behind a node.
    features : array of shape (n, inputs), optional
        One row a node, in row order, with up to three columns.
    weights : array of shape (inputs, outputs), optional
        With ``features``, the figure steps through one layer: each node takes the mean of its own
        and its neighbours' vectors, multiplies it by ``weights`` and applies ReLU. Up to three
        columns.

    Examples
    --------
    >>> path = cl.Graph.from_edges([("al", "bo"), ("bo", "cy")])
    >>> cl.plots.edit_graph(path, "A path of three nodes.")  # doctest: +ELLIPSIS
    {...'A path of three nodes.'}
    """
    require_graph(graph)
    if not 1 <= graph.num_nodes <= MAX_NODES:
        raise ValueError(
            f"The figure holds 1 to {MAX_NODES} nodes, and this graph has {graph.num_nodes:,}. "
            "Take a graph.subgraph(ids), or use plots.draw_graph."
        )
    if graph.directed or (graph.adjacency.data != 1).any():
        raise ValueError(
            "The figure cannot show directions or weights. Drop them with "
            "cl.Graph.from_edges(graph.to_frame(), graph.nodes), or use plots.draw_graph."
        )
    points = _points(graph, positions)
    start: dict[str, Any] = {
        "alt": alt,
        "names": [str(node) for node in graph.nodes],
        "matrix": graph.to_dense().astype(int).tolist(),
        "places": _percentages(points).tolist(),
    }
    if features is not None or weights is not None:
        start["features"] = _rows("features", features, graph.num_nodes, "node")
        start["weights"] = _rows("weights", weights, len(start["features"][0]), "feature")
    script, style = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("editor.js", "editor.css")
    )
    picture = _still(graph, points, start.get("features", []))
    # The style travels inside the script, so that a viewer which strips scripts leaves no code.
    page = (
        f'<div data-graph-editor="{escape(json.dumps(start))}">'
        f'<img src="data:image/png;base64,{picture}" alt="{escape(alt)}"></div>\n'
        f"<script>{{\nconst STYLE = {json.dumps(style)};\n{script}}}</script>"
    )
    display({"text/html": page, "text/plain": alt}, raw=True)


def _rows(name: str, values: Any, count: int, each: str) -> list[list[float]]:
    matrix = np.asarray(values, float)
    shaped = matrix.ndim == 2 and len(matrix) == count and 1 <= matrix.shape[1] <= MAX_COLUMNS
    if not (shaped and np.isfinite(matrix).all()):
        raise ValueError(
            f"To step through a layer, {name} needs a row for each {each} ({count}), and 1 to "
            f"{MAX_COLUMNS} columns of finite numbers."
        )
    return matrix.tolist()


def _points(graph: Graph, positions: Any) -> np.ndarray:
    if positions is None:
        angles = np.linspace(0, 2 * np.pi, graph.num_nodes, endpoint=False)
        return np.column_stack([np.sin(angles), np.cos(angles)]).round(6)
    lookup = positions if isinstance(positions, dict) else positions.loc
    return np.array([lookup[node] for node in graph.nodes], float)


def _percentages(points: np.ndarray) -> np.ndarray:
    """Stretch the points over the drawing, as percentages from its left and its top."""
    span = np.ptp(points, axis=0)
    centred = (points - points.min(axis=0) - span / 2) / np.where(span > 0, span, 1)
    return (50 + centred * [72, -62]).round(1)


def _still(graph: Graph, points: np.ndarray, features: list[list[float]]) -> str:
    """The picture for viewers that run no scripts, as a PNG in base 64."""
    fig, (left, right) = figure(2, size=(5.6, 2.5), width_ratios=[3, 2])
    draw_graph(left, graph, positions=dict(zip(graph.nodes, points, strict=True)))
    for point, vector in zip(points, features, strict=False):
        text = ", ".join(f"{round(value, 2):g}" for value in vector)
        left.annotate(f"({text})", point, (0, 15), textcoords="offset points", ha="center")
    draw_matrix(right, graph.to_dense(), graph.nodes, numbers=True, vmax=1)
    fig.supxlabel("A still picture. Run the cell to edit the graph.", size=9)
    return b64encode(_png(fig, None)).decode()
