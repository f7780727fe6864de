"""The tested helpers of the course on graph representation learning.

A name's module loads when the name is first used, so importing the package loads neither torch
nor gensim.
"""

from importlib import import_module
from typing import Any

_MODULES = ["datasets", "plots"]
_NAMES = {
    "graph": ["Graph"],
    "neighbours": ["mean_over_neighbours", "normalised_adjacency", "pool_edge_features"],
    "spectral": ["svd_embedding", "spectral_embedding"],
    "splits": ["split_edges", "split_labels"],
    "walks": ["random_walks", "deepwalk"],
    "sparse": ["SparseMatrix", "dropout"],
    "tensors": ["Stack", "seeded_torch"],
    "gcn": ["gcn_matrix", "GCNLayer", "GCNClassifier"],
    "sampling": ["Block", "sample_entries", "sample_blocks"],
    "sage": ["SAGELayer", "GraphSAGEClassifier", "GraphSAGEEmbedding"],
    "links": ["recommend_links", "recall_at_k"],
    "events": ["event_graph"],
    "transfers": ["read_transfers"],
    "files.tables": ["read_table"],
    "files.reading": ["read_graph"],
    "files.node_tables": ["read_features", "read_labels"],
    "files.writing": ["write_word2vec"],
    "saving": ["load_model"],
    "waiting": ["progress_bar"],
    "listing": ["show_source"],
    "exercises": ["check", "progress"],
}
_HOME = {name: module for module, names in _NAMES.items() for name in names}
__all__ = [*_HOME, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOME:
        return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
