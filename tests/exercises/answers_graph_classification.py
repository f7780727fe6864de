"""Plausible answers to the graph classification exercises, which tests/test_notebooks.py grades."""

import networkx as nx
import numpy as np
import torch
from scipy.sparse.csgraph import floyd_warshall
from torch_geometric.data import Batch, Data
from torch_geometric.nn import global_add_pool, global_max_pool, global_mean_pool


def shifted_by(next_offset):
    def join(edge_indices, sizes):
        shifted, offset = [], 0
        for edges, size in zip(edge_indices, sizes, strict=True):
            shifted.append(edges + offset)
            offset = next_offset(shifted[-1], size)
        return torch.cat(shifted, dim=1)

    return join


def in_place(edge_indices, sizes):
    for edges, offset in zip(edge_indices, np.cumsum([0, *sizes[:-1]]), strict=True):
        edges += offset
    return torch.cat(edge_indices, dim=1)


def with_pyg(edge_indices, sizes):
    graphs = [Data(edge_index=e, num_nodes=n) for e, n in zip(edge_indices, sizes, strict=True)]
    return Batch.from_data_list(graphs).edge_index


def distances(matrix):
    return np.sort(nx.floyd_warshall_numpy(nx.Graph(matrix)), axis=None)


WRONG = [
    ("G.1", shifted_by(lambda edges, size: 0), "second graph"),
    ("G.1", shifted_by(lambda edges, size: size), "a third"),
    ("G.1", shifted_by(lambda edges, size: edges.max() + 1), "without edges"),
    ("G.1", in_place, "in place"),
    ("G.2", global_mean_pool, "did the work"),
    ("G.2", global_add_pool, "sum pooling"),
    ("G.2", lambda h, batch: global_add_pool(h, batch) / len(h), "all the batch's nodes"),
    ("G.2", lambda h, batch: h.mean(dim=0), "shape"),
    ("G.2", lambda h, b: global_add_pool(h, b) / b.bincount().float().mean(), "average size"),
    ("G.2", global_max_pool, "mean of the rows"),
    ("G.3", 1, "Draw the chain"),
    ("G.3", 2, "after one round"),
    ("G.3", 4, "third round"),
    ("G.3", 7, "mirror"),
    ("G.4", lambda m: m.ravel(), "another order"),
    ("G.4", lambda m: np.sort(m.sum(axis=1)), "1 of the 5"),
    ("G.4", lambda m: np.diag(m @ m @ m), "another order"),
    ("G.4", np.linalg.eigvalsh, "4 of the 5"),
]
ALSO_RIGHT = [
    ("G.4", lambda m: [*np.sort(floyd_warshall(m), axis=None), *np.linalg.eigvalsh(m)]),
    ("G.1", with_pyg),
    ("G.2", lambda h, batch: torch.stack([h[batch == g].mean(dim=0) for g in batch.unique()])),
    ("G.1", lambda edges, sizes: np.hstack([e + sum(sizes[:i]) for i, e in enumerate(edges)])),
    ("G.4", lambda m: np.sort(np.linalg.eigvals(np.diag(m.sum(axis=1)) - m))),
    ("G.3", np.int64(3)),
    ("G.4", lambda m: np.linalg.eigvalsh(np.diag(m.sum(axis=1)) - m)),
    ("G.4", lambda m: [*distances(m), np.trace(m @ m @ m)]),
]
