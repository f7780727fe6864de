"""Saved models, in the present format and in every earlier one."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import course_lib as cl
from tests.nn.test_estimator import FEATURES, GRAPH, LABELS, WORDS

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("features", [FEATURES, WORDS], ids=["table", "words"])
@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        LABELS == "band",
        LABELS.str.len().astype("category"),
        LABELS.map(lambda name: (name, (1, 2))),
    ],
)
def test_a_saved_classifier_predicts_the_same(model, features, labels, tmp_path):
    model.fit(GRAPH, features, labels).save(tmp_path / "school.model")
    loaded = cl.load_model(tmp_path / "school.model")
    assert loaded.get_params() == model.get_params()
    pd.testing.assert_frame_equal(
        loaded.predict_proba(GRAPH, features), model.predict_proba(GRAPH, features)
    )


def test_a_saved_embedding_transforms_the_same(tmp_path):
    model = cl.GraphSAGEEmbedding(dim=4, epochs=3).fit(GRAPH, FEATURES)
    model.save(tmp_path / "m")
    pd.testing.assert_frame_equal(
        cl.load_model(tmp_path / "m").transform(GRAPH, FEATURES), model.transform(GRAPH, FEATURES)
    )


@pytest.mark.parametrize("name", ["GCNClassifier", "GraphSAGEClassifier"])
def test_files_in_format_1_still_open(name):
    model = cl.load_model(SAVED / f"{name}-format-1.npz")
    assert model.predict(GRAPH, WORDS).to_dict() == LABELS.to_dict()


def test_foreign_and_future_files_are_refused(model, tmp_path):
    path = tmp_path / "m.npz"
    model.fit(GRAPH, FEATURES, LABELS).save(path)
    for content in [b"", b"<html>", path.read_bytes()[:500]]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match="cut off, or was not written"):
            cl.load_model(path)
    np.savez(path, header=np.array([{"pickled": True}]))
    with pytest.raises(ValueError, match="was not written"):
        cl.load_model(path)
    np.savez(path, header=json.dumps({"version": 3, "estimator": "GCNClassifier"}))
    with pytest.raises(ValueError, match="Update the course"):
        cl.load_model(path)


@pytest.mark.parametrize(
    "name", ["weighted-table", "weighted-words", "sage-words", "embedding-table"]
)
def test_format_1_gives_the_numbers_that_its_release_gave_even_when_saved_again(name, tmp_path):
    """The weights are far from 1, and one feature far outside the range that was fitted."""
    edges = nx.to_pandas_edgelist(nx.karate_club_graph())
    graph = cl.Graph.from_edges(edges.assign(weight=edges["weight"] / 100), weight="weight")
    released = np.load(SAVED / "format-1-outputs.npz")
    x = released[name.split("-")[1]]
    x[3, -1] *= 50
    old = cl.load_model(SAVED / f"{name}-format-1.npz")
    old.save(tmp_path / "again")
    for model in old, cl.load_model(tmp_path / "again"):
        outputs = getattr(model, "predict_proba", model.transform)(graph, x)
        np.testing.assert_allclose(outputs, released[name], atol=1e-5)


def test_settings_changed_after_fit_do_not_change_what_is_saved(model, tmp_path):
    expected = model.fit(GRAPH, FEATURES, LABELS).predict_proba(GRAPH, FEATURES)
    model.set_params(hidden=(), scale=False).save(tmp_path / "m")
    got = cl.load_model(tmp_path / "m").predict_proba(GRAPH, FEATURES)
    pd.testing.assert_frame_equal(got, expected)


def test_labels_that_cannot_be_saved_are_refused_and_the_old_file_stays(model, tmp_path):
    (tmp_path / "m").write_text("earlier")
    model.fit(GRAPH, FEATURES, pd.to_datetime(LABELS.str.len(), unit="D"))
    with pytest.raises(ValueError, match="cannot be saved"):
        model.save(tmp_path / "m")
    assert (tmp_path / "m").read_text() == "earlier"


def test_a_tilde_means_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    cl.load_model(SAVED / "GCNClassifier-format-1.npz").save("~/m")
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    assert cl.load_model("~/m").predict(GRAPH, WORDS).to_dict() == LABELS.to_dict()
