"""Random graphs and tables, saved by other tools: the original comes back, or a refusal.

A refusal must name an option, and the options that describe the file must then give the original.
"""

import json
import random
import re
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite

import course_lib as cl

# Before 2.0.1, DuckDB calls pandas in a way that pandas 3.1 deprecates.
pytestmark = pytest.mark.filterwarnings("error", "ignore:The inplace keyword:DeprecationWarning")
WORDS = [
    "al",
    "bo",
    "cy",
    "di",
    "ed",
    "flo",
    "gus",
    "hal",
    "ivy",
    "jo",
    "kim",
    "lee",
    "max",
    "ned",
    "oz",
    "pat",
    "quin",
    "Zoë",
    "NA",
    "#tag",
    "C#",
    "007",
]
SPELLINGS = [
    lambda n: n,
    lambda n: n + 1,
    lambda n: 1000 + 37 * n,
    lambda n: f"n{n}",
    lambda n: WORDS[n],
    lambda n: f"{WORDS[n]} {WORDS[n - 1]}".strip("#"),
]
HEADINGS = [
    ("source", "target"),
    ("From", "To"),
    ("node1", "node2"),
    ("user", "friend"),
    ("a", "b"),
]


def random_graph(rng, spaces=True):
    n, spell = rng.randint(6, len(WORDS)), rng.choice(SPELLINGS[: None if spaces else -1])
    g = nx.gnm_random_graph(n, rng.randint(n, 2 * n), rng.randrange(10**6), rng.random() < 0.5)
    weight = rng.choice([lambda: rng.randint(1, 9), lambda: rng.randint(1, 99) / 4])
    nx.set_edge_attributes(g, {edge: weight() for edge in g.edges}, "weight")
    return nx.relabel_nodes(g, spell)


def save_table(rng, table, folder, index=None):
    """Save a table as pandas, Excel or R would. Give the path, and the options that describe it."""
    index = rng.random() < 0.4 if index is None else index
    tool = rng.choice(["pandas"] * 4 + ["excel", "parquet", "write.csv", "write.table"])
    path, sep = folder / "a.csv", rng.choice(",,;\t|")
    if tool == "parquet":
        table.to_parquet(path := folder / "a.parquet")
        return path, {}
    if tool == "excel":
        table.to_excel(path := folder / "a.xlsx", index=index, startrow=rng.choice([0, 2]))
        return path, {"header": True}
    if tool == "pandas":
        options = {"encoding": rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])}
        options |= {"quoting": rng.choice([0, 0, 1, 2]), "decimal": "," if sep == ";" else "."}
        path = folder / rng.choice(["a.csv", "a.txt", "a.csv.gz", "a.csv.zip"])
        table.to_csv(
            path, sep=sep, index=index, lineterminator=rng.choice(["\n", "\r\n"]), **options
        )
        return path, {"header": True, "sep": sep}
    sep = "," if tool == "write.csv" else rng.choice(" \t")
    rows = [[""] * (index and tool == "write.csv") + list(table.columns)]
    rows += [[str(n)] * index + list(row) for n, row in enumerate(table.itertuples(index=False), 1)]
    cells = [
        [f'"{c}"' if isinstance(c, str) else str(c).removesuffix(".0") for c in r] for r in rows
    ]
    path.write_text("".join(sep.join(row) + "\n" for row in cells), "utf-8")
    return path, {"header": True, "sep": sep}


def edge_table(rng, folder):
    g, ends = random_graph(rng), rng.choice(HEADINGS)
    table = nx.to_pandas_edgelist(g, *ends)
    if rng.random() < 0.3:
        table["note"] = [rng.choice(["x;y", "a, b", "new"]) for _ in table.index]
    if rng.random() < 0.3:
        table = table.sample(frac=1, random_state=0)
    if ends[0] in ("source", "From") and rng.random() < 0.5:
        table = table.iloc[:, ::-1]
    path, cure = save_table(rng, table, folder)
    options = {"directed": g.is_directed(), "weight": rng.choice([None, "weight"])}
    return g, path, options, cure | {"source": ends[0], "target": ends[1]}


def bare_list(rng, folder):
    g, path, sep = random_graph(rng, spaces=False), folder / "a.txt", rng.choice(" \t,")
    data, weight = rng.choice(
        [(False, None), (True, "weight"), (["weight"], 2), (["weight"], None)]
    )
    nx.set_edge_attributes(g, "a, b", "kind")
    nx.write_edgelist(g, path, delimiter=sep, data=data)
    cure = {"header": False, "source": 0, "target": 1, "sep": sep}
    return g, path, {"directed": g.is_directed(), "weight": weight}, cure


def gephi_table(rng, folder):
    g = random_graph(rng)
    kind = "Directed" if g.is_directed() else "Undirected"
    rows = [f"{u},{v},{kind},{n},,,{w}\n" for n, (u, v, w) in enumerate(g.edges(data="weight"))]
    text = "Source,Target,Type,Id,Label,timeset,Weight\n" + "".join(rows)
    (folder / "a.csv").write_text(text, "utf-8")
    return g, folder / "a.csv", {"weight": "weight"}, {}


def graph_file(rng, folder):
    suffix = rng.choice(["graphml", "gexf", "gml", "net", "json", "adjlist"])
    g, path = random_graph(rng, spaces=suffix != "adjlist"), folder / f"a.{suffix}"
    if suffix == "json":
        path.write_text(json.dumps(nx.node_link_data(g, edges=rng.choice(["links", "edges"]))))
    else:
        getattr(nx, f"write_{suffix.replace('net', 'pajek')}")(g, path)
    options = {"directed": g.is_directed()} if suffix == "adjlist" else {"weight": "weight"}
    return g, path, options, {}


def matrix(rng, folder):
    g, path, tool = random_graph(rng), folder / "a.csv", rng.choice(["pandas", "numpy", "scipy"])
    if tool == "pandas":
        table = nx.to_pandas_adjacency(g)
        table.to_csv(path, index=rng.random() < 0.7, sep=rng.choice(",;\t"))
    else:
        g = nx.convert_node_labels_to_integers(g, first_label=int(tool == "scipy"))
        if tool == "numpy":
            np.savetxt(path, nx.to_numpy_array(g), rng.choice(["%g", "%.18e"]), rng.choice(" ,"))
        else:
            mmwrite(path := folder / "a.mtx", nx.to_scipy_sparse_array(g))
    return g, path, {"weight": "weight"}, {"matrix": True, "header": tool == "pandas"}


def settled(read, options, cure, refusals):
    try:
        return read(**options)
    except ValueError as error:
        assert any(re.search(rf"\b{name}=", str(error)) for name in cure), error
        refusals.append(str(error))
        return read(**options | cure)


def edge_set(graph):
    pair = tuple if graph.directed else frozenset
    rows = graph.to_frame().iloc[:, :3].itertuples(index=False)
    return graph.directed, {(pair([str(u), str(v)]), w) for u, v, w in rows}


@pytest.mark.parametrize(
    ("write", "bound"),
    [(edge_table, 2), (bare_list, 2), (gephi_table, 0), (graph_file, 0), (matrix, 2)],
)
def test_a_graph_comes_back(tmp_path, write, bound):
    refusals = []
    for seed in range(100):
        g, path, options, cure = write(random.Random(seed), tmp_path)
        graph = settled(partial(cl.read_graph, path), options, cure, refusals)
        expected = cl.Graph.from_networkx(g, options.get("weight") and "weight")
        assert edge_set(graph) == edge_set(expected), seed
    assert len(refusals) <= bound, refusals


@pytest.mark.parametrize("reader", [cl.read_features, cl.read_labels])
def test_a_node_table_comes_back(tmp_path, reader):
    refusals = []
    for seed in range(100):
        rng = random.Random(seed)
        graph, name = (
            cl.Graph.from_networkx(random_graph(rng)),
            rng.choice(["id", "Node", "user", "pupil"]),
        )
        ids = rng.sample(list(graph.nodes), graph.num_nodes)
        classes = rng.choice([["red", "blue"], [0, 1, 2], [True, False], [1.0, 2.0], ["a b", "c"]])
        columns = {
            rng.choice(["label", "club"]): [classes[n % len(classes)] for n in range(len(ids))]
        }
        if reader is cl.read_features:
            columns = {"age": [rng.randint(1, 90) for _ in ids], "x": [rng.gauss() for _ in ids]}
        table = pd.DataFrame({name: ids} | columns)
        path, cure = save_table(rng, table, tmp_path)
        given = rng.choice([graph, graph, None])
        got = settled(partial(reader, path, given), {}, cure | {"id": name}, refusals)
        got = pd.DataFrame(got).loc[ids]
        assert list(got) == list(columns), seed
        for column, values in columns.items():
            assert got[column].tolist() == pytest.approx(values), seed
    assert len(refusals) <= 10, refusals


def test_a_log_comes_back(tmp_path):
    layouts = ["%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M:%S"]
    layouts += ["%d/%b/%Y:%H:%M:%S +0000", "%Y%m%d%H%M", "%y-%m-%d %H:%M", "%a %b %d %H:%M:%S %Y"]
    refusals = []
    for seed in range(48):
        rng, layout = random.Random(seed), layouts[seed % 8]
        times = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.sample(range(10**5), 12), "min")
        wallets, satoshi = rng.sample(range(50), 12), [rng.randrange(10**9) for _ in times]
        log = pd.DataFrame({"from": wallets, "to": 99, "BTC": np.array(satoshi) / 1e8})
        path, _ = save_table(rng, log.assign(time=times.strftime(layout)), tmp_path)
        cure = {"yearfirst": layout[1] == "y", "dayfirst": layout[1] == "d"}
        period = {"start": times.sort_values()[4]}
        kept = np.flatnonzero(times >= period["start"])
        pairs = settled(partial(cl.read_transfers, path), period, cure, refusals)
        assert set(zip(pairs["source"], pairs["total"], pairs["last"], strict=True)) == {
            (wallets[n], satoshi[n], times[n].tz_localize("UTC")) for n in kept
        }
        graph = settled(partial(cl.event_graph, path, "from"), period, cure, refusals)
        assert set(edge_set(graph)[1]) == {
            (frozenset([f"event:{n}", f"from:{wallets[n]}"]), 1) for n in kept
        }
    assert len(refusals) <= 12, refusals  # six logs of 24-01-31, by two readers
