"""Plausible answers to the transformers elective's exercises, which test_notebooks.py grades."""

import torch
from torch import nn
from torch_geometric.nn import ChebConv
from torch_geometric.utils import dense_to_sparse, to_dense_batch


def attention(weigh):
    """A layer whose weights are ``weigh(scores, same)``, where ``same`` marks pairs in one graph."""

    class Layer(nn.Module):
        def __init__(self, width):
            super().__init__()
            self.linear = nn.Linear(width, 3 * width)

        def forward(self, h, batch):
            query, key, value = self.linear(h).chunk(3, dim=1)
            return weigh(query @ key.T / 4, batch[:, None] == batch) @ value

    return Layer


def shares(values):
    return values / values.sum(dim=1, keepdim=True)


class Padded(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.attention = nn.MultiheadAttention(width, 2, batch_first=True)

    def forward(self, h, batch):
        h, real = to_dense_batch(h, batch)
        return self.attention(h, h, h, key_padding_mask=~real)[0][real]


def polynomial(powers, finish=lambda h: h, power=torch.matrix_power):
    class Layer(nn.Module):
        def __init__(self, inputs, outputs, degree):
            super().__init__()
            self.powers = powers(degree)
            self.weights = nn.Parameter(torch.zeros(len(self.powers), inputs, outputs))

        def forward(self, x, S):
            pairs = zip(self.powers, self.weights, strict=True)
            return finish(sum(power(S, k) @ x @ weight for k, weight in pairs))

    return Layer


def recurrence(factor, sign):
    def term(S, k):
        if k < 2:
            return torch.matrix_power(S, k)
        return factor * S @ term(S, k - 1) + sign * term(S, k - 2)

    return polynomial(lambda degree: range(degree + 1), power=term)


class FromPyG(ChebConv):
    def __init__(self, inputs, outputs, degree):
        super().__init__(inputs, outputs, K=degree + 1)

    def forward(self, x, S):
        return super().forward(x, *dense_to_sparse(S))


WRONG = [
    ("T.1", attention(lambda s, same: s.softmax(1)), "other graphs"),
    ("T.1", attention(lambda s, same: s.softmax(1) * same), "still sum to 1"),
    ("T.1", attention(lambda s, same: (s * same).softmax(1)), "exactly 0"),
    ("T.1", attention(lambda s, same: s * same), "no weighted mean"),
    ("T.1", attention(lambda s, same: shares(same.float())), "depend on both"),
    ("T.1", attention(lambda s, same: torch.eye(len(s))), "ignores the other nodes"),
    ("T.1", attention(lambda s, same: shares(s.exp() * same.tril())), "Reordering"),
    ("T.1", attention(lambda s, same: shares(s.exp() * same).T), "axis"),
    (
        "T.1",
        attention(lambda s, same: s.masked_fill(same, -torch.inf).softmax(1)),
        "nobody to hear",
    ),
    (
        "T.1",
        attention(lambda s, same: (s - 1e6 * ~same - 1e3 * torch.eye(len(s))).softmax(1)),
        "itself",
    ),
    ("T.2", 3, "get home too"),
    ("T.2", 5, "odd number"),
    ("T.2", 8, "sooner"),
    ("T.2", 2, "endless path"),
    ("T.3", polynomial(range), "distance of 0"),
    ("T.3", polynomial(lambda degree: range(degree + 2)), "distance of 2"),
    ("T.3", polynomial(lambda degree: range(degree + 1), power=torch.pow), "matrix product"),
    ("T.3", polynomial(lambda degree: range(1, degree + 1)), "T_0 included"),
    ("T.3", recurrence(1, 0), "not Chebyshev's"),
    ("T.3", recurrence(2, 1), "not Chebyshev's"),
    ("T.3", recurrence(1, -1), "not Chebyshev's"),
]
ALSO_RIGHT = [
    ("T.1", attention(lambda s, same: (s - 1e9 * ~same).softmax(1))),
    ("T.1", attention(lambda s, same: (4 * s).masked_fill(~same, -torch.inf).softmax(1))),
    ("T.1", Padded),
    ("T.2", 6.0),
    ("T.3", recurrence(2, -1)),
    ("T.3", FromPyG),
]
