"""PyG with its compiled sampler, as contenders. Runs in its own environment."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy, dropout, logsigmoid, normalize
from torch_geometric.data import Data
from torch_geometric.loader import LinkNeighborLoader, NeighborLoader
from torch_geometric.nn import GCNConv, GraphSAGE

from benchmarks.job import Job, Run, over_seeds


def _data(job: Job) -> Data:
    edges = torch.tensor(np.array(job.adjacency.nonzero()), dtype=torch.long)
    return Data(x=torch.tensor(job.features), edge_index=edges, y=torch.tensor(job.labels))


def _train(model: Any, batches: Iterable[Any], loss: Callable[[Any], Any], **adam: Any) -> Any:
    optimiser = torch.optim.Adam(model.parameters(), **adam)
    for batch in batches:
        optimiser.zero_grad()
        loss(batch).backward()
        optimiser.step()
    return model.eval()


def _over_seeds(run: Callable[[], torch.Tensor]) -> list[np.ndarray]:
    def seeded(seed: int) -> np.ndarray:
        torch.manual_seed(seed)
        return run().detach().numpy()

    return over_seeds(seeded)


def _trimmed(model: GraphSAGE, batch: Data) -> torch.Tensor:
    return model(
        batch.x,
        batch.edge_index,
        num_sampled_nodes_per_hop=batch.num_sampled_nodes,
        num_sampled_edges_per_hop=batch.num_sampled_edges,
    )


def gcn(job: Job, sparse: bool = False) -> Run:
    data, train = _data(job), torch.tensor(job.train)
    words = bool((job.features == 0).mean() > 0.9)  # like ours, it drops out only such input
    stored = data.x.to_sparse() if sparse else None

    def forward(layers: Any) -> torch.Tensor:
        if stored is None:
            x = dropout(data.x, 0.5, layers.training and words)
        else:
            values = dropout(stored.values(), 0.5, layers.training)
            x = torch.sparse_coo_tensor(stored.indices(), values, stored.shape, is_coalesced=True)
        hidden = dropout(layers[0](x, data.edge_index).relu(), 0.5, layers.training)
        return layers[1](hidden, data.edge_index)

    def fit() -> Any:
        widths = [(data.num_features, 16), (16, int(data.y.max()) + 1)]
        layers = torch.nn.ModuleList(GCNConv(*pair, cached=True) for pair in widths)
        return _train(
            layers,
            range(200),
            lambda _: cross_entropy(forward(layers)[train], data.y[train]),
            lr=0.01,
            weight_decay=5e-4,
        )

    return Run(fit, lambda _: _over_seeds(lambda: forward(fit()).argmax(dim=1)))


def sage(job: Job) -> Run:
    data = _data(job)

    def fit(nodes: torch.Tensor | None, epochs: int) -> Any:
        loader = NeighborLoader(data, [25, 10], nodes, batch_size=512, shuffle=True)
        model = GraphSAGE(data.num_features, 128, 2, int(data.y.max()) + 1)

        def loss(batch: Data) -> torch.Tensor:
            return cross_entropy(
                _trimmed(model, batch)[: batch.batch_size], batch.y[: batch.batch_size]
            )

        return _train(model, (batch for _ in range(epochs) for batch in loader), loss, lr=0.01)

    return Run(
        lambda: fit(None, 1),
        lambda _: _over_seeds(
            lambda: fit(torch.tensor(job.train), 5)(data.x, data.edge_index).argmax(dim=1)
        ),
    )


def sage_embedding(job: Job, negatives: str) -> Run:
    """``"triplet"`` sets an end of each edge against a random node, as we do; ``"binary"`` draws both."""
    data = _data(job)
    pairs = data.edge_index[:, data.edge_index[0] < data.edge_index[1]]

    def fit() -> Any:
        loader = LinkNeighborLoader(
            data, [10, 10], pairs, neg_sampling=negatives, batch_size=1024, shuffle=True
        )
        model = GraphSAGE(data.num_features, 64, 2)

        def loss(batch: Data) -> torch.Tensor:
            z = _trimmed(model, batch)
            if negatives == "triplet":
                ends = [
                    batch.src_index.repeat(2),
                    torch.cat([batch.dst_pos_index, batch.dst_neg_index]),
                ]
            else:
                ends = list(batch.edge_label_index)
            u, v = (normalize(z[rows]) for rows in ends)
            linked, random = (5 * (u * v).sum(dim=1)).chunk(2)
            return -(logsigmoid(linked) + logsigmoid(-random)).mean()

        return _train(model, loader, loss, lr=0.003)

    return Run(fit, lambda _: _over_seeds(lambda: normalize(fit()(data.x, data.edge_index))))
