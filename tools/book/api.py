"""The API reference: every public name, under what a reader wants to do with it."""

import inspect
from operator import attrgetter

import course_lib

SECTIONS = {
    "Make a graph": "read_graph Graph event_graph read_transfers find_sides",
    "Read and write tables": "read_features read_labels read_table write_word2vec",
    "Embed nodes": "svd_embedding spectral_embedding deepwalk random_walks GraphSAGEEmbedding",
    "Recommend links": "recommend_links split_edges recall_at_k",
    "Classify nodes": """split_labels label_propagation averaged_features GCNClassifier
        GraphSAGEClassifier pool_edge_features load_model""",
    "Build your own network": """mean_over_neighbours normalised_adjacency gcn_matrix GCNLayer
        SAGELayer Stack sample_blocks sample_entries Block SparseMatrix dropout seeded_torch""",
    "Load real data": """datasets.real_or_stand_in datasets.facebook datasets.facebook_pages
        datasets.cora datasets.shipped_cora datasets.citeseer datasets.blogcatalog datasets.tolokers
        datasets.minesweeper datasets.bitcoin datasets.lastfm_artists datasets.lipophilicity
        datasets.nci_compounds datasets.mutag datasets.proteins datasets.umls datasets.Dataset
        datasets.Compounds datasets.DataUnavailableError datasets.DataCorruptError""",
    "Simulate data": """datasets.school datasets.simulated_communities
        datasets.simulated_friendships datasets.simulated_pages datasets.simulated_traffic
        datasets.simulated_workers datasets.simulated_bitcoin datasets.simulated_minesweeper
        datasets.simulated_listening""",
    "Draw": """plots.figure plots.show plots.explore plots.draw_graph plots.draw_matrix
        plots.edit_graph plots.layout plots.scatter plots.tsne plots.compare""",
    "Work through a lesson": "check progress claim show_source progress_bar",
}
INTRODUCTION = """API reference
=============

The examples run after ``import course_lib as cl``. An entry links to a lesson that uses it.
"""


def _entry(name: str) -> str:
    helper = attrgetter(name)(course_lib)
    if not inspect.isclass(helper):
        return f".. autofunction:: course_lib.{name}\n"
    keys = dict.fromkeys(key for base in helper.__mro__ for key in vars(base) if key[0] != "_")
    members = ", ".join(key for key in keys if _is_ours(getattr(helper, key)))
    return f".. autoclass:: course_lib.{name}\n" + f"   :members: {members}\n" * bool(members)


def _is_ours(member: object) -> bool:
    """Whether this is a documented method or property of ours, and not scikit-learn's or torch's."""
    function = getattr(member, "fget", getattr(member, "func", member))
    return getattr(function, "__module__", "").startswith("course_lib") and bool(function.__doc__)


def api_page() -> str:
    """The reference, as reStructuredText for autodoc."""
    parts = [INTRODUCTION]
    for title, names in SECTIONS.items():
        parts += [f"{title}\n{'-' * len(title)}\n", *map(_entry, names.split())]
    return "\n".join(parts)
