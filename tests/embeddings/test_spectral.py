"""The SVD and the spectral embedding, against dense decompositions."""

import subprocess
import sys
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from sklearn.linear_model import LogisticRegression

import course_lib as cl
from course_lib import datasets
from course_lib.embeddings import solver

METHODS = [cl.svd_embedding, cl.spectral_embedding]


def weighted(g, low=0.1, high=5.0):
    table = nx.to_pandas_edgelist(g)
    table["w"] = np.random.default_rng(0).uniform(low, high, len(table))
    return cl.Graph.from_edges(table, g.nodes, g.is_directed(), weight="w")


def copies(g, count):
    return nx.disjoint_union_all([g] * count)


def plain(g):
    return cl.Graph.from_networkx(nx.convert_node_labels_to_integers(g))


RANDOM = nx.gnm_random_graph(120, 600, seed=0)
ARROWS = nx.gnm_random_graph(120, 700, seed=0, directed=True)
GRAPHS = {
    "random": plain(RANDOM),
    "directed": plain(ARROWS),
    "weighted": weighted(RANDOM),
    "directed and weighted": weighted(ARROWS),
    "one heavy edge": cl.Graph.from_edges(
        [(i, j, 1e5 if k == 0 else 1) for k, (i, j) in enumerate(RANDOM.edges)], weight=2
    ),
    "identical components": plain(copies(nx.karate_club_graph(), 5)),
    "identical cliques": plain(copies(nx.complete_graph(6), 20)),
    "grid": plain(nx.grid_2d_graph(11, 11)),
    "ring": plain(nx.cycle_graph(120)),
    "tree": plain(nx.balanced_tree(3, 4)),
    "star": plain(nx.star_graph(120)),
    "directed star": plain(nx.DiGraph([(0, leaf) for leaf in range(1, 120)])),
    "directed path": plain(nx.path_graph(120, nx.DiGraph)),
    "complete": plain(nx.complete_graph(100)),
    "rank two": plain(nx.complete_bipartite_graph(40, 70)),
    "rank three": plain(nx.complete_multipartite_graph(20, 40, 50)),
}


@pytest.fixture(params=["dense", "iterative"])
def path(request, monkeypatch):
    """Send the same small graphs down each of the two paths."""
    monkeypatch.setattr(solver, "DENSE_NODES", 10**6 if request.param == "dense" else 0)


def dense_normalised(graph):
    """S, by way of networkx's normalised Laplacian."""
    laplacian = nx.normalized_laplacian_matrix(graph.to_undirected().to_networkx())
    return np.eye(graph.num_nodes) - laplacian.toarray()


def with_crumbs(graph, pairs):
    extra = graph.num_nodes + np.arange(2 * pairs).reshape(-1, 2)
    return cl.Graph.from_edges(np.vstack([graph.edge_rows, extra]), range(extra.max() + 1))


@pytest.fixture(scope="module")
def communities():
    return datasets.simulated_communities(600, communities=6, mean_degree=16)


@pytest.mark.parametrize("dim", [1, 12])
@pytest.mark.parametrize("name", GRAPHS)
def test_svd_gives_the_leading_left_singular_vectors(name, dim, path):
    graph = GRAPHS[name]
    matrix = graph.to_dense()
    sigma = np.linalg.svd(matrix, compute_uv=False)[:dim]
    u = cl.svd_embedding(graph, dim).to_numpy(float)
    scaled = cl.svd_embedding(graph, dim, scaled=True).to_numpy(float)
    np.testing.assert_allclose(u.T @ u, np.eye(dim), atol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(matrix.T @ u, axis=0), sigma, rtol=3e-3, atol=1e-2)
    np.testing.assert_allclose(scaled, u * sigma, rtol=3e-3, atol=1e-3)


@pytest.mark.parametrize("dim", [1, 12])
@pytest.mark.parametrize("name", GRAPHS)
def test_spectral_gives_the_eigenvectors_after_the_first(name, dim, path):
    graph = GRAPHS[name]
    matrix = dense_normalised(graph)
    values = np.linalg.eigvalsh(matrix)[::-1][1 : dim + 1]
    z = cl.spectral_embedding(graph, dim, unit_rows=False, tolerance=1e-5).to_numpy(float)
    np.testing.assert_allclose(z.T @ z, np.eye(dim), atol=1e-3)
    np.testing.assert_allclose(z.T @ matrix @ z, np.diag(values), atol=1e-3)
    np.testing.assert_allclose(matrix @ z, z * values, atol=1e-2)


@pytest.mark.parametrize("name", GRAPHS)
def test_the_default_tolerance_comes_close_to_the_least_disagreement(name, path):
    matrix = dense_normalised(GRAPHS[name])
    least = np.sum(1 - np.linalg.eigvalsh(matrix)[-13:-1])
    z = cl.spectral_embedding(GRAPHS[name], 12, unit_rows=False).to_numpy(float)
    assert 12 - np.trace(z.T @ matrix @ z) == pytest.approx(least, rel=0.02, abs=1e-3)


def test_a_graph_above_the_dense_size_spans_the_dense_result(communities):
    graph = communities.graph
    assert graph.num_nodes > solver.DENSE_NODES
    left = np.linalg.svd(graph.to_dense(), hermitian=True).U[:, :6]
    assert subspace_angles(cl.svd_embedding(graph, 6), left).max() < 0.01
    vectors = np.linalg.eigh(dense_normalised(graph)).eigenvectors[:, -6:-1]
    z = cl.spectral_embedding(graph, 5, unit_rows=False)
    assert subspace_angles(z, vectors).max() < 0.01


def test_a_path_of_three_by_hand():
    graph = cl.Graph.from_edges([(0, 1), (1, 2)])
    z = cl.spectral_embedding(graph, 2, unit_rows=False)
    np.testing.assert_allclose(abs(z[0]), [0.5**0.5, 0, 0.5**0.5], atol=1e-6)
    np.testing.assert_allclose(z[1], [-0.5, 0.5**0.5, -0.5], atol=1e-6)


def test_left_vectors_describe_the_edges_that_leave_a_node():
    graph = cl.Graph.from_edges([(0, 2, 3), (1, 2, 4)], directed=True, weight=2)
    np.testing.assert_allclose(cl.svd_embedding(graph, 1, scaled=True)[0], [3, 4, 0], atol=1e-6)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7))), st.booleans(), st.integers(1, 8))
def test_truncation_loses_exactly_the_dropped_singular_values(pairs, directed, dim):
    graph = cl.Graph.from_edges([(0, 1), *pairs], range(8), directed)
    matrix, u = graph.to_dense(), cl.svd_embedding(graph, dim).to_numpy(float)
    dropped = np.linalg.svd(matrix, compute_uv=False)[dim:]
    assert np.sum((matrix - u @ u.T @ matrix) ** 2) == pytest.approx(dropped @ dropped, abs=1e-5)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7))), st.integers(1, 7))
def test_spectral_rows_have_length_one_or_zero(pairs, dim):
    graph = cl.Graph.from_edges([(0, 1), *pairs], range(8))
    lengths = np.linalg.norm(cl.spectral_embedding(graph, dim), axis=1)
    raw = cl.spectral_embedding(graph, dim, unit_rows=False).to_numpy()
    filled = np.linalg.norm(raw, axis=1) > 1e-6
    assert (raw**2).sum() == pytest.approx(dim, abs=1e-4)
    np.testing.assert_allclose(lengths[filled], 1, rtol=1e-5)
    assert not lengths[~raw.any(axis=1)].any()


def test_unit_rows_keep_each_direction(communities):
    raw = cl.spectral_embedding(communities.graph, 8, unit_rows=False).to_numpy()
    unit = cl.spectral_embedding(communities.graph, 8).to_numpy()
    np.testing.assert_allclose(
        abs(unit) * np.linalg.norm(raw, axis=1)[:, None], abs(raw), atol=1e-6
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("factor", [1e-30, 1e30])
def test_the_unit_of_the_weights_does_not_matter(method, factor, path):
    rescaled = weighted(RANDOM, 0.1 * factor, 5 * factor)
    np.testing.assert_allclose(method(rescaled, 4), method(GRAPHS["weighted"], 4), atol=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_weights_are_used_only_when_named(method):
    club = nx.karate_club_graph()
    unnamed = method(cl.Graph.from_networkx(club), 4)
    np.testing.assert_array_equal(unnamed, method(cl.Graph.from_edges(list(club.edges)), 4))
    assert not np.allclose(unnamed, method(cl.Graph.from_networkx(club, "weight"), 4), atol=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_a_node_keeps_its_vector_in_any_row_order(method, path):
    pairs = [(f"n{i}", f"n{j}") for i, j in RANDOM.edges]
    order = [f"n{i}" for i in np.random.default_rng(0).permutation(120)]
    options = {"tolerance": 1e-6} if method is cl.spectral_embedding else {}
    z = method(cl.Graph.from_edges(pairs, order), 3, **options)
    assert list(z.index) == order
    expected = method(cl.Graph.from_edges(pairs), 3, **options).loc[order]
    np.testing.assert_allclose(z, expected, atol=0.02)
    assert (z.max() >= -z.min()).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_node_without_edges_gets_zeros(method, path):
    z = method(cl.Graph.from_edges(list(RANDOM.edges), range(121)), 8)
    assert np.isfinite(z).all(axis=None)
    np.testing.assert_allclose(z.loc[120], 0, atol=1e-3)
    triangle = cl.Graph.from_edges([(0, 1), (1, 2), (2, 0)], range(4))
    assert np.isfinite(method(triangle, 3)).all(axis=1).sum() == 4


@pytest.mark.parametrize("directed", [False, True])
def test_a_lone_nodes_zeros_are_exact_so_that_scaling_gives_it_no_direction(directed):
    g = nx.gnm_random_graph(400, 2000, seed=0, directed=directed)
    g.add_node("alone")
    assert not cl.svd_embedding(cl.Graph.from_networkx(g), 8).loc["alone"].any()


def test_small_components_do_not_crowd_out_the_large_one(communities, path):
    alone = cl.spectral_embedding(communities.graph, 5)
    crowded = cl.spectral_embedding(with_crumbs(communities.graph, 200), 5)
    np.testing.assert_allclose(crowded[:600] @ crowded[:600].T, alone @ alone.T, atol=0.02)
    assert not crowded[600:].any(axis=None)


@pytest.mark.parametrize("method", METHODS)
def test_crumbs_cost_no_accuracy(method, communities):
    def accuracy(graph):
        z, y = method(graph, 32).to_numpy()[:600], communities.labels
        return LogisticRegression(C=100, max_iter=500).fit(z[:300], y[:300]).score(z[300:], y[300:])

    assert accuracy(with_crumbs(communities.graph, 200)) > accuracy(communities.graph) - 0.02 > 0.8


def test_the_largest_crumbs_take_the_last_columns_for_their_own_leading_vectors(path):
    crumbs = [nx.star_graph(5), nx.path_graph(4), nx.path_graph(3), nx.path_graph(2)]
    graph = plain(nx.disjoint_union_all([nx.connected_caveman_graph(24, 5), *crumbs]))
    z = cl.spectral_embedding(graph, 20, unit_rows=False, tolerance=1e-6).to_numpy(float)
    # The crumbs hold 15 of 135 nodes, which earns them two of the 20 columns.
    np.testing.assert_allclose(z[120:126, -1], np.sqrt([0.5] + [0.1] * 5), atol=1e-6)
    np.testing.assert_allclose(z[126:130, -2], np.sqrt([1, 2, 2, 1]) / 6**0.5, atol=1e-6)
    assert not z[130:].any()
    np.testing.assert_allclose(z.T @ z, np.eye(20), atol=1e-3)
    images = dense_normalised(graph) @ z
    np.testing.assert_allclose(images, z * np.sum(z * images, axis=0), atol=1e-2)


@pytest.mark.parametrize("dim", [8, 32, 128])
@pytest.mark.parametrize("size", [2, 3, 8])
def test_hundreds_of_cliques_cost_the_large_component_no_accuracy(communities, size, dim):
    def accuracy(graph):
        z, y = cl.spectral_embedding(graph, dim).to_numpy()[:600], communities.labels
        return LogisticRegression().fit(z[:300], y[:300]).score(z[300:], y[300:])

    parts = [communities.graph.to_networkx(), copies(nx.complete_graph(size), 200)]
    assert accuracy(plain(nx.disjoint_union_all(parts))) > accuracy(communities.graph) - 0.02 > 0.8


def test_bands_of_any_size_give_the_same_vectors(communities, monkeypatch):
    usual = cl.spectral_embedding(communities.graph, 8)
    monkeypatch.setattr(solver, "BAND", 7)
    pd.testing.assert_frame_equal(cl.spectral_embedding(communities.graph, 8), usual)


def test_components_that_tie_share_the_vectors():
    z = cl.spectral_embedding(plain(copies(nx.complete_graph(4), 100)), 8).to_numpy()
    z = z[4:]  # the first clique's own vector is the trivial one
    np.testing.assert_allclose(np.sum(z[::4] * z[1::4], axis=1), 1, atol=1e-3)
    assert abs(z[::4] @ z[::4].T).mean() < 0.5


def test_a_second_large_component_gets_vectors_too(path):
    second = nx.connected_caveman_graph(4, 20)
    z = cl.spectral_embedding(plain(nx.disjoint_union(RANDOM, second)), 8).to_numpy()[120:]
    cave = np.arange(80) // 20
    similarity = z @ z.T
    assert similarity[cave[:, None] == cave].mean() > 0.95
    assert similarity[cave[:, None] != cave].mean() < 0.1


@pytest.mark.parametrize(("method", "largest"), list(zip(METHODS, [34, 33], strict=True)))
def test_too_many_dimensions_is_an_error_that_names_the_largest(method, largest):
    club = cl.Graph.from_networkx(nx.karate_club_graph())
    with pytest.raises(ValueError, match=f"largest dim is {largest},"):
        method(club)
    assert np.linalg.matrix_rank(method(club, largest)) == largest


@pytest.mark.parametrize("method", METHODS)
def test_bad_input_is_refused(method):
    for dim in [0, -1, 2.5]:
        with pytest.raises(ValueError, match="dim must be a whole number"):
            method(GRAPHS["random"], dim)
    with pytest.raises(ValueError, match="no edges"):
        method(cl.Graph.from_edges([], range(5)), 2)
    with pytest.raises(
        ValueError, match=r"largest dim is \d{4}, not 7000\. More would need over 6 GB"
    ):
        method(cl.Graph.from_edges([(0, 1)], range(20_000)), 7000)


@pytest.mark.parametrize("dim", [150, 500])
@pytest.mark.parametrize("name", ["singular_vectors", "eigenvectors"])
def test_the_limit_counts_the_bytes_that_the_search_takes(name, dim):
    method = cl.svd_embedding if name == "singular_vectors" else cl.spectral_embedding
    graph = plain(nx.gnm_random_graph(1200, 5000, seed=0))
    tracemalloc.start()
    method(graph, dim)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < getattr(solver, f"bytes_for_{name}")(1200, dim) < 6 * peak


@pytest.mark.parametrize("method", METHODS)
def test_neither_the_graph_nor_global_random_state_changes(method, path):
    graph = weighted(RANDOM)
    before, state = graph.to_dense(), np.random.get_state()  # noqa: NPY002
    pd.testing.assert_frame_equal(method(graph, 4), method(graph, 4), check_exact=True)
    np.testing.assert_array_equal(graph.to_dense(), before)
    np.testing.assert_equal(np.random.get_state(), state)  # noqa: NPY002


@pytest.mark.parametrize(
    "g",
    [
        nx.star_graph(400),
        nx.complete_bipartite_graph(200, 150),
        nx.cycle_graph(400, nx.DiGraph),
        nx.disjoint_union(nx.path_graph(2), nx.empty_graph(400)),
    ],
    ids=["star", "complete bipartite", "one-way ring", "one edge"],
)
def test_the_seed_settles_the_choice_among_equal_singular_values(g):
    first, again, other = (cl.svd_embedding(plain(g), 8, seed=seed) for seed in (0, 0, 1))
    assert first.equals(again)
    assert not np.allclose(first, other, atol=1e-3)


SCRIPT = """
import course_lib as cl
grid = [(f"n{i}", f"n{i + step}") for i in range(400) for step in (1, 20)]
graph = cl.Graph.from_edges(grid)
numbers = [method(graph, 6).to_numpy().tolist() for method in (cl.svd_embedding, cl.spectral_embedding)]
"""


def test_another_process_gets_the_same_numbers(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "123")
    there = subprocess.check_output([sys.executable, "-c", SCRIPT + "print(numbers)"], text=True)
    here = {}
    exec(SCRIPT, here)
    assert there.strip() == str(here["numbers"])
