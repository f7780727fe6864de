"""The inputs of each comparison, and the measure of quality that both sides are held to."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.sparse.linalg import svds
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize, scale

import course_lib as cl
from benchmarks.job import Job
from tools.published.deepwalk import multilabel_f1

NOTHING = np.zeros(0)


class Task(NamedTuple):
    """A job, and a function that says in a few words how good a result is."""

    job: Job
    quality: Callable[[np.ndarray], str]


def singular_values(data: Any) -> Task:
    exact = np.sort(svds(data.graph.adjacency, 100, rng=1)[1])[::-1]
    return Task(
        _structure(data.graph), lambda values: f"off by {abs(values / exact - 1).max():.3%}"
    )


def embedding(data: Any) -> Task:
    """Micro-F1 of unit-length rows with half the nodes labelled, mean of three splits."""
    labels = data.labels if data.labels.ndim == 2 else pd.get_dummies(data.labels)

    def micro_f1(vectors: np.ndarray) -> str:
        z = pd.DataFrame(normalize(vectors.astype(float)), data.graph.nodes)
        scores = [multilabel_f1(z, labels, "micro", seed) for seed in range(3)]
        return f"Micro-F1 {100 * np.mean(scores):.1f}"

    return Task(_structure(data.graph), micro_f1)


def walks(data: Any) -> Task:
    return Task(
        _structure(data.graph), lambda w: f"{np.mean(w[:, 2:] == w[:, :-2]):.1%} steps back"
    )


def few_labels(data: Any) -> Task:
    x = (
        normalize(data.features, "l1").toarray()
        if issparse(data.features)
        else scale(data.features.astype(float))
    )
    split = data.split or cl.split_labels(data.labels)
    return _classification(data, x, split.train.index, split.test.index)


def half_labelled(data: Any) -> Task:
    train, test = np.array_split(np.random.default_rng(0).permutation(data.labels.index), 2)
    return _classification(data, _reduced(data.features), train, test)


def link_vectors(data: Any) -> Task:
    """How well cosines tell hidden edges from random pairs."""
    visible, hidden = cl.split_edges(data.graph, 0.02)
    strangers = np.random.default_rng(0).integers(visible.num_nodes, size=hidden.edge_rows.shape)
    u, v = np.vstack([hidden.edge_rows, strangers]).T
    linked = np.arange(len(u)) < hidden.num_edges
    job = _structure(visible)._replace(features=_reduced(data.features))
    return Task(
        job,
        lambda runs: _spread(
            "AUROC", [roc_auc_score(linked, (z[u] * z[v]).sum(axis=1)) for z in runs]
        ),
    )


def suggestions(data: Any) -> Task:
    visible, hidden = cl.split_edges(data.graph, 0.1, seed=0)

    def recall(rows: np.ndarray) -> str:
        table = pd.DataFrame(rows, columns=["node", "candidate", "score"])
        return (
            f"recall@10 {cl.recall_at_k(table.astype({'node': int, 'candidate': int}), hidden):.3f}"
        )

    return Task(_structure(visible), recall)


def _spread(metric: str, scores: Any) -> str:
    return f"{metric} {np.mean(scores):.3f} ± {np.std(scores, ddof=1):.3f} ({len(scores)})"


def _structure(graph: Any) -> Job:
    return Job(graph.adjacency, NOTHING, NOTHING, NOTHING)


def _reduced(x: Any) -> np.ndarray:
    x = TruncatedSVD(128, random_state=0).fit_transform(x) if issparse(x) else x
    return scale(np.asarray(x, float)).astype(np.float32)


def _classification(data: Any, x: np.ndarray, train: Any, test: Any) -> Task:
    y = data.labels.reindex(data.graph.nodes).factorize(sort=True)[0].clip(0)
    job = Job(data.graph.adjacency, x.astype(np.float32), y, np.asarray(train))
    return Task(job, lambda runs: _spread("accuracy", np.mean(runs[:, test] == y[test], axis=1)))
