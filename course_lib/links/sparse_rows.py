"""Work through a large sparse product a few rows at a time, and keep the best of each row."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from course_lib.neighbours import divide_rows
from course_lib.progress_bars import progress_bar

BLOCK_WORK = 1_000_000  # about this many entries make one block, which bounds its memory
MAX_INTRODUCTIONS = 500


def in_blocks(task: Callable[[np.ndarray], Any], rows: np.ndarray, work: Any, label: str) -> list:
    """The results of ``task`` on parts of ``rows``, whose costs are ``work``, on several threads."""
    block = np.cumsum(np.broadcast_to(work, rows.shape)) // BLOCK_WORK
    parts = np.split(rows, np.flatnonzero(np.diff(block)) + 1)
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        return list(progress_bar(pool.map(task, parts), label, len(parts)))


def steps(adjacency: csr_array) -> csr_array:
    """The chances of a random step, :math:`D^{-1} A`, with the steps out of each hub cut down.

    A hub of degree d lies on d² paths. It introduces only its 500 best-connected neighbours, so
    that time and memory grow with the edges. The better connected also win ties.
    """
    degree = adjacency.sum(axis=1)
    kept = largest_in_rows(adjacency, degree[adjacency.indices], MAX_INTRODUCTIONS)
    kept.data *= 1 + 1e-9 * degree[kept.indices] / degree.max()
    return divide_rows(kept, degree)


def largest_in_rows(matrix: csr_array, key: np.ndarray, count: Any) -> csr_array:
    """Keep the ``count`` entries of each row that have the largest ``key``, one for each entry."""
    lengths = np.diff(matrix.indptr)
    counts = np.minimum(lengths, count)
    keep = np.repeat(lengths == counts, lengths)
    crowded = np.c_[matrix.indptr[:-1], matrix.indptr[1:], counts][lengths > counts]
    for start, end, wanted in crowded.tolist():
        keep[start:end][key[start:end].argpartition(-wanted)[-wanted:]] = True
    kept, indptr = np.flatnonzero(keep), np.r_[0, counts.cumsum()].astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], indptr), matrix.shape)


def entries(matrix: csr_array, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """``matrix[i, j]``, for any number of pairs. Sorting the rows lets SciPy search them quickly."""
    matrix.sum_duplicates()
    return matrix[i, j] if len(i) else np.zeros(0)


def best_pairs(i: np.ndarray, score: np.ndarray, k: int) -> np.ndarray:
    """The positions of each node's ``k`` best pairs, best first. ``i`` must be sorted."""
    places = ranks(i)
    table = np.full((i.max(initial=0) + 1, places.max(initial=0) + 1), np.inf)
    table[i, places] = -score
    best = table.argsort(axis=1, kind="stable")[i, places] + np.arange(len(i)) - places
    return best[places < k]


def ranks(i: np.ndarray) -> np.ndarray:
    """Count 0, 1, 2, ... along each run of equal values in a sorted array."""
    counts = np.bincount(i)
    return np.arange(len(i)) - (counts.cumsum() - counts)[i]
