"""Tell an adjacency matrix from a list of edges, and read it (elective: your own graph)."""

import re

import numpy as np
import pandas as pd

from course_lib.ends import ENDS, MEASURES, ROW_LABELS, has_header, stem
from course_lib.files.cells import as_ids, as_numbers, not_numbers, written
from course_lib.files.networks import Network, from_matrix


def read_matrix(table: pd.DataFrame, sure: bool | None, decimal: str | None) -> Network | None:
    """The table's graph, or None if it is no matrix. Its rows, its columns or both may have names."""
    if len(table) == table.shape[1] + 1 > 5 and not has_header(table) and table.iloc[0].is_unique:
        table = table.iloc[1:].set_axis(written(table.iloc[0]), axis=1)  # numbers as names
    n, ids, named = len(table), None, False
    label = table.attrs.get("index", table.columns[0])
    unnamed = re.fullmatch(ROW_LABELS, stem(label))
    if table.shape[1] == n + 1 and n > 1:
        rows, heads = as_ids([table[label], table.columns.drop(label).to_series()])
        named = rows.is_unique and set(rows) == set(heads)
        if named or sure or (unnamed and rows.is_unique):
            ids, table = as_ids([table[label]])[0], table.drop(columns=label)
            table = table.iloc[:, pd.Index(heads).get_indexer(rows)] if named else table
    elif unnamed and has_header(table) and not sure:  # row numbers are no column of a matrix
        return None
    if table.shape != (n, n):
        if sure:
            raise ValueError(f"A matrix of {n:,} rows needs as many columns, and perhaps names.")
        return None
    cells = pd.concat([column for _, column in table.items()]).rename("the matrix")
    words = {stem(name) for name in table.columns}
    edge_headings = any({*pair} <= words for pair in ENDS)
    edge_headings |= any(re.fullmatch(MEASURES, word) for word in words)
    if not sure and (not_numbers(cells).size or ((n < 3 or edge_headings) and not named)):
        return None
    values = as_numbers(cells, decimal).fillna(0).to_numpy().reshape(n, n).T
    symmetric = np.allclose(values, values.T, rtol=1e-6, atol=0)
    like_matrix = symmetric or not values.diagonal().any() or np.isin(values, (0, 1)).all()
    like_edges = n < 5 and values[:, 2:].all() and not (values[:, :2] % 1).any()
    default_headings = table.columns.str.fullmatch(r"(column|[VX])\d+").all()
    numbered = ids is None or ids.dtype.kind == "i"
    if named:  # pandas calls the rows and the columns of any table 0, 1, 2
        clear = not (like_edges and numbered)
    else:
        clear = bool(like_matrix and n >= 5 and (default_headings or numbered))
    if not (sure or clear):
        if like_edges and not (like_matrix or named):
            return None
        raise ValueError(
            f"A table of {n} by {n} numbers could be an adjacency matrix or a list of edges. "
            "Pass matrix=True or matrix=False."
        )
    ids = table.columns if numbered and not named and not default_headings else ids
    return from_matrix(values, range(n) if ids is None else ids, not symmetric)
