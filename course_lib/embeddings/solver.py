"""Leading vectors of a large sparse matrix, by repeated multiplication (lesson 02)."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from scipy.linalg import get_blas_funcs
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import LinearOperator, aslinearoperator, eigsh
from threadpoolctl import ThreadpoolController

from course_lib.progress_bars import progress_bar

DENSE_NODES = 300  # up to this size a full decomposition is quicker, and exact
GROWTH = 6.0  # a round favours the top vector by up to e**GROWTH; float32 can bear little more
BAND = 100_000  # about this many entries of the matrix make one task for a thread
_LIBRARIES = ThreadpoolController()
Product = Callable[[np.ndarray, np.ndarray, bool], np.ndarray]


def largest_singular_vectors(
    matrix: csr_array, k: int, symmetric: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The ``k`` largest singular values of a square matrix, and their left vectors (lesson 02).

    They are the eigenvectors of :math:`A A^T`, or of :math:`A` itself if it is symmetric, and
    SciPy's ``eigsh`` finds them. Three digits are plenty for an embedding, so it works in float32
    and stops early. Only values that span too wide a range for that are redone in float64.
    """
    if matrix.shape[0] <= max(DENSE_NODES, 3 * k):
        vectors, values, _ = np.linalg.svd(matrix.toarray(), hermitian=symmetric)
        return values[:k], vectors[:, :k].astype(np.float32)
    for precision, tolerance in [(np.float32, 3e-3), (np.float64, 1e-8)]:
        a = aslinearoperator(matrix.astype(precision))
        values, vectors = _lanczos(a if symmetric else a @ a.T, k, tolerance, rng)
        if values[-1] > 1e-3 * values[0]:
            break
    without_edges = np.diff(matrix.indptr) == 0  # their rows hold only the noise of _eigsh
    vectors[np.ix_(without_edges, values > 1e-9 * values[0])] = 0
    return values ** (1 if symmetric else 0.5), vectors.astype(np.float32)


def bytes_for_singular_vectors(n: int, k: int) -> int:
    """The most memory that :func:`largest_singular_vectors` takes."""
    return 72 * n * n if n <= 3 * k else 48 * n * k + 40 * k * k


def _lanczos(
    operator: LinearOperator, k: int, tolerance: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The ``k`` eigenvalues of largest size, unsigned, and their vectors.

    ``eigsh`` can miss copies of a repeated value, as in a graph with identical components. So
    take away what it found, and search the rest until nothing there beats the ``k``-th value.
    """
    values, vectors = _eigsh(operator, k, tolerance, rng)
    wanted = min(4, k + 1)
    while True:
        best = np.argsort(-abs(values), kind="stable")[:k]
        values, vectors = values[best], vectors[:, best]
        if abs(values[-1]) < 1e-6 * abs(values[0]):  # the rank is below k: nothing is left
            return abs(values), vectors
        rest = operator - _layers(values, vectors)
        enough = 1.0005 * abs(values[-1])
        if abs(_eigsh(rest, 1, max(tolerance, 0.01), rng)[0][0]) <= enough:  # a quick look
            return abs(values), vectors
        more, their_vectors = _eigsh(rest, wanted, tolerance, rng)
        if abs(more).max() <= enough:
            return abs(values), vectors
        values, vectors = np.append(values, more), np.hstack([vectors, their_vectors])
        wanted = min(4 * wanted, k + 1)


def _eigsh(
    operator: LinearOperator, k: int, tolerance: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """SciPy's ``eigsh``, with all its random choices taken from ``rng``.

    When a product holds no new direction, as on a star, ``eigsh`` draws one that ``v0`` does not
    fix. So every product gets some noise of ours, of the size of its rounding error.
    """
    n, rounding = operator.shape[0], np.finfo(operator.dtype).eps

    def multiply(x: np.ndarray) -> np.ndarray:
        y = operator @ x
        return y + 4 * rounding * (abs(y).mean() + rounding) * (rng.random(n, y.dtype) - 0.5)

    noisy = LinearOperator((n, n), multiply, dtype=operator.dtype)
    return eigsh(noisy, k, tol=tolerance, v0=rng.uniform(-1, 1, n))


def _layers(values: np.ndarray, vectors: np.ndarray) -> LinearOperator:
    r""":math:`V \Lambda V^T`, by SciPy's BLAS: NumPy's threads would fight those of ``eigsh``."""
    vectors = np.asfortranarray(vectors)
    gemv = get_blas_funcs("gemv", [vectors])

    def multiply(x: np.ndarray) -> np.ndarray:
        return gemv(1, vectors, values * gemv(1, vectors, x.ravel(), trans=1))

    return LinearOperator((len(vectors),) * 2, multiply, dtype=vectors.dtype)


def largest_eigenvectors(
    matrix: csr_array, k: int, known: np.ndarray, tolerance: float, rng: np.random.Generator
) -> np.ndarray:
    """The ``k`` leading eigenvectors, after the ``known`` one, of a symmetric matrix (lesson 02).

    The eigenvalues must lie in [-1, 1]. This is power iteration on a block of vectors, with a
    Chebyshev polynomial in place of the power: it stays small from -1 up to the block's lowest
    estimate of an eigenvalue, and grows above it faster than any other polynomial that does.
    """
    n, width = matrix.shape[0], k + max(8, k // 16)
    if n <= max(DENSE_NODES, 3 * width):
        vectors = np.linalg.eigh(matrix.toarray() - 3 * np.outer(known, known))[1]
        return vectors[:, : -k - 1 : -1].astype(np.float32)
    matrix, known = matrix.astype(np.float32), known.astype(np.float32)
    block = rng.random((n, width), np.float32) - np.float32(0.5)
    spare, cut, energy = np.empty_like(block), 0.0, np.inf
    # Idle BLAS threads spin, and would take the cores from the sparse products.
    with ThreadPoolExecutor(os.cpu_count()) as pool, _LIBRARIES.limit(limits=1, user_api="blas"):
        multiply = _in_bands(matrix, pool)
        for _ in progress_bar(range(100), "Eigenvectors"):
            centre, radius = (cut - 1) / 2, max((cut + 1) / 2, 0.1)
            degree = int(min(GROWTH / np.arccosh(max((1 - centre) / radius, 1.001)), 60))
            doubled = (matrix - centre * eye_array(n, dtype=np.float32)) * (2 / radius)
            block, spare = _chebyshev(_in_bands(doubled, pool), max(degree, 2), block, spare)
            block -= np.outer(known, known @ block, out=spare)
            gram, pulled = pool.map(block.T.dot, [block, multiply(block, spare, False)])
            values, rotation = _best_combinations(gram, pulled)
            block, spare = np.matmul(block, rotation, out=spare), block
            cut, before, energy = float(values[-1]), energy, float((1 - values[:k]).sum())
            if before - energy < tolerance * energy:
                break
    return block[:, :k]


def bytes_for_eigenvectors(n: int, k: int) -> int:
    """The most memory that :func:`largest_eigenvectors` takes."""
    width = k + max(8, k // 16)
    return 48 * n * n if n <= 3 * width else 16 * n * width + 80 * width * width


def _in_bands(matrix: csr_array, pool: ThreadPoolExecutor) -> Product:
    """A function that sets ``out`` to ``matrix @ x``, less the old ``out`` if asked to subtract.

    Each thread takes a band of rows. Reading a whole row of ``x`` costs little more than reading a
    part of it, so this is quicker than sharing out the columns.
    """
    work = matrix.indptr + np.arange(len(matrix.indptr))
    borders = np.searchsorted(work, np.linspace(0, work[-1], 2 * (work[-1] // (2 * BAND)) + 3))
    bands = [slice(start, end) for start, end in pairwise(borders)]
    parts = [matrix[rows] for rows in bands]

    def multiply(x: np.ndarray, out: np.ndarray, subtract: bool) -> np.ndarray:
        def fill(rows: slice, part: csr_array) -> None:
            np.subtract(part @ x, out[rows] if subtract else 0, out=out[rows])

        list(pool.map(fill, bands, parts))
        return out

    return multiply


def _chebyshev(
    doubled: Product, degree: int, block: np.ndarray, spare: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Apply the polynomial to ``block``. Returns the two arrays: the result, and the spare one."""
    older, newer = block, doubled(block, spare, False)
    newer /= 2
    for _ in range(degree - 1):
        older, newer = newer, doubled(newer, older, True)
    return newer, older


def _best_combinations(gram: np.ndarray, pulled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The orthonormal mixtures of a block's columns that come closest to being eigenvectors."""
    lengths = np.sqrt(gram.diagonal().astype(float))
    spread, axes = np.linalg.eigh(gram / np.outer(lengths, lengths))
    whiten = axes / np.sqrt(spread.clip(1e-5)) / lengths[:, None]
    values, rotation = np.linalg.eigh(whiten.T @ pulled @ whiten)
    return values[::-1], (whiten @ rotation[:, ::-1]).astype(np.float32)
