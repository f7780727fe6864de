"""Means over each node's neighbours, and the matrices that take them (lessons 01, 02 and 05)."""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from course_lib.graph import Graph


def mean_over_neighbours(adjacency: csr_array, x: np.ndarray) -> np.ndarray:
    """Replace each row of ``x`` by the mean of its neighbours' rows, :math:`D^{-1} A X` (lesson 01).

    Parameters
    ----------
    adjacency : scipy.sparse.csr_array of shape (n, n)
        For a directed graph pass ``graph.incoming``, so that values flow from source to target.
    x : numpy.ndarray of shape (n, d)
        One row a node.

    Returns
    -------
    numpy.ndarray of shape (n, d)
        A node without neighbours gets zeros.

    Examples
    --------
    >>> path = cl.Graph.from_edges([(0, 1), (1, 2)])
    >>> cl.mean_over_neighbours(path.adjacency, [[1.0], [9.0], [5.0]]).ravel()
    array([9., 3., 9.])
    """
    return diags_array(reciprocal(adjacency.sum(axis=1))) @ (adjacency @ x)


def normalised_adjacency(adjacency: csr_array) -> csr_array:
    """Divide each entry by the roots of both ends' degrees, :math:`D^{-1/2} A D^{-1/2}` (lesson 02).

    Parameters
    ----------
    adjacency : scipy.sparse.csr_array of shape (n, n)
        :math:`D` holds its row sums.

    Returns
    -------
    scipy.sparse.csr_array of shape (n, n)
        A node without neighbours keeps its row of zeros.

    Examples
    --------
    >>> path = cl.Graph.from_edges([(0, 1), (1, 2)])
    >>> cl.normalised_adjacency(path.adjacency).toarray()[0].round(3)
    array([0.   , 0.707, 0.   ])
    """
    result = csr_array(adjacency, dtype=float, copy=True)
    scale = reciprocal(np.sqrt(result.sum(axis=1)))
    result.data *= np.repeat(scale, np.diff(result.indptr)) * scale[result.indices]
    return result


def smoothing_matrix(graph: Graph, self_loop: float | None = None) -> csr_array:
    r"""Lesson 05's :math:`\hat A`: add self-loops to :math:`A^T`, and normalise.

    By default a self-loop weighs as much as the median edge. That is 1 if no weight was named, and
    otherwise it makes the unit of the weights cancel out.
    """
    if self_loop is None:
        self_loop = float(np.median(graph.adjacency.data)) if graph.num_edges else 1
    return normalised_adjacency(graph.incoming / self_loop + eye_array(graph.num_nodes))


def reciprocal(values: np.ndarray) -> np.ndarray:
    """``1 / values``, with 0 where a value is 0, as for a node without neighbours."""
    return np.divide(1.0, values, out=np.zeros(np.shape(values)), where=values != 0)


def divide_rows(matrix: csr_array, divisors: np.ndarray) -> csr_array:
    """Divide each row by its divisor, or zero it if that is 0."""
    shares = matrix.data * reciprocal(divisors).repeat(np.diff(matrix.indptr))
    return csr_array((shares, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def row_numbers(matrix: csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
