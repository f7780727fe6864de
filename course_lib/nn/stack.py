"""Start the layers of a network, and put them in a row (lesson 05)."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from course_lib.nn.sparse import SparseMatrix, dropout


class Stack(torch.nn.Module):
    """Graph layers in a row, with ReLU between them and dropout before each (lesson 07).

    Call it as ``network(x, structures, rng)``. It runs one layer for each of ``structures``, which
    are matrices or blocks, and drops out only if it is given ``rng``, a NumPy generator.

    Parameters
    ----------
    layer : type
        :class:`GCNLayer` or :class:`SAGELayer`.
    widths : list of int
        The number of columns, from the input's to the output's.
    rate : float
        The rate of dropout. Dense input is spared: unlike a word in a bag of words, one column of
        a table may be all that the model has.
    seed : int or numpy.random.Generator
        Decides the first weights.

    Examples
    --------
    >>> import torch
    >>> a_hat = cl.gcn_matrix(cl.datasets.school().graph)
    >>> cl.Stack(cl.GCNLayer, [18, 8, 3])(torch.eye(18), [a_hat, a_hat]).shape
    torch.Size([18, 3])
    """

    def __init__(
        self,
        layer: type,
        widths: Sequence[int],
        rate: float = 0.0,
        seed: int | np.random.Generator = 0,
    ) -> None:
        super().__init__()
        rng = np.random.default_rng(seed)
        self.layers = torch.nn.ModuleList(layer(*pair, seed=rng) for pair in pairwise(widths))
        self.widths, self.rate = list(widths), rate

    def forward(
        self, x: Any, structures: Sequence[Any], rng: np.random.Generator | None = None
    ) -> torch.Tensor:
        for depth, structure in enumerate(structures):
            if depth > 0 or isinstance(x, SparseMatrix):
                x = dropout(x, self.rate, rng)
            x = self.layers[depth](x, structure)
            if depth < len(self.layers) - 1:
                x = x.relu_()
        return x


def random_weights(
    inputs: int, outputs: int, bound: float, seed: int | np.random.Generator
) -> torch.nn.Parameter:
    """A weight matrix with entries drawn evenly from ``-bound`` to ``bound``."""
    weights = np.random.default_rng(seed).uniform(-bound, bound, (inputs, outputs))
    return torch.nn.Parameter(torch.tensor(weights, dtype=torch.float32))


@contextmanager
def seeded_torch(seed: int) -> Iterator[None]:
    """Seed PyTorch's CPU generator inside a ``with`` block, and restore it after (lesson 05).

    PyTorch's and PyG's own layers draw from that generator; the course's layers take a seed.

    Parameters
    ----------
    seed : int
        Decides every draw inside the block.

    Returns
    -------
    context manager

    Examples
    --------
    >>> import torch
    >>> with cl.seeded_torch(0):
    ...     torch.rand(2)
    tensor([0.4963, 0.7682])
    """
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield
