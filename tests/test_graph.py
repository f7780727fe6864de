from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import course_lib as cl

pairs = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=30)


@given(pairs, st.booleans())
def test_the_matrix_is_networkxs_without_loops(edges, directed):
    graph = cl.Graph.from_edges(edges, directed=directed)
    g = (nx.DiGraph if directed else nx.Graph)(edges)
    g.remove_edges_from(list(nx.selfloop_edges(g)))
    assert list(graph.nodes) == sorted(g)
    assert graph.num_edges == g.number_of_edges()
    np.testing.assert_array_equal(graph.to_dense(), nx.to_numpy_array(g, sorted(g)))
    assert graph.adjacency.has_canonical_format


@given(pairs, st.booleans())
def test_networkx_round_trip(edges, directed):
    graph = cl.Graph.from_edges(edges, range(11, -1, -1), directed, count_repeats=True)
    back = cl.Graph.from_networkx(graph.to_networkx(), weight="weight")
    assert (list(back.nodes), back.directed) == (list(graph.nodes), directed)
    np.testing.assert_array_equal(back.to_dense(), graph.to_dense())


@given(pairs, st.booleans(), st.permutations(range(10)))
def test_a_subgraph_is_a_submatrix(edges, directed, order):
    graph = cl.Graph.from_edges(edges, range(10), directed, count_repeats=True)
    kept = order[:6]
    np.testing.assert_array_equal(
        graph.subgraph(kept).to_dense(), graph.to_dense()[np.ix_(kept, kept)]
    )


def test_ids_are_kept_as_given():
    ids = ["007", "7", "NA", "Zoë", 1234567890123456789]
    assert set(cl.Graph.from_edges(pairwise(ids)).nodes) == set(ids)


@pytest.mark.parametrize("big", [2**62 + 1, 2**63 + 1])
def test_long_numbers_are_not_rounded_by_their_company(big):
    graph = cl.Graph.from_edges([(1, big, 0.5), (2, big + 1, 1.5)], weight=2)
    assert graph.nodes.tolist() == [1, 2, big, big + 1]
    assert graph.neighbours(big + 1).tolist() == [2]


def test_tuples_can_be_ids():
    graph = cl.Graph.from_networkx(nx.grid_2d_graph(2, 2))
    assert graph.neighbours((0, 0)).tolist() == [(0, 1), (1, 0)]


def test_an_edge_listed_both_ways_is_one_edge():
    assert cl.Graph.from_edges([("a", "b"), ("b", "a")]).to_dense().tolist() == [[0, 1], [1, 0]]
    weighted = cl.Graph.from_edges([("a", "b", 3), ("b", "a", 3)], weight=2)
    assert weighted.to_dense().tolist() == [[0, 3], [3, 0]]


def test_weights_are_used_only_when_named():
    club = nx.karate_club_graph()
    for weight in [None, "weight"]:
        ours = cl.Graph.from_networkx(club, weight).to_dense()
        np.testing.assert_array_equal(ours, nx.to_numpy_array(club, weight=weight))


def test_named_ends_win_over_position():
    table = pd.DataFrame({"Id": [9], "Target": ["b"], "Source": ["a"]})
    assert cl.Graph.from_edges(table, directed=True).to_dense().tolist() == [[0, 1], [0, 0]]


def test_edge_features_follow_their_edges():
    table = pd.DataFrame({"u": ["c", "b"], "v": ["b", "a"], "weight": [5.0, 7.0]})
    graph = cl.Graph.from_edges(table, edge_features=["weight"]).subgraph(["c", "b", "a"])
    assert graph.edge_features["weight"].to_dict() == {("c", "b"): 5, ("b", "a"): 7}
    data = graph.to_pyg()
    assert data.edge_index.T.tolist() == [[0, 1], [1, 2], [1, 0], [2, 1]]
    assert data.edge_attr.ravel().tolist() == [5, 7, 5, 7]
    assert data.edge_weight.tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ([(1,), (2,)], {}, "one column"),
        ([(1, 2), (3, None)], {}, "lack a source or a target in rows 1"),
        ([(1, 2, -4)], {"weight": 2}, "negative.*-4"),
        ([(1, 2, "x")], {"weight": 2}, "not numbers: 'x'"),
        ([(1, 2, 1), (2, 1, 5)], {"weight": 2}, "between 1, 2 .* different values"),
        ([(1, 2)], {"weight": "w"}, "no column 'w'"),
        ([(1, 2)], {"nodes": [1]}, "not nodes of the graph: 2"),
        ([(1, 2)], {"nodes": [1, 2, 2]}, "twice: 2"),
    ],
)
def test_bad_edges_get_a_clear_error(edges, options, message):
    with pytest.raises(ValueError, match=message):
        cl.Graph.from_edges(edges, **options)


def test_a_dense_view_of_a_million_nodes_is_refused():
    with pytest.raises(ValueError, match="8,000 GB"):
        cl.Graph.from_edges([(0, 1)], nodes=range(1_000_000)).to_dense()


@pytest.mark.parametrize("names", [("to", "from"), ("Target", "Source"), ("dst_id", "src_id")])
def test_named_ends_are_found_in_either_order_as_in_a_file(names, tmp_path):
    table = pd.DataFrame([("b", "a"), ("c", "a")], columns=names)
    table.to_csv(tmp_path / "edges.csv", index=False)
    for graph in (
        cl.Graph.from_edges(table, directed=True),
        cl.read_graph(tmp_path / "edges.csv", directed=True),
    ):
        assert graph.neighbours("a").tolist() == ["b", "c"]


EDGE_INDEX = [[0, 1, 1, 2], [1, 0, 2, 1]]


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (EDGE_INDEX, "from_pyg"),
        (np.array(EDGE_INDEX), "from_pyg"),
        (torch.tensor(EDGE_INDEX)[:, :2], "from_pyg"),
        (1 - np.eye(4), "from_matrix"),
        (nx.to_pandas_adjacency(nx.path_graph("abc")), "from_matrix"),
        (csr_array(1 - np.eye(2)), "from_matrix"),
        (nx.path_graph(3), "from_networkx"),
    ],
)
def test_another_layout_is_not_taken_for_a_list_of_edges(edges, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cl.Graph.from_edges(edges)


@given(pairs, st.booleans())
def test_matrix_and_pyg_round_trips(edges, directed):
    graph = cl.Graph.from_edges(edges, range(11, -1, -1), directed, count_repeats=True)
    dense = graph.to_dense()
    shuffled = pd.DataFrame(dense, graph.nodes.tolist(), graph.nodes.tolist()).sort_index(axis=1)
    for back in [
        cl.Graph.from_matrix(dense, graph.nodes),
        cl.Graph.from_matrix(graph.adjacency, graph.nodes),
        cl.Graph.from_matrix(shuffled),
        cl.Graph.from_pyg(graph.to_pyg(), graph.nodes, "edge_weight"),
    ]:
        assert back.nodes.equals(graph.nodes)
        assert back.directed == (dense != dense.T).any()
        np.testing.assert_array_equal(back.to_dense(), dense)
    np.testing.assert_array_equal(cl.Graph.from_pyg(graph.to_pyg()).to_dense(), dense > 0)


def test_rounding_does_not_make_a_matrix_directed_and_a_diagonal_is_dropped():
    graph = cl.Graph.from_matrix([[5, 0.1 + 0.2], [0.3, 0]])
    assert (graph.directed, graph.num_edges, graph.to_dense()[0, 0]) == (False, 1, 0)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.ones((2, 3)), r"shape \(2, 3\)"),
        ([[0, 1], [-1, 0]], r"negative.*\(1, 0\)"),
        ([[0, np.nan], [1, 0]], "missing"),
        (pd.DataFrame(1, list("ab"), list("ac")), "differ in 'b', 'c'"),
    ],
)
def test_a_bad_matrix_gets_a_clear_error(matrix, message):
    with pytest.raises(ValueError, match=message):
        cl.Graph.from_matrix(matrix)


def test_two_columns_that_share_no_id_are_two_sides_in_every_part_of_the_graph():
    graph = cl.Graph.from_edges([("z", "a"), ("b", "y")], list("abyzq"))
    assert graph.sides.tolist() == [-1, 1, -1, 1, 0]
    assert graph.with_edges([False, False]).subgraph(list("za")).sides.tolist() == [1, -1]
    assert cl.Graph.from_edges([(0, 1), (1, 2)]).sides is None


@pytest.mark.parametrize("holder", [pd.Series, np.array])
def test_a_graph_keeps_its_ids_when_the_callers_change(holder):
    ids = holder([5, 6, 7])
    graph = cl.Graph.from_edges([(5, 6)], nodes=ids)
    ids[0] = 9
    assert graph.nodes.tolist() == [5, 6, 7]
