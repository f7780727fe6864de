"""Solutions and checks for the elective on graph classification."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
import torch

from course_lib.exercises.grading import Mistake, as_array, close, exercise, refuse_library


def join_edges(edge_indices: list[torch.Tensor], sizes: list[int]) -> torch.Tensor:
    shifted, offset = [], 0
    for edge_index, size in zip(edge_indices, sizes, strict=True):
        shifted.append(edge_index + offset)
        offset += size
    return torch.cat(shifted, dim=1)


@exercise("G.1", join_edges)
def _check_join(answer: Callable[..., Any]) -> None:
    pair, chain = torch.tensor([[0, 1], [1, 0]]), torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    for edges, sizes, advice in [
        ([chain, pair], [3, 2], "The second graph's nodes must start where the first's end."),
        ([pair, chain, pair], [2, 3, 2], "Two graphs work, but a third must clear both of them."),
        ([pair, chain], [4, 3], "A node without edges takes up a row too. Go by the sizes."),
        ([pair[:, :0], pair], [1, 2], "A graph without any edges still takes up rows."),
    ]:
        expected, given = join_edges(edges, sizes), [each.clone() for each in edges]
        got = as_array(answer(given, list(sizes)), tuple(expected.shape))
        if not all(map(torch.equal, given, edges)):
            raise Mistake("You changed the graphs themselves. `+=` on a tensor works in place.")
        if sorted(got.T.tolist()) != sorted(expected.T.tolist()):
            raise Mistake(advice)


def mean_pool(h: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
    counts = torch.bincount(batch)
    sums = torch.zeros(len(counts), h.shape[1]).index_add(0, batch, h)
    return sums / counts[:, None]


@exercise("G.2", mean_pool)
def _check_pool(answer: Callable[..., Any]) -> None:
    for owners, width in [([0, 0, 0, 1], 2), ([0, 1, 1, 2, 2, 2, 2], 1), ([0, 0], 3)]:
        batch = torch.tensor(owners)
        h = 1 + torch.rand(len(batch), width, generator=torch.Generator().manual_seed(width))
        expected, counts = mean_pool(h, batch), torch.bincount(batch)
        got = as_array(answer(h.clone(), batch.clone()), tuple(expected.shape))
        if close(got, expected.numpy()):
            continue
        if close(got, (expected * counts[:, None]).numpy()):
            raise Mistake("This is sum pooling. The mean needs one more step.")
        if close(got, (expected * counts[:, None] / len(h)).numpy()):
            raise Mistake("You divide by all the batch's nodes, not by each graph's own.")
        if close(got, (expected * counts[:, None] * len(counts) / len(h)).numpy()):
            raise Mistake("You divide by the average size, but graphs differ in size.")
        raise Mistake("Row g should be the mean of the rows of h where batch equals g.")
    advice = "That is right, but PyG did the work. Use plain tensor operations."
    refuse_library(lambda: answer(h, batch), "torch_geometric.", advice)


@exercise("G.3", 3)
def _check_colours(answer: Any) -> None:
    value = as_array(answer, ())
    if value == 2:
        raise Mistake("That is after one round. In the second, some nodes notice an end nearby.")
    if value == 4:
        raise Mistake("That takes a third round. After two, how far can a node see?")
    if value in (5, 7):
        raise Mistake("The chain is its own mirror image, and mirrored nodes always agree.")
    if value != 3:
        raise Mistake("Draw the chain, and write each node's colour under it, round by round.")


def fingerprint(matrix: np.ndarray) -> np.ndarray:
    returns = [np.diag(np.linalg.matrix_power(matrix, steps)) for steps in range(2, 7)]
    return np.sort(returns, axis=1).ravel()


def _vector(result: Any) -> np.ndarray:
    """An infinite distance, between two pieces of a graph, is as good a clue as any other."""
    if isinstance(result, np.ndarray | list | tuple):
        values = np.real_if_close(np.asarray(result), tol=1e9)
        result = np.nan_to_num(values, nan=np.nan, posinf=1e9, neginf=-1e9)
    return as_array(result)


@exercise("G.4", fingerprint)
def _check_fingerprint(answer: Callable[..., Any]) -> str:
    def rings(*sizes: int) -> nx.Graph:
        return nx.disjoint_union_all(nx.cycle_graph(size) for size in sizes)

    pairs = [
        (rings(6), rings(3, 3)),
        (rings(8), rings(4, 4)),
        (nx.circular_ladder_graph(3), nx.complete_bipartite_graph(3, 3)),
        (nx.Graph([*rings(10).edges, (0, 5)]), nx.Graph([*rings(5, 5).edges, (0, 5)])),
        (nx.star_graph(4), nx.disjoint_union(rings(4), nx.empty_graph(1))),
    ]
    rng, graphs = np.random.default_rng(0), [graph for pair in pairs for graph in pair]
    prints = []
    for matrix in map(nx.to_numpy_array, [*graphs, nx.lollipop_graph(3, 3)]):  # which is lopsided
        prints.append(_vector(answer(matrix.copy())))
        for order in (rng.permutation(len(matrix)) for _ in range(3)):
            if not close(_vector(answer(matrix[np.ix_(order, order)])), prints[-1]):
                raise Mistake("Your vector changes when the same nodes come in another order.")
    parted = sum(not close(prints[at], prints[at + 1]) for at in range(0, len(graphs), 2))
    report = f"You tell {parted} of the {len(pairs)} pairs apart."
    if parted < len(pairs):
        raise Mistake(f"{report} What else can be counted without naming any node?")
    return report
