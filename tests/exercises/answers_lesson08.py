"""Plausible answers to lesson 08's exercises, which tests/test_notebooks.py grades."""

from collections import Counter

import numpy as np
import pandas as pd
import torch
from scipy.stats import rankdata
from torch_geometric.nn import GCNConv, GraphConv, SAGEConv, SimpleConv


def totals(pairs, end):
    return pairs.groupby(end)["total"].sum()


def with_a_loop(pairs):
    held = Counter()
    for source, target, total in pairs.itertuples(index=False):
        held[source] -= total
        held[target] += total
    return held


def spenders(transfers, today, known_until, horizon=30, least=1):
    past = transfers[transfers["day"] < known_until]
    future = transfers[transfers["day"].between(today, today + horizon - 1)]
    held = with_a_loop(past[["source", "target", "amount"]])
    return {wallet: wallet in set(future["source"]) for wallet in held if held[wallet] >= least}


def network(ways, conv=SAGEConv, outputs=1, finish=lambda logits: logits, width=16):
    """A class with one layer for each of the edge lists that ``ways(edge_index)`` gives."""

    class Network(torch.nn.Module):
        def __init__(self):
            super().__init__()
            count = len(ways(torch.zeros(2, 0)))
            self.layers = torch.nn.ModuleList(conv(2, width) for _ in range(count))
            self.output = torch.nn.Linear(count * width, outputs)

        def forward(self, x, edge_index):
            pairs = zip(self.layers, ways(edge_index), strict=True)
            return finish(self.output(torch.cat([f(x, e).relu() for f, e in pairs], dim=1)))

    return Network


def each_way(edge_index):
    return [edge_index, edge_index.flip(0)]


class WithoutPyG(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden, self.output = torch.nn.Linear(4, 32), torch.nn.Linear(32, 1)

    def forward(self, x, edge_index):
        sums = [
            torch.zeros_like(x).index_add(0, to, x[start]) for start, to in each_way(edge_index)
        ]
        return self.output(self.hidden(torch.cat(sums, dim=1)).relu())


class OneLinearLayer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.any, self.output = SimpleConv("max"), torch.nn.Linear(4, 1)

    def forward(self, x, edge_index):
        return self.output(torch.cat([self.any(x, edges) for edges in each_way(edge_index)], dim=1))


def past_payers_only(transfers, today):
    labels = pd.Series(spenders(transfers, today, today))
    return labels[labels.index.isin(transfers.loc[transfers["day"] < today, "source"])]


WRONG = [
    ("8.1", lambda p: totals(p, "target") - totals(p, "source"), "missing or NaN"),
    ("8.1", lambda p: -pd.Series(with_a_loop(p)), "signs are reversed"),
    ("8.1", lambda p: pd.Series(with_a_loop(p)) / 1e8, "in satoshi"),
    ("8.1", lambda p: {w: b for w, b in with_a_loop(p).items() if b}, "ends with nothing"),
    ("8.1", lambda p: pd.Series(list(with_a_loop(p).values())), "by the ids"),
    ("8.1", lambda p: None, "`return` missing"),
    ("8.2", lambda v: 10 * (rankdata(v, "dense") - 1) // len(set(v)), "Away from the ties"),
    ("8.2", lambda v: 10 * np.argsort(np.argsort(v)) // len(v), "equal values"),
    ("8.2", lambda v: pd.cut(v, 10, labels=False), "equally many"),
    ("8.2", lambda v: pd.qcut(-v, 10, labels=False, duplicates="drop"), "lower class"),
    ("8.3", 0.1, "ten equal classes"),
    ("8.3", 0.2, "guess at random"),
    ("8.3", 0.3, "in proportion"),
    ("8.3", 45, "from 0 to 1"),
    ("8.4", lambda t, today: spenders(t, today, 1000), "that morning"),
    ("8.4", lambda t, today: spenders(t, today, today + 1), "that morning"),
    ("8.4", lambda t, today: spenders(t, today, today, horizon=1000), "next 30 days"),
    ("8.4", lambda t, today: spenders(t, today, today, horizon=31), "next 30 days"),
    ("8.4", lambda t, today: spenders(t, today, today, least=0), "not a holder"),
    ("8.5", lambda p: p.groupby("wallet").size(), "Reach 0.780"),
    ("8.5", lambda p: -p.groupby("wallet")["days ago"].min(), "Reach 0.780"),
    ("8.5", lambda p: p.groupby("wallet")["days ago"].min(), "below chance"),
    ("8.5", lambda p: p[p["days ago"] < 60].groupby("wallet").size(), "each wallet"),
    ("8.6", network(lambda e: [e[:, :0]]), "does not depend on its neighbours"),
    ("8.6", network(lambda e: [e]), "only one side"),
    ("8.6", network(lambda e: [e.flip(0)]), "only one side"),
    ("8.6", network(lambda e: [torch.cat(each_way(e), dim=1)]), "payers from its payees"),
    ("8.6", network(each_way, finish=torch.sigmoid), "no sigmoid"),
    ("8.6", network(each_way, outputs=2), "has shape"),
    ("8.6", network(each_way, finish=torch.Tensor.detach), "No gradient"),
    ("8.6", network(each_way, finish=lambda logits: None), "should return a tensor"),
    ("8.1", lambda p: (totals(p, "target") - totals(p, "source")).fillna(0), "gaps sooner"),
    ("8.2", lambda v: np.ceil(10 * rankdata(v) / len(v)), "from 0 to 9"),
    ("8.4", past_payers_only, "never paid anyone"),
    ("8.6", network(lambda e: [e], lambda *widths: GCNConv(*widths, cached=True)), "first graph"),
]
ALSO_RIGHT = [
    ("8.6", OneLinearLayer),
    ("8.1", with_a_loop),
    ("8.1", lambda p: totals(p, "target").sub(totals(p, "source"), fill_value=0)),
    ("8.2", lambda v: pd.qcut(v, 10, labels=False, duplicates="drop")),
    ("8.2", lambda v: np.ceil(10 * rankdata(v) / len(v)) - 1),
    ("8.3", 450 / 1000),
    ("8.4", lambda t, today: spenders(t, today, today)),
    ("8.5", lambda p: (p["days ago"] <= 90).groupby(p["wallet"]).sum()),
    ("8.5", lambda p: np.exp(-p["days ago"] / 40).groupby(p["wallet"]).sum().to_dict()),
    ("8.6", network(each_way)),
    ("8.6", network(each_way, GraphConv)),
    ("8.6", network(each_way, lambda *widths: SAGEConv(*widths, aggr="max"))),
    ("8.6", network(each_way, width=8)),
    ("8.6", WithoutPyG),
]
