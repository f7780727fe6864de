"""Read a graph from a file (elective: your own graph)."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from course_lib.edge_tables import as_index
from course_lib.ends import ENDS, find_ends, stem
from course_lib.errors import examples
from course_lib.files.cells import as_ids, as_numbers, as_text, find_column, written
from course_lib.files.layout import Options
from course_lib.files.matrices import read_matrix
from course_lib.files.networks import read_attribute_list, read_network
from course_lib.files.opening import existing, format_of, naming_the_file, open_text
from course_lib.files.tables import PARQUET, SHEETS, UNSUPPORTED, load_table
from course_lib.graph import Graph, require_edges

# Headings which say that both ends are the same kind of thing.
ONE_KIND = r"friend|follow|neighbo|cit(e|ing)|parent|contact|partner|other|from|source|src|sender"
ONE_KIND += r"|node|manager|mentor|supervisor"
SIGNED = r"column2|.*(weight|rating|score|sign|trust|vote|sentiment|polarity)s?|value"
NEGATIVE = r"[-−][0.,]*[1-9]"
DIRECTED = r"(?m)^(%\s*asym|#\s*directed)\b"


def read_graph(
    path: str | Path,
    source: str | int | None = None,
    target: str | int | None = None,
    *,
    directed: bool | None = None,
    weight: str | int | None = None,
    edge_features: Sequence[str | int] = (),
    count_repeats: bool = False,
    nodes: Iterable[Hashable] | None = None,
    bipartite: bool | None = None,
    matrix: bool | None = None,
    negative: str | None = None,
    missing: Collection[str] | None = None,
    header: bool | None = None,
    sep: str | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
) -> Graph:
    """Read an edge list, an adjacency matrix or a graph file (elective: your own graph).

    A file that can be read in two ways is refused, and the error names the option that settles it.
    Self-loops are dropped and repeated edges collapse, as in :meth:`Graph.from_edges`.

    Parameters
    ----------
    path : str or pathlib.Path
        A table (delimited text, xlsx or Parquet), or GraphML, GEXF, GML, Pajek, node-link JSON,
        ``.adjlist`` or Matrix Market. It may be compressed.
    source : str or int, optional
        The column of each edge's first end, by name or by position from 0. By default the ends are
        the columns with names such as ``source`` and ``target``, or the only likely pair.
    target : str or int, optional
        The column of the other end.
    directed : bool, optional
        By default what the file declares, or else undirected.
    weight : str or int, optional
        The column or attribute of the weights. A matrix's entries are called ``"weight"``.
    edge_features : list of str or int
        Numeric columns to keep as the graph's ``edge_features``.
    count_repeats : bool
        Add up the weights of repeated edges.
    nodes : iterable, optional
        The ids in row order, which may include nodes without edges.
    bipartite : bool, optional
        Whether the two columns are different kinds of thing. If so, each id gets its column's name
        in lower case, as in ``user:1`` and ``item:1``.
    matrix : bool, optional
        Whether a square table is an adjacency matrix or a list of edges.
    negative : {"drop", "keep"}, optional
        What to do with edges whose rating, sign or weight is negative.
    missing : list of str, optional
        Leave out the rows in which an end is empty or one of these words. ``()`` makes every word
        an id.
    header : bool, optional
        Whether the first row names the columns. Needed only if the file leaves that in doubt.
    sep : str, optional
        The character between cells, if the file leaves that in doubt.
    sheet : str or int, optional
        The sheet to read, if a workbook has several.
    decimal : {".", ","}, optional
        The decimal mark, if numbers such as ``1,234`` leave it in doubt.

    Returns
    -------
    Graph
        Its ids are integers if all are plain whole numbers, and strings otherwise.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("bought.csv").write_text("user,item\\n1,1\\n1,2\\n2,1\\n")
    >>> cl.read_graph("bought.csv", bipartite=True).degree.to_dict()
    {'item:1': 2, 'item:2': 1, 'user:1': 2, 'user:2': 1}
    """
    file = existing(path)
    with naming_the_file(path):
        network, notes = read_network(file), ""
        if network is None:
            table, notes = _open(file, Options(header, sep, sheet), source, target)
            decimal = decimal or table.attrs.get("decimal")
            if matrix or (matrix is None and source is None):
                network = read_matrix(table, matrix, decimal)
        if network and bipartite:
            raise ValueError("bipartite=True is for lists of edges. Here each node has its own id.")
        if network:
            table, source, target, missing = network.edges, "source", "target", missing or ()
        elif format_of(file) == ".sif" and source is None:
            source, target = 0, 2
        features = [find_column(table.columns, name) for name in edge_features]
        weight = None if weight is None else find_column(table.columns, weight)
        numbers = features + ([] if weight is None else [weight])
        ends = _ends(table, source, target, numbers, notes)
        table.index += 1  # errors count rows as people do
        table = _replay_removals(table, notes) if re.match(r"%\s*\w+\s+dynamic", notes) else table
        table = _check_negatives(table, ends + features, weight, negative)
        listed = [network.nodes["id"]] if network else []
        edges, index = _ends_as_ids(table[ends], listed, missing, bipartite, notes)
        index = index if nodes is None else as_index(nodes)
        if index is not None and index.dtype.kind not in "iu":
            edges = edges.astype(str)
        for name in numbers:
            edges[name] = as_numbers(table[name], decimal).loc[edges.index]
        declared = bool(network.directed if network else re.search(DIRECTED, notes))
        edges, directed = _apply_direction(edges, table, declared, directed)
        del table, network  # the text of a large file outweighs its graph
        pa.default_memory_pool().release_unused()
        graph = Graph.from_edges(edges, index, bool(directed), weight, features, count_repeats)
        require_edges(graph)
    return graph


def _open(file: Path, options: Options, *named: Any) -> tuple[pd.DataFrame, str]:
    """The table, and the comments above it, where SNAP and KONECT describe the graph."""
    lines = []
    if format_of(file) not in (*PARQUET, *SHEETS, *UNSUPPORTED.split()):
        with open_text(file) as stream:
            lines = [line.strip() for line in islice(stream, 50) if line.strip()]
    notes = "\n".join(takewhile(lambda line: line[0] in "#%", lines)).lower()
    first = next((line for line in lines if line[0] not in "#%"), "")
    if attributes := re.search(r"([ \t,;|])\{('.*)?\}$", first):
        return read_attribute_list(file, attributes[1]), notes
    table = load_table(file, options, *named)
    if options.header is None and not notes and _counts_the_rest(first, table):
        raise ValueError(
            f"The first row, {first!r}, could count the nodes and edges below it. Pass header=True "
            "if it does, or header=False if it is an edge."
        )
    return table, notes


def _counts_the_rest(line: str, table: pd.DataFrame) -> bool:
    """Whether the table's first line could be "nodes edges", or "rows columns entries"."""
    counts = re.fullmatch(r"(\d+)(?: +\d+)? +(\d+)", line)
    if not counts or int(counts[2]) != len(table) - 1:
        return False
    return table.iloc[1:, :2].stack().nunique() <= int(counts[1])


def _ends(table: pd.DataFrame, source: Any, target: Any, taken: list, notes: str) -> list[str]:
    if table.shape[1] < 2:
        raise ValueError("There is a single column. If it holds both ends of an edge, pass sep=.")
    if source is None and target is None:
        konect = notes.startswith("%") and "column1" in table
        source, target = (0, 1) if konect else find_ends(table, taken)
    if source is None or target is None:
        raise ValueError(f"Name both source and target, from {examples(table.columns)}.")
    ends = [find_column(table.columns, source), find_column(table.columns, target)]
    if ends[0] == ends[1] or {"source", "target"} & set(taken):
        raise ValueError("Name two different ends, and no weight or feature 'source' or 'target'.")
    return ends


def _replay_removals(table: pd.DataFrame, notes: str) -> pd.DataFrame:
    """KONECT's dynamic graphs list additions (1) and removals (-1). The last word on an edge holds."""
    if table.shape[1] > 3:
        table = table.sort_values(table.columns[3], key=as_numbers, kind="stable")
    pairs = table.iloc[:, :2].to_numpy()
    pairs = np.sort(pairs, axis=1) if re.match(r"%\s*sym", notes) else pairs
    last = table[~pd.DataFrame(pairs).duplicated(keep="last").to_numpy()]
    return last[as_numbers(last[find_column(last.columns, 2)]) > 0]


def _check_negatives(
    table: pd.DataFrame, taken: list, weight: Any, negative: str | None
) -> pd.DataFrame:
    """A negative rating is distrust, which must not pass for a friendship unnoticed."""
    if negative not in (None, "drop", "keep"):
        raise ValueError(f"negative must be 'drop' or 'keep', not {negative!r}.")
    signed = [name for name in table if re.fullmatch(SIGNED, stem(name)) and name not in taken]
    for name in [] if negative == "keep" else signed if weight is None else [weight]:
        cells = table[name]
        below = (
            cells < 0 if cells.dtype.kind in "if" else as_text(cells).str.match(NEGATIVE, na=False)
        )
        if below.any() and not negative:
            raise ValueError(
                f"{name!r} is negative in rows {examples(table.index[below])}, which may mean "
                "distrust or a removed edge. Pass negative='drop' to leave those edges out, or "
                "negative='keep', with no weight, to count them like the others."
            )
        table = table[~below]
    return table


def _ends_as_ids(
    ends: pd.DataFrame, listed: list, missing: Any, bipartite: Any, notes: str
) -> tuple:
    """The edges as a table of ids, and the ids of the ``listed`` nodes if the file has such a list."""
    columns, sides = [ends[name] for name in ends], [f"{name.lower()}:" for name in ends]
    if bipartite is not False and re.match(r"%\s*bip\b", notes):
        bipartite, sides = True, ["left_", "right_"]
    elif "column" in stem(sides[0]):
        sides = ["source:", "target:"]
    if bipartite:
        columns = [sides[n] + written(as_ids([columns[n]], missing)[0]) for n in (0, 1)]
    source, target, *index = as_ids([*columns, *listed], missing)
    numbered = source.dtype.kind == "i"
    if bipartite is None and numbered and not _one_kind(*ends) and source.isin(target).any():
        raise ValueError(
            f"{examples(ends.columns)} share numbers, such as {source[source.isin(target)].iloc[0]}. "
            "Pass bipartite=True if they are different kinds of thing, or bipartite=False if not."
        )
    edges = pd.DataFrame({"source": source, "target": target}, copy=False)
    gaps = source.isna() | target.isna()
    if gaps.any() and not missing:
        raise ValueError(
            f"Edges lack a source or a target in rows {examples(edges.index[gaps])}. "
            "Pass missing=[''] to leave those rows out."
        )
    edges = edges[~gaps].astype("int64" if numbered else str)
    return edges, pd.Index(index[0]).rename(None) if index else None


def _one_kind(*headings: Hashable) -> bool:
    """Whether the two headings say that both ends are the same kind of thing."""
    left, right = map(stem, headings)
    twins = right[:-1] in (left, left[:-1]) and (left, right) != ("u", "i")  # user1 and user2
    return twins or {left, right} in map(set, ENDS) or bool(re.search(ONE_KIND, f"{left} {right}"))


def _apply_direction(
    edges: pd.DataFrame, table: pd.DataFrame, declared: bool, directed: Any
) -> tuple:
    """The edges, and whether they are directed. In a mixed file, undirected ones go both ways."""
    stems = {stem(name): name for name in table}
    if name := stems.get("edgetype", stems.get("type")):
        kinds = as_text(table[name]).str.lower().loc[edges.index]
        back = edges[kinds == "undirected"].rename(columns={"source": "target", "target": "source"})
        declared = bool((kinds == "directed").any() or (declared and back.empty))
        edges = pd.concat([edges, back]) if declared and directed is not False else edges
    return edges, declared if directed is None else directed
