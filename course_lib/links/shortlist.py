"""Shortlist each node's likely neighbours, and gather the evidence on those pairs (lesson 03)."""

import numpy as np
from scipy.sparse import csr_array, vstack

from course_lib.links.sparse_rows import entries, in_blocks, largest_in_rows, steps
from course_lib.neighbours import divide_rows, reciprocal, row_numbers

LOOKALIKES = 15
NEARBY = 100  # lookalikes are sought among so many nodes, and as many more as a node has neighbours


class Shortlist:
    """For each of ``rows``, its ``length`` best strangers by resource allocation (lesson 03).

    ``scores`` holds them, and has a row for every node. ``lookalikes`` holds, for those rows and
    their candidates, the nodes whose neighbours are most like their own, with weights that add up
    to 1. A node's ``closeness`` is the total score of the links that it already has.
    """

    def __init__(self, adjacency: csr_array, rows: np.ndarray, length: int) -> None:
        self.adjacency, self.length, self.step = adjacency, length, steps(adjacency)
        self.degree = adjacency.sum(axis=1)
        # Dividing by the root of each end's score with itself turns the score into a cosine.
        self.inverse_norm = reciprocal(np.sqrt(adjacency.power(2) @ reciprocal(self.degree)))
        self.scores, self.lookalikes, self.closeness = self._survey(rows)
        candidates = np.flatnonzero(np.bincount(self.scores.indices))
        _, lookalikes, closeness = self._survey(np.setdiff1d(candidates, rows, assume_unique=True))
        self.lookalikes += lookalikes
        self.closeness += closeness
        self.lookalike_degree = self.lookalikes @ self.degree

    def evidence(self, rows: np.ndarray) -> np.ndarray:
        """Twelve logarithms for each stored entry of ``scores[rows]``, in its order."""
        pairs = self.scores[rows]
        place, j = row_numbers(pairs), pairs.indices
        votes, theirs = self.lookalikes[rows] @ self.step, self.lookalikes[j]
        pair, lookalike = row_numbers(theirs), theirs.indices

        def over_their_lookalikes(matrix: csr_array, factor: np.ndarray | float = 1) -> np.ndarray:
            values = entries(matrix, place[pair], lookalike) * theirs.data * factor
            return np.bincount(pair, values, len(j))

        columns = [
            pairs.data,
            entries(votes, place, j),  # do my lookalikes know you?
            over_their_lookalikes(
                self.adjacency[rows], 1 / self.degree[lookalike]
            ),  # do I know yours?
            over_their_lookalikes(votes),  # do mine know yours?
        ]
        for values in self.degree, self.lookalike_degree, self.closeness, self.inverse_norm:
            columns += [values[rows[place]], values[j]]
        return np.log(np.column_stack(columns) + 1e-3, dtype=np.float32)

    def _survey(self, rows: np.ndarray) -> tuple[csr_array, csr_array, np.ndarray]:
        """The scores, lookalikes and closeness of ``rows``, with zeros for the other nodes."""
        work = self.adjacency[rows].astype(bool) @ np.diff(self.step.indptr)
        found = zip(*in_blocks(self._survey_block, rows, work, "Shortlisting"), strict=True)
        scores, lookalikes, closeness = found
        put = csr_array(
            (np.ones(len(rows)), (rows, range(len(rows)))), (len(self.degree), len(rows))
        )
        return put @ vstack(scores), put @ vstack(lookalikes), put @ np.concatenate(closeness)

    def _survey_block(self, rows: np.ndarray) -> tuple[csr_array, csr_array, np.ndarray]:
        own = self.adjacency[rows]
        near = own @ self.step  # resource allocation
        near = largest_in_rows(near, near.data, max(NEARBY, self.length + 1) + np.diff(own.indptr))
        place = row_numbers(near)
        near.data[near.indices == rows[place]] = 0
        linked = entries(own, place, near.indices) > 0
        closeness = np.bincount(place, near.data * linked, len(rows))

        alike = near.copy()
        alike.data = (near.data * self.inverse_norm[near.indices]) ** 2
        alike = largest_in_rows(alike, alike.data, LOOKALIKES)
        near.data[linked] = 0
        near.eliminate_zeros()
        strangers = largest_in_rows(near, near.data, self.length)
        return strangers, divide_rows(alike, alike.sum(axis=1)), closeness
