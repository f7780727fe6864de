"""Plausible answers to lesson 09's exercises, which tests/test_notebooks.py grades."""

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.functional import gelu
from torch_geometric.nn import (
    EdgeConv,
    GCNConv,
    GINEConv,
    MessagePassing,
    SAGEConv,
    global_add_pool,
    global_mean_pool,
)


def small(inputs, outputs):
    return nn.Sequential(nn.Linear(inputs, 16), nn.ReLU(), nn.Linear(16, outputs))


def layer(send, aggr="mean", update=nn.Linear):
    class Layer(MessagePassing):
        def __init__(self, inputs, outputs):
            super().__init__(aggr=aggr)
            self.finish = update(inputs, outputs)

        def forward(self, x, edge_index):
            return self.finish(self.propagate(edge_index, x=x))

        def message(self, x_i, x_j):
            return send(x_j - x_i)

    return Layer


class BendsLast(MessagePassing):
    def __init__(self, inputs, outputs):
        super().__init__(aggr="mean")
        self.scale = nn.Linear(inputs, outputs)

    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x)

    def message(self, x_i, x_j):
        return self.scale(x_j - x_i).abs()


def block(step, conv=SAGEConv):
    class Block(nn.Module):
        def __init__(self, width):
            super().__init__()
            self.conv, self.norm = conv(width, width), nn.BatchNorm1d(width)

        def forward(self, h, edge_index):
            return step(h, self.conv(h, edge_index), self.norm)

    return Block


def model(pool=global_add_pool, bonds=1):
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.start, self.end = nn.Linear(3, 16), nn.Linear(16, 1)
            self.conv = GINEConv(small(16, 16), edge_dim=2)

        def forward(self, x, edge_index, edge_attr, batch):
            h = self.start(x)
            return self.end(pool(h + self.conv(h, edge_index, bonds * edge_attr), batch))

    return Model


class Wide(nn.Module):
    def __init__(self):
        super().__init__()
        self.start, self.end = nn.Linear(3, 64), nn.Linear(64, 1)
        update = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 64))
        self.conv = GINEConv(update, edge_dim=2)

    def forward(self, x, edge_index, edge_attr, batch):
        return self.end(global_add_pool(self.conv(self.start(x), edge_index, edge_attr), batch))


class ByEdges(nn.Module):
    def __init__(self):
        super().__init__()
        self.score = small(8, 1)

    def forward(self, x, edge_index, edge_attr, batch):
        senders, receivers = edge_index
        scores = self.score(torch.cat([x[senders], x[receivers], edge_attr], dim=1))
        return global_add_pool(scores, batch[receivers])


def rarest_first(scaffolds):
    sizes = pd.Series(scaffolds).value_counts(ascending=True)
    return pd.Series(scaffolds).isin(sizes.index[sizes.cumsum() <= 0.2 * len(scaffolds)])


WRONG = [
    ("9.1", 1, "two candidates"),
    ("9.1", 3, "only one edge"),
    ("9.1", 6, "Count the edges"),
    ("9.2", layer(lambda d: d), "needs a bend"),
    ("9.2", layer(lambda d: d, update=small), "before the messages are averaged"),
    ("9.2", layer(torch.abs, "sum"), "your aggregation"),
    ("9.2", layer(torch.abs)(1, 1), "the class itself"),
    ("9.2", lambda i, o: EdgeConv(nn.Sequential(nn.Linear(2, o), nn.ReLU()), "mean"), "both ends"),
    ("9.3", block(lambda h, new, norm: new.relu(), GCNConv), "survive all the blocks"),
    ("9.3", block(lambda h, new, norm: new.relu()), "survive all the blocks"),
    ("9.3", block(lambda h, new, norm: h.add_(new.relu())), "changed in place"),
    ("9.3", block(lambda h, new, norm: h), "do not depend on the edges"),
    ("9.3", block(lambda h, new, norm: torch.cat([h, new], dim=1)), "shape"),
    ("9.4", lambda s: np.arange(len(s)) % 5 == 0, "both sides"),
    ("9.4", lambda s: np.isin(s, np.unique(s)[::5]), "Count molecules"),
    ("9.4", lambda s: np.flatnonzero(rarest_first(s)), "True or False"),
    ("9.5", model(bonds=0), "bonds' features"),
    ("9.5", model(global_mean_pool), "your pooling"),
    ("9.5", model(lambda h, batch: h), "for each molecule"),
]
ALSO_RIGHT = [
    ("9.1", 5.0),
    ("9.2", layer(torch.abs)),
    ("9.2", BendsLast),
    ("9.2", lambda inputs, outputs: EdgeConv(small(2 * inputs, outputs), aggr="mean")),
    ("9.3", block(lambda h, new, norm: gelu(norm(new + h)))),
    ("9.3", block(lambda h, new, norm: h + norm(new).relu())),
    ("9.4", rarest_first),
    ("9.4", lambda s: list(rarest_first(s))),
    ("9.5", model()),
    ("9.5", Wide),
    ("9.5", ByEdges),
]
