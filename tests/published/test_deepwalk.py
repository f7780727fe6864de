"""DeepWalk's defaults against the published figures."""

import numpy as np
import pandas as pd
import pytest

from course_lib import datasets
from tools.published.deepwalk import blogcatalog_f1, multilabel_f1, planetoid_accuracy


@pytest.mark.published
@pytest.mark.parametrize(
    ("loader", "published"), [(datasets.cora, 0.672), (datasets.citeseer, 0.432)]
)
def test_planetoid_accuracy_reaches_the_published_figure(real, loader, published):
    scores = planetoid_accuracy(real(loader))
    print(loader.__name__, scores)
    assert len(scores) == 3
    assert np.mean(scores) >= published


@pytest.mark.published
def test_blogcatalog_micro_f1_with_half_the_nodes_labelled(real):
    scores = blogcatalog_f1(real(datasets.blogcatalog))
    print("blogcatalog", scores)
    assert np.mean(scores) >= 0.395


def test_the_protocol_gives_each_node_as_many_labels_as_it_has():
    patterns = [[1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1], [0, 1, 1, 1]]
    labels = pd.DataFrame(np.tile(patterns, (50, 1)), np.arange(200) + 7)
    assert multilabel_f1(10.0 * labels[::-1], labels, "micro", seed=0) == 1
    assert multilabel_f1(0.0 * labels, labels, "micro", seed=0) < 0.8
