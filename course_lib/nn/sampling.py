"""The neighbour sampler behind GraphSAGE's mini-batches (lesson 07)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from course_lib.errors import require_at_least
from course_lib.neighbours import divide_rows
from course_lib.nn.sparse import SparseMatrix


class Block(NamedTuple):
    """What one layer needs to compute its output rows from its input rows (lesson 07).

    Parameters
    ----------
    own : numpy.ndarray of shape (outputs,)
        For each output row, the input row that holds the same node.
    neighbours : scipy.sparse.csr_array of shape (outputs, inputs)
        The sampled edges, with their weights.

    Examples
    --------
    >>> path = cl.Graph.from_edges([(0, 1), (1, 2)])
    >>> cl.Block([1], path.incoming[[1]]).mean.matrix.toarray()
    array([[0.5, 0. , 0.5]], dtype=float32)
    """

    own: np.ndarray
    neighbours: csr_array

    @property
    def mean(self) -> SparseMatrix:
        """``neighbours`` with each row divided by its sum, so that ``mean @ x`` takes the means."""
        return SparseMatrix(divide_rows(self.neighbours, self.neighbours.sum(axis=1)))


def sample_entries(
    matrix: csr_array, rows: np.ndarray, fanout: int | None, rng: np.random.Generator
) -> csr_array:
    """Take ``matrix[rows]``, keeping at most ``fanout`` stored entries in each row (lesson 07).

    Every subset of that size is equally likely. The cost depends on ``fanout`` and not on the
    degrees, so a hub is as cheap as any other node.

    Parameters
    ----------
    matrix : scipy.sparse.csr_array
        Usually ``graph.incoming``.
    rows : numpy.ndarray of int
        The rows to take, each sampled by itself.
    fanout : int or None
        ``None`` keeps all the entries.
    rng : numpy.random.Generator
        Decides the sample.

    Returns
    -------
    scipy.sparse.csr_array
        One row for each of ``rows``.

    Examples
    --------
    >>> import numpy as np
    >>> star = cl.Graph.from_edges([(0, 1), (0, 2), (0, 3)]).adjacency
    >>> cl.sample_entries(star, np.array([0, 1]), 2, np.random.default_rng(0)).sum(axis=1)
    array([2., 1.])
    """
    if fanout is None:
        return matrix[rows]
    require_at_least(1, fanout=fanout)
    start = matrix.indptr[rows]
    degree = matrix.indptr[rows + 1] - start
    kept = np.minimum(degree, fanout)
    indptr = np.zeros(len(rows) + 1, matrix.indptr.dtype)
    np.cumsum(kept, out=indptr[1:])
    entries = np.arange(indptr[-1]) + np.repeat(start - indptr[:-1], kept)
    if (crowded := np.flatnonzero(degree > fanout)).size:
        slots = indptr[crowded] + np.arange(fanout)[:, None]
        entries[slots] = start[crowded] + _choose(degree[crowded], fanout, rng)
    shape = (len(rows), matrix.shape[1])
    return csr_array((matrix.data.take(entries), matrix.indices.take(entries), indptr), shape)


def _choose(sizes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """A column of ``count`` different numbers below each of ``sizes``, by Floyd's algorithm.

    To choose 3 of 700, draw from the first 698, then from 699, then from 700. If a draw repeats an
    earlier pick, take the top of its range, which must be free. There are no retries, so NumPy can
    take each step for all the columns at once.
    """
    top = sizes - count + np.arange(count, dtype=sizes.dtype)[:, None]
    picks = (rng.random(top.shape) * (top + 1)).astype(sizes.dtype)
    for step in range(1, count):
        np.copyto(picks[step], top[step], where=(picks[:step] == picks[step]).any(axis=0))
    return picks


def sample_blocks(
    incoming: csr_array,
    batch: np.ndarray,
    fanouts: Sequence[int | None],
    rng: np.random.Generator,
) -> list[Block]:
    """Sample the computation trees of the rows in ``batch``, one block a layer (lesson 07).

    Parameters
    ----------
    incoming : scipy.sparse.csr_array
        ``graph.incoming``.
    batch : numpy.ndarray of int
        The row numbers of the trees' roots.
    fanouts : list of int or None
        The most neighbours that a node keeps: first for the roots, then for their neighbours.
    rng : numpy.random.Generator
        Decides the sample.

    Returns
    -------
    list of Block
        In the order in which layers use them: the first reads the whole feature matrix, and the
        last writes one row for each of ``batch``.

    Examples
    --------
    >>> import numpy as np
    >>> path = cl.Graph.from_edges([(0, 1), (1, 2), (2, 3)])
    >>> blocks = cl.sample_blocks(path.incoming, [0], [5, 5], np.random.default_rng(0))
    >>> [block.neighbours.shape for block in blocks]
    [(2, 4), (1, 2)]
    """
    if len(fanouts) == 0:
        raise ValueError("fanouts needs one number for each layer, such as (25, 10).")
    blocks, rows = [], np.asarray(batch)
    for fanout in fanouts[:-1]:
        rows, block = compact(Block(rows, sample_entries(incoming, rows, fanout, rng)))
        blocks.append(block)
    blocks.append(Block(rows, sample_entries(incoming, rows, fanouts[-1], rng)))
    return blocks[::-1]


def compact(block: Block) -> tuple[np.ndarray, Block]:
    """The input rows that a block reads, each once, and the block renumbered to read only those."""
    edges, outputs = block.neighbours, len(block.own)
    place, inputs = pd.factorize(np.concatenate([block.own, edges.indices]))
    renumbered = csr_array((edges.data, place[outputs:], edges.indptr), (outputs, len(inputs)))
    return inputs, Block(place[:outputs], renumbered)
