"""The formats made for graphs, each as a table of edges and one of nodes (elective: your own graph)."""

import ast
import io
import json
import re
import shlex
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pyarrow as pa
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from course_lib.errors import require_memory
from course_lib.files.cells import written
from course_lib.files.layout import COMMENT
from course_lib.files.opening import format_of, open_bytes, open_text

MAX_MATRIX_NODES = 100_000_000
PARSE_ERRORS = nx.NetworkXError, SyntaxError, LookupError, TypeError, AttributeError, ValueError


class Network(NamedTuple):
    """A graph as a file gives it."""

    edges: pd.DataFrame
    """``source``, ``target`` and the attributes. ``edge type`` may say "directed" or "undirected"."""
    nodes: pd.DataFrame
    """``id`` and the attributes, in the file's order."""
    directed: bool


def read_network(file: Path) -> Network | None:
    """The graph in a file, or None if its suffix is not that of a graph format."""
    if (suffix := format_of(file)) == ".mtx":
        return _matrix_market(file)
    if suffix not in PARSERS:
        return None
    with open_text(file) as stream:
        text = stream.read()
    if suffix == ".net" and not re.search(r"(?im)^\*vertices", text):
        return None
    try:
        g, directed = PARSERS[suffix](text)
    except PARSE_ERRORS as error:
        kind = suffix.replace(".json", "node-link JSON")
        raise ValueError(f"It is not {kind} in a known form, or is cut off: {error}") from None
    edges = [data | {"source": str(u), "target": str(v)} for u, v, data in g.edges(data=True)]
    nodes = [data | {"id": str(n)} for n, data in g.nodes(data=True)]
    edge_table = _frame(edges, ["source", "target"], g.graph.get("edge_default", {}))
    return Network(edge_table, _frame(nodes, ["id"], g.graph.get("node_default", {})), directed)


def from_matrix(matrix: Any, ids: Any, directed: bool) -> Network:
    """A matrix's entries as edges, with the attribute ``weight``."""
    entries, ids = coo_array(matrix), pd.Index(ids)
    edges = {"source": ids[entries.row], "target": ids[entries.col], "weight": entries.data}
    kept = (entries.data != 0) & (directed | (entries.row >= entries.col))
    return Network(pd.DataFrame(edges)[kept], pd.DataFrame({"id": ids}), directed)


def read_attribute_list(file: Path, sep: str) -> pd.DataFrame:
    """The lines ``0 1 {'weight': 4}`` that networkx's ``write_edgelist`` writes, as a table."""
    with open_text(file) as stream:
        lines = pd.Series(stream.read().split("\n"), dtype=pd.ArrowDtype(pa.large_string()))
    lines = lines.str.strip()
    ends = f"^(?P<source>[^{sep}]+)[{sep}](?P<target>[^{sep}]+)[{sep}]"
    table = lines.str.extract(ends + r"(?P<data>\{.*\})$").apply(written)
    unread = table["data"].isna()
    if (odd := lines[unread & (lines != "") & ~lines.str.startswith("#")]).size:
        raise ValueError(f"{odd.iloc[0]!r} is not two ids and attributes. Save it with tabs.")
    codes, distinct = table["data"][~unread].factorize()
    try:
        data = [ast.literal_eval(re.sub(r"np\.\w+\((.*?)\)", r"\1", each)) for each in distinct]
    except (SyntaxError, ValueError):
        raise ValueError("The attributes are not plain values. Write it with data=False.") from None
    attributes = pd.DataFrame(data).drop(columns=["source", "target"], errors="ignore").iloc[codes]
    return table[~unread].iloc[:, :2].reset_index(drop=True).join(attributes.reset_index(drop=True))


def _frame(rows: list[dict], first: list[str], defaults: dict) -> pd.DataFrame:
    table = pd.DataFrame([defaults | row for row in rows]).dropna(axis=1, how="all")
    return table.reindex(columns=first + [name for name in table if name not in first])


def _xml(text: str) -> tuple[nx.Graph, bool]:
    """GEXF or GraphML. networkx knows few namespaces and no mixed graphs, so it is shown neither."""
    root = ElementTree.fromstring(text)
    gexf = root.tag.endswith("gexf")
    space = "http://www.gexf.net/1.2draft" if gexf else "http://graphml.graphdrawing.org/xmlns"
    for element in root.iter():
        if gexf or "}" not in element.tag:
            element.tag = f"{{{space}}}{element.tag.rpartition('}')[2]}"
    graph, setting = root.findall("{*}graph")[0], "defaultedgetype" if gexf else "edgedefault"
    default, kinds = graph.get(setting, "undirected"), {}
    graph.set(setting, "directed")
    for number, edge in enumerate(root.iterfind(".//{*}edge")):
        kind = edge.attrib.pop("type" if gexf else "directed", default)
        kinds[f"e{number}"] = "directed" if kind in ("directed", "true", "1") else "undirected"
        edge.set("id", f"e{number}")
    stream = io.BytesIO(ElementTree.tostring(root))
    g = nx.read_gexf(stream) if gexf else nx.read_graphml(stream, force_multigraph=True)
    for *_, key, data in g.edges(keys=True, data=True) if not gexf else g.edges(data=True):
        data["edge type"] = kinds[data.pop("id") if gexf else key]
    if gexf:
        g.graph["edge_default"].setdefault("weight", 1.0)
    return g, default == "directed"


def _gml(text: str) -> tuple[nx.Graph, bool]:
    """Ids are the labels if every node has its own. Any edge may be repeated."""
    g = nx.parse_gml(
        re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", text, count=1), label=None
    )
    return _named(g), g.is_directed()


def _named(g: nx.Graph) -> nx.Graph:
    names = {node: str(name) for node, name in g.nodes(data="label") if name is not None}
    if len(set(names.values())) < len(g):
        return g
    for _, data in g.nodes(data=True):
        del data["label"]
    return nx.relabel_nodes(g, names)


def _pajek(text: str) -> tuple[nx.Graph, bool]:
    """One section at a time, because networkx gives the whole file the first one's direction."""
    g = nx.MultiDiGraph()
    for section in re.split(r"(?m)^\s*\*", re.sub(r"(?m)^%.*", "", text))[1:]:
        title, *lines = [line for line in section.splitlines() if line.strip()]
        kind, *sizes = title.lower().split()
        data = {"edge type": "directed" if kind.startswith("arcs") else "undirected"}
        if kind == "vertices":
            require_memory(500 * int(sizes[0]), "The vertices", "Save the edges as a table.")
            g.add_nodes_from(map(str, range(1, int(sizes[0]) + 1)))
            for row in (row for row in map(shlex.split, lines) if row[1:]):
                named = dict(zip(row[5::2], row[6::2], strict=False))  # after x, y and the shape
                g.add_nodes_from([(row[0], named | {"label": row[1]})])
        elif kind in ("arcs", "edges"):
            g.add_edges_from(
                nx.parse_pajek(["*vertices 0", "*arcs", *lines]).edges(data=True), **data
            )
        elif kind in ("arcslist", "edgeslist"):
            g.add_edges_from(nx.parse_adjlist(lines, create_using=nx.MultiDiGraph).edges(), **data)
        elif kind != "network":
            raise LookupError(f"the section *{title}")
    g.graph["edge_default"] = {"weight": 1.0}
    return _named(g), False


def _node_link(text: str) -> tuple[nx.Graph, bool]:
    data = json.loads(text)
    g = nx.node_link_graph(
        data | {"multigraph": True}, edges="links" if "links" in data else "edges"
    )
    if len(g) > len(data["nodes"]):
        raise LookupError("its links name ids that its nodes lack")
    return g, g.is_directed()


def _adjacency_list(text: str) -> tuple[nx.Graph, bool]:
    text = re.sub(r"\A#.*\n# GMT.*", "", text)  # networkx's first comment has no space
    lines = [line for line in text.splitlines() if line.strip() and not re.match(COMMENT, line)]
    if any(line.endswith("}") for line in lines):
        raise LookupError("it has attributes")
    if not any(re.search(r"[^,;]\s", line.strip()) for line in lines):
        lines = [re.sub("[,;]", " ", line) for line in lines]
    return nx.parse_adjlist(lines, comments="\0", create_using=nx.MultiDiGraph), False


def _matrix_market(file: Path) -> Network:
    """Nodes count from 1, as in the file."""
    open_text(file).close()
    with open_bytes(file) as stream:
        content = stream.read()
    rows, columns, entries, *_, symmetry = mminfo(io.BytesIO(content))
    if rows != columns or rows > MAX_MATRIX_NODES:
        raise ValueError(
            f"The matrix is {rows:,} by {columns:,}. An adjacency matrix must be square, with at "
            f"most {MAX_MATRIX_NODES:,} rows. Save the edges as a table of ids instead."
        )
    require_memory(30 * rows + 250 * entries, "The matrix", "Save a part of it.")
    matrix = mmread(io.BytesIO(content), spmatrix=False)
    return from_matrix(matrix, pd.RangeIndex(1, rows + 1), symmetry == "general")


PARSERS = {".graphml": _xml, ".gexf": _xml, ".gml": _gml, ".json": _node_link}
PARSERS |= {".net": _pajek, ".pajek": _pajek, ".paj": _pajek, ".adjlist": _adjacency_list}
