"""The event graph, from tables and from files as people save them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import course_lib as cl

LOG = pd.DataFrame(
    {
        "time": [f"2024-01-31 {clock}" for clock in ["09:00", "09:30", "10:00", "11:00"]],
        "ip": ["10.0.0.1", "10.0.0.1", "10.0.0.2", None],
        "device": ["007", "7", "TV", "007"],
    }
)
ENTITIES = ["ip", "device"]
LINKS = {
    "event:0": {"ip:10.0.0.1", "device:007"},
    "event:1": {"ip:10.0.0.1", "device:7"},
    "event:2": {"ip:10.0.0.2", "device:TV"},
    "event:3": {"device:007"},
}


def links(graph):
    return {node: set(graph.neighbours(node)) for node in graph.nodes if node.startswith("event:")}


def test_events_link_to_their_entities_and_to_nothing_else():
    graph = cl.event_graph(LOG, ENTITIES)
    assert links(graph) == LINKS
    assert (graph.num_nodes, graph.num_edges, graph.directed) == (9, 7, False)
    assert set(graph.neighbours("device:007")) == {"event:0", "event:3"}


@pytest.mark.parametrize(
    "empty", ["", "  ", "\t", "\u00a0", None, np.nan, pd.NA, "-", "NULL", "NA"]
)
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_an_empty_cell_links_to_nothing(empty, dtype):
    log = pd.DataFrame({"ip": [empty, empty, " a", "a "], "device": [empty] * 4}, dtype=dtype)
    degrees = {"event:0": 0, "event:1": 0, "event:2": 1, "event:3": 1, "ip:a": 2}
    assert cl.event_graph(log, ENTITIES).degree.to_dict() == degrees


def test_one_value_in_two_columns_is_two_nodes_and_neither_is_an_event():
    graph = cl.event_graph(pd.DataFrame({"ip": [0, 1], "device": [1, 0]}), ENTITIES)
    assert links(graph) == {"event:0": {"ip:0", "device:1"}, "event:1": {"ip:1", "device:0"}}


def test_numbers_are_spelt_as_given():
    big = 2**62
    log = pd.DataFrame({"ip": [7, None, 0], "device": pd.array([big, big + 1, None], "Int64")})
    names = ["ip:7", "ip:0", f"device:{big}", f"device:{big + 1}"]
    assert cl.event_graph(log, ENTITIES).nodes[3:].tolist() == names


def test_columns_match_in_any_letter_case():
    shouted = LOG.rename(columns=str.upper)
    assert links(cl.event_graph(shouted, ENTITIES, start="2024-01-01")) == LINKS


def test_events_come_first_and_features_follow_their_index():
    log = LOG.assign(seconds=[1.0, 2, 3, 4]).iloc[[2, 0, 3, 1]]
    graph = cl.event_graph(log, "ip")
    features = log[["seconds"]].rename(index="event:{}".format).reindex(graph.nodes, fill_value=0)
    assert graph.nodes[:4].tolist() == ["event:2", "event:0", "event:3", "event:1"]
    assert features["seconds"].tolist() == [3, 1, 4, 2, 0, 0]


@pytest.mark.parametrize(
    ("start", "end", "kept"),
    [
        ("2024-01-31 09:30", "2024-01-31 11:00", [1, 2]),
        (None, "2024-01-31 09:30", [0]),
        (pd.Timestamp("2024-01-31 10:00"), None, [2, 3]),
        (pd.Timestamp("2024-01-31 12:00+01:00"), None, [3]),
    ],
)
def test_a_period_holds_its_start_and_not_its_end(start, end, kept):
    naive = pd.to_datetime(LOG["time"])
    for times in [LOG["time"], naive, naive.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")]:
        graph = cl.event_graph(LOG.assign(time=times), ENTITIES, start=start, end=end)
        assert links(graph) == {f"event:{row}": LINKS[f"event:{row}"] for row in kept}
        assert graph.degree.min() > 0  # no entity is left over from outside the period


def test_an_ambiguous_date_needs_dayfirst():
    log = pd.DataFrame({"time": ["01/02/2024", "02/01/2024"], "ip": ["a", "b"]})
    with pytest.raises(ValueError, match="dayfirst"):
        cl.event_graph(log, "ip", start="2024-02-01")
    graph = cl.event_graph(log, "ip", start="2024-02-01", dayfirst=True)
    assert graph.nodes.tolist() == ["event:0", "ip:a"]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("log.csv", lambda path: LOG.to_csv(path, index=False)),
        ("log.csv.gz", lambda path: LOG.to_csv(path, index=False, sep=";", encoding="utf-8-sig")),
        ("log.tsv", lambda path: LOG.to_csv(path, index=False, sep="\t", lineterminator="\r\n")),
        ("log.parquet", LOG.to_parquet),
        ("log.xlsx", lambda path: LOG.to_excel(path, index=False)),
    ],
)
def test_a_file_gives_the_same_graph(tmp_path, name, save):
    save(tmp_path / name)
    assert links(cl.event_graph(tmp_path / name, ENTITIES, end="2024-02-01")) == LINKS


def test_an_error_names_the_file_and_its_columns(tmp_path):
    LOG.to_csv(path := tmp_path / "log.csv", index=False)
    with pytest.raises(ValueError, match=r"log\.csv: .*'browser'.*'device'"):
        cl.event_graph(str(path), ["browser"])


@pytest.mark.parametrize(
    ("log", "settings", "words"),
    [
        (LOG.head(0), {}, "holds no events"),
        (LOG, {"entities": []}, "one or more entity columns"),
        (LOG, {"entities": ["ip", "IP"]}, "each of them once"),
        (LOG, {"time": "when", "start": "2024-01-01"}, "no column 'when'"),
        (LOG, {"start": "2024-02-01"}, "events run from 2024-01-31 09:00"),
        (LOG, {"start": "soon"}, "'soon'"),
        (LOG.assign(time=[*LOG["time"][:3], ""]), {"end": "2025-01-01"}, "empty in rows 3"),
        (pd.concat([LOG, LOG]), {}, "reset_index"),
        (LOG.assign(event=1), {"entities": "event"}, "called 'event:1'"),
    ],
)
def test_bad_input_names_its_cause(log, settings, words):
    with pytest.raises(ValueError, match=words):
        cl.event_graph(log, **{"entities": ENTITIES} | settings)


@given(st.lists(st.tuples(*[st.sampled_from(["", "a", "b", "0", "Zoë"])] * 2), min_size=1))
def test_two_steps_count_the_entities_that_two_events_share(rows):
    matrix = cl.event_graph(pd.DataFrame(rows, columns=ENTITIES), ENTITIES).to_dense()
    shared = [[sum(x == y != "" for x, y in zip(a, b, strict=True)) for b in rows] for a in rows]
    assert (matrix @ matrix)[: len(rows), : len(rows)].tolist() == shared


def test_a_word_for_a_gap_may_be_declared_an_entity():
    log = pd.DataFrame({"region": ["NA", "-"]})
    assert cl.event_graph(log, "region", missing=["-"]).nodes[2:].tolist() == ["region:NA"]


def test_a_web_log(saved):
    row = "{}/May/2015:10:05:03 +0000,1.2.3.4,Mozilla/5.0 (X11; Linux; rv:2)\n"
    path = saved("time,ip,agent\n" + row.format(17) + row.format(18))
    graph = cl.event_graph(path, "agent", start="18 May 2015")
    assert graph.nodes.tolist() == ["event:1", "agent:Mozilla/5.0 (X11; Linux; rv:2)"]


@pytest.mark.parametrize("start", ["2020", "2020-01", "1 Jan 2020", "20200101", 1577836800])
def test_events_and_transfers_read_a_period_alike(start):
    log = pd.DataFrame({"from": [1, 2], "to": 3, "BTC": 1, "time": ["2019-12-31", "2020-01-01"]})
    assert cl.event_graph(log, "from", start=start).nodes.tolist() == ["event:1", "from:2"]
    assert cl.read_transfers(log, start=start)["source"].tolist() == [2]


@pytest.mark.parametrize("never", ["9999-12-31", "31 Dec 9999 10:30"])
def test_times_may_lie_centuries_away(never):
    log = pd.DataFrame({"time": ["1500-01-01", "2024-01-01", never], "ip": ["a", "b", "c"]})
    graph = cl.event_graph(log, "ip", start="1 Jan 1600", end=never)
    assert graph.nodes.tolist() == ["event:1", "ip:b"]
