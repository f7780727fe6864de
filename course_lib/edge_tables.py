"""Check a table of edges, and number its ids, for :meth:`Graph.from_edges`."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from course_lib.ends import find_ends
from course_lib.errors import examples, require_unique


def as_table(edges: Any, named: Sequence[Hashable]) -> pd.DataFrame:
    """The edges as a table with the ``named`` columns. What could be another layout is refused."""
    if hasattr(edges, "tocsr") or hasattr(edges, "is_multigraph"):
        raise TypeError("These are not edges. Use Graph.from_matrix or Graph.from_networkx.")
    tensor = hasattr(edges, "requires_grad")
    if not isinstance(edges, pd.DataFrame | np.ndarray):
        edges = np.asarray(edges) if tensor else list(edges) or np.zeros((0, 2), dtype=int)
    table = pd.DataFrame(edges)
    rows, columns = table.shape
    if columns < 2:
        raise ValueError("An edge needs a source and a target, and these edges have one column.")
    if lacking := [name for name in named if name not in table]:
        raise ValueError(f"There is no column {lacking[0]!r}, only {examples(table.columns)}.")
    if not named and table.dtypes.nunique() == 1:
        if rows == 2 and (columns > 2 or tensor) and isinstance(table.columns, pd.RangeIndex):
            raise ValueError(
                f"Two rows of {columns} could be two edges, or sources above targets as in PyG's "
                "edge_index. Pass pairs (edge_index.T.tolist()), or use Graph.from_pyg."
            )
        records = isinstance(edges, list) and isinstance(edges[0], tuple)
        if rows > 2 and not records and table.index.equals(table.columns):
            raise ValueError(
                f"A table of {rows} by {rows} could be an adjacency matrix. Use Graph.from_matrix "
                "if it is, and otherwise pass only the two columns that hold the ends."
            )
    return table


def number_the_ends(
    table: pd.DataFrame, named: Sequence[Hashable], nodes: Iterable[Hashable] | None
) -> tuple[pd.Index, np.ndarray]:
    """The ids in row order, and the row numbers of each edge's two ends, ``(2, m)``."""
    ends = table.iloc[:, find_ends(table, named)]
    if (blank := ends.isna().any(axis=1)).any():
        raise ValueError(f"Edges lack a source or a target in rows {examples(table.index[blank])}.")
    if ends.dtypes.nunique() > 1 or isinstance(ends.dtypes.iloc[0], pd.CategoricalDtype):
        ends = ends.astype(object)  # int64 beside uint64 would otherwise be rounded to floats
    ids = pd.Index(pd.concat([ends.iloc[:, 0], ends.iloc[:, 1]])).infer_objects().rename(None)
    if nodes is None:
        rows, index = ids.factorize(sort=True)
    else:
        require_unique(index := as_index(nodes), "nodes")
        rows = find_rows(index, ids)
    return index, rows.astype(np.int64).reshape(2, -1)


def as_weights(column: pd.Series) -> np.ndarray:
    """A column's values, which must be finite numbers, 0 or more."""
    weights = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        raise ValueError(
            f"{bad.sum():,} weights in {column.name!r} are negative, missing or not numbers: "
            f"{examples(column[bad])} in rows {examples(column.index[bad])}. "
            "Mend or drop those rows, or name no weight."
        )
    return weights


def as_index(ids: Iterable[Hashable]) -> pd.Index:
    """Any ids as a flat index, in which a tuple is one id."""
    sized = ids if isinstance(ids, pd.Index | pd.Series | np.ndarray | range) else list(ids)
    return pd.Index(sized, tupleize_cols=False, copy=not isinstance(ids, pd.Index))


def find_rows(nodes: pd.Index, ids: pd.Index) -> np.ndarray:
    """Where each of ``ids`` stands in ``nodes``."""
    rows = nodes.get_indexer(ids)
    if (rows < 0).any():
        unknown = ids[rows < 0].unique()
        raise ValueError(
            f"{len(unknown):,} ids are not nodes of the graph: {examples(unknown)}. "
            f"Its nodes look like {examples(nodes)}."
        )
    return rows
