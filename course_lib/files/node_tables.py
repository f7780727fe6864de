"""Read nodes' features and labels, and match them by id (elective: your own graph)."""

import re
import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from course_lib.ends import ROW_LABELS, has_header, stem
from course_lib.errors import examples
from course_lib.files.cells import (
    MISSING,
    as_ids,
    as_numbers,
    as_text,
    find_column,
    is_text,
    not_numbers,
    written,
)
from course_lib.files.layout import Options
from course_lib.files.networks import read_network
from course_lib.files.opening import existing, naming_the_file
from course_lib.files.tables import load_table
from course_lib.graph import Graph

ID_HEADINGS = r"(?i)(.*[ _.])?(id|name|user|person|vertex|key)|(?-i:.*[a-z]I[dD])"


def read_features(
    path: str | Path,
    graph: Graph | None = None,
    *,
    id: str | int | None = None,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    sep: str | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a table of numbers with one row a node (elective: your own graph).

    True and false count as 1 and 0. Gaps become NaN, with a warning.

    Parameters
    ----------
    path : str or pathlib.Path
        A table, or a graph file whose nodes have attributes.
    graph : Graph, optional
        If given, the rows follow ``graph.nodes``. A node without a row is an error, and a row
        without a node is left out with a warning.
    id : str or int, optional
        The column of the ids. By default the one called ``id`` or ``node``, or else the first that
        does not only number the rows.
    columns : list of str or int, optional
        The features. By default all the other columns, apart from row numbers.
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
    pandas.DataFrame
        Floats, indexed by id.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("ages.csv").write_text("id,age\\nbo,31\\nal,25\\n")
    >>> cl.read_features("ages.csv", cl.Graph.from_edges([("al", "bo")]))
         age
    al  25.0
    bo  31.0
    """
    with naming_the_file(path):
        table, name, others = _open(path, graph, Options(header, sep, sheet), id)
        if columns is not None:
            others = [find_column(table.columns, column) for column in columns]
        features = _numbers(table[others], decimal or table.attrs.get("decimal"))
        if graph is not None:
            features, side = _match(path, features, graph, name)
            wanted = graph.nodes[graph.nodes.str.startswith(side)] if side else graph.nodes
            if (lacking := wanted.difference(features.index, sort=False)).size:
                raise ValueError(
                    f"{len(lacking):,} nodes have no row: {examples(lacking)}. Add them, take a "
                    "graph.subgraph, or read the file without the graph and fill in their rows."
                )
            features = features.reindex(graph.nodes)
    if (gaps := features.isna()).any(axis=None):
        warnings.warn(
            f"{Path(path).name}: the columns {examples(features.columns[gaps.any()])} have gaps "
            f"(NaN), for the ids {examples(features.index[gaps.any(axis=1)])}. Fill them in before "
            "you fit a model, for example with features.fillna(features.median()).",
            stacklevel=2,
        )
    return features


def read_labels(
    path: str | Path,
    graph: Graph | None = None,
    *,
    id: str | int | None = None,
    label: str | int | None = None,
    missing: Collection[str] = MISSING,
    header: bool | None = None,
    sep: str | None = None,
    sheet: str | int | None = None,
) -> pd.Series:
    """Read the classes of the labelled nodes (elective: your own graph).

    Parameters
    ----------
    path : str or pathlib.Path
        A table, or a graph file whose nodes have attributes.
    graph : Graph, optional
        If given, ids that are not its nodes are left out with a warning.
    id : str or int, optional
        The column of the ids. By default the one called ``id`` or ``node``, or else the first that
        does not only number the rows.
    label : str or int, optional
        The column of the classes. By default the one called ``label`` or ``class``, or the only
        other one. Gephi's ``Label``, which holds names, does not count.
    missing : list of str
        Words that mean unlabelled, as an empty cell does. Meeting one gives a warning.
    header : bool, optional
        Whether the first row names the columns. Needed only if the file leaves that in doubt.
    sep : str, optional
        The character between cells, if the file leaves that in doubt.
    sheet : str or int, optional
        The sheet to read, if a workbook has several.

    Returns
    -------
    pandas.Series
        Booleans, integers or text, indexed by id.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("votes.csv").write_text("Id,Label,voted\\n1,Al,TRUE\\n2,Bo,FALSE\\n3,Cy,\\n")
    >>> cl.read_labels("votes.csv").to_dict()
    {1: True, 2: False}
    """
    with naming_the_file(path):
        table, name, others = _open(path, graph, Options(header, sep, sheet), id, label)
        label = _label_column(table, others) if label is None else find_column(table.columns, label)
        words = as_text(table[label]).dropna()
        if (unknown := as_text(words, missing).isna()).any():
            warnings.warn(
                f"{Path(path).name}: {examples(words[unknown].unique())} is taken to mean unlabelled, "
                f"for {examples(words.index[unknown])}. If it is a class, pass missing=().",
                stacklevel=2,
            )
        [labels] = as_ids([words[~unknown]])
        if is_text(labels) and labels.str.lower().isin(["true", "false"]).all():
            labels = labels.str.lower() == "true"
        classes = pd.Index(labels.unique()).astype(str)
        if (alike := classes[classes.str.lower().duplicated(keep=False)]).size:
            message = f"{Path(path).name}: {examples(alike)} differ only in letter case."
            warnings.warn(f"{message} They count as different classes.", stacklevel=2)
        if graph is not None and len(labels):
            labels, _ = _match(path, labels, graph, name)
        if labels.nunique() < 2:
            found = f"only the class {examples(labels.unique())}" if len(labels) else "no labels"
            raise ValueError(
                f"The column {label!r} has {found}. Label nodes of two classes or more."
            )
    return labels


def _open(path: Any, graph: Graph | None, options: Options, id: Any, label: Any = None) -> tuple:
    """The table indexed by id, the name of the ids' column, and the columns that hold values."""
    nodes = pd.Index([] if graph is None else graph.nodes).astype(str)
    options = options._replace(ids=nodes if id in (None, 0) else ())
    network = read_network(file := existing(path))
    table = network.nodes if network else load_table(file, options, id, label)
    if (saved := table.attrs.get("range")) and not file.is_dir():  # pandas saves only its limits
        name, rows = saved["name"] or "index", range(saved["start"], saved["stop"], saved["step"])
        if name not in table and (saved["name"] or not _could_be_ids(table.iloc[:, 0], nodes)):
            table[name], table.attrs["index"] = rows, name
    if table.empty or table.shape[1] < 2:
        found = "no rows" if table.empty else "a single column (if it is cut wrongly, pass sep=)"
        raise ValueError(f"It has {'no attributes of nodes' if network else found}.")
    label = label if label is None else find_column(table.columns, label)
    name = find_column(table.columns, _id_column(table, nodes, label) if id is None else id)
    ids = pd.Index(as_ids([table[name]])[0]).rename(None)
    if ids.hasnans:
        gaps = examples(np.flatnonzero(ids.isna()) + 1)
        raise ValueError(f"The id column {name!r} is empty in rows {gaps}. Fill in or drop them.")
    if ids.has_duplicates:
        raise ValueError(
            f"The column {name!r} lists some ids twice: {examples(ids[ids.duplicated()].unique())}. "
            "Keep one row a node, or pass id= if the ids are in another column."
        )
    others = rest = [n for n in table if n != name and not _is_row_numbers(table, n)]
    if network or list(table.columns[:2]) == ["Id", "Label"]:  # Gephi's Label is a node's name
        rest = [n for n in others if table[n].notna().any() and not _are_names(table[n])]
    return table.set_axis(ids), name, rest or others or list(table.columns.drop(name))


def _id_column(table: pd.DataFrame, nodes: pd.Index, label: str | None) -> str:
    """The column called id or node, a saved index, or the first, unless that only numbers the rows."""
    if usual := [name for name in table if stem(name) in ("id", "node")]:
        return usual[0]
    first = table.attrs.get("index", next(name for name in table if name != label))
    rest = [name for name in table if name not in (first, label)]
    if not _is_row_numbers(table, first):
        unnamed = re.fullmatch(ROW_LABELS, stem(first)) or "index" in table.attrs
        for name in [] if unnamed or re.fullmatch(ID_HEADINGS, first) else rest:
            if (
                stem(name) != "name"
                and re.fullmatch(ID_HEADINGS, name)
                and _could_be_ids(table[name], nodes)
            ):
                raise ValueError(
                    f"Two columns could hold the ids. Pass id={first!r} or id={name!r}."
                )
        return first
    if len(rest) < (1 if label else 2):
        return first
    second = next((name for name in rest if not _is_row_numbers(table, name)), rest[0])
    if not _could_be_ids(table[second], nodes):
        return first
    if re.fullmatch(ID_HEADINGS, second) or not _could_be_ids(table[first], nodes):
        return second
    raise ValueError(f"{first!r} may only number the rows. Pass id={first!r} or id={second!r}.")


def _is_row_numbers(table: pd.DataFrame, name: str) -> bool:
    """Whether a column could be row numbers. Unless its heading is pandas' or R's, they count up."""
    if not re.fullmatch(f"{ROW_LABELS}|row|x|s?no|nr", stem(name)):
        return False
    [ids], labelled = as_ids([table[name]]), re.fullmatch(ROW_LABELS, stem(name))
    first = name == table.columns[0] and ids.dtype.kind == "i" and (ids.diff()[1:] == 1).all()
    return bool(first or (labelled and ids.dtype.kind == "i" and has_header(table)))


def _could_be_ids(column: pd.Series, nodes: pd.Index) -> bool:
    text = (ids := as_ids([column])[0]).dropna().astype(str)
    known = text.isin(nodes) | (f"{str(column.name).lower()}:" + text).isin(nodes)
    fit = 2 * known.sum() > min(len(ids), len(nodes))
    fractions = (
        ids.dtype.kind != "i" and not_numbers(text).empty and text.str.contains("[.,]").any()
    )
    return ids.is_unique and not ids.hasnans and (fit if nodes.size else not fractions)


def _are_names(column: pd.Series) -> bool:
    """Whether a column called label is mostly different from row to row, as no class is."""
    return str(column.name).lower() == "label" and 2 * column.nunique() > column.count()


def _label_column(table: pd.DataFrame, others: list[str]) -> str:
    name, *rivals = [name for name in others if name.lower() in ("label", "class")] or others
    column = table[name]
    fewer = any(1 < table[other].nunique() < column.nunique() for other in others)
    if rivals or (_are_names(column) and fewer) or column.nunique() == column.count() > 10:
        raise ValueError(f"Pass label= to say which of {examples(others)} is the class.")
    return name


def _numbers(table: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """The columns as floats. Those of text are stacked, so that one decimal mark serves them all."""
    text = [name for name, kind in table.dtypes.items() if kind.kind not in "biuf"]
    typed = table.drop(columns=text).astype(float)
    if not text:
        return typed
    cells = pd.concat([written(table[name]) for name in text], ignore_index=True)
    if (odd := not_numbers(cells)).size:
        column, row = divmod(odd.index[0], len(table))
        raise ValueError(
            f"The column {text[column]!r} has {odd.iloc[0]!r} in row {row + 1}, which is not a "
            "number. Pass columns= to leave it out, or encode it with read_table and get_dummies."
        )
    values = as_numbers(cells.rename("the features"), decimal).to_numpy().reshape(len(text), -1).T
    return pd.concat([pd.DataFrame(values, table.index, text), typed], axis=1)[table.columns]


def _match(path: str | Path, table: Any, graph: Graph, name: str) -> tuple[Any, str]:
    """The rows that belong to nodes, and the side that they are on, if the graph has two.

    Spelling decides, so that the id 7 is the node "7". In a column called user, it is "user:7" too.
    """
    ids, nodes = table.index.astype(str), graph.nodes.astype(str)
    kinds = [] if ids.isin(nodes).any() else nodes.str.extract("^([^:]*):")[0].dropna().unique()
    side = next((f"{kind}:" for kind in kinds if stem(kind) == stem(name)), "")
    rows = nodes.get_indexer(side + ids)
    whole = ids.str.replace(r"\.0$", "", regex=True)  # 1.0 is the node 1, unless the table has both
    rows = np.where((rows < 0) & ~whole.isin(ids), nodes.get_indexer(side + whole), rows)
    if (rows < 0).all():
        raise ValueError(
            f"No id is a node. The ids look like {examples(table.index)} and the nodes like "
            f"{examples(graph.nodes)}. Pass id= if the ids are in another column."
        )
    if (extra := table.index[rows < 0]).size:
        warnings.warn(
            f"{Path(path).name}: {len(extra):,} ids are not nodes and are left out: "
            f"{examples(extra)}. To keep nodes without edges, give read_graph a list of nodes.",
            stacklevel=3,
        )
    return table[rows >= 0].set_axis(graph.nodes[rows[rows >= 0]]), side
