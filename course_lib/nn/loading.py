"""Read back a saved estimator, in any format that the course has written."""

import io
import json
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch

from course_lib.edge_tables import as_index
from course_lib.nn.gcn import GCNClassifier, GCNLayer
from course_lib.nn.sage import GraphSAGEClassifier, GraphSAGEEmbedding, SAGELayer
from course_lib.nn.saving import FORMAT_VERSION, SCALING
from course_lib.nn.scaling import Scaling
from course_lib.nn.stack import Stack

ESTIMATORS: dict[str, tuple[type, type]] = {
    "GCNClassifier": (GCNClassifier, GCNLayer),
    "GraphSAGEClassifier": (GraphSAGEClassifier, SAGELayer),
    "GraphSAGEEmbedding": (GraphSAGEEmbedding, SAGELayer),
}


def load_model(path: str | PathLike[str], device: str = "cpu") -> Any:
    """Read back what an estimator's ``save`` wrote (elective: your own graph).

    Parameters
    ----------
    path : str or path
        A file from this release of the course, or from any earlier one.
    device : str
        Where to put the network.

    Returns
    -------
    GCNClassifier, GraphSAGEClassifier or GraphSAGEEmbedding
        It is fitted, and predicts as it did when it was saved.

    Examples
    --------
    >>> school = cl.datasets.school()
    >>> cl.GCNClassifier().fit(school.graph, school.graph.degree, school.labels).save("school.model")
    >>> cl.load_model("school.model").classes_.tolist()
    ['band', 'class A', 'class B']
    """
    try:
        arrays = dict(np.load(io.BytesIO(Path(path).expanduser().read_bytes()), allow_pickle=False))
        header = json.loads(str(arrays.pop("header")))
        version, name = header["version"], header["estimator"]
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise ValueError(f"{path} is cut off, or was not written by a model's save().") from error
    if version > FORMAT_VERSION or name not in ESTIMATORS:
        raise ValueError(
            f"{path} holds a {name} in format {version}. Update the course to read it."
        )
    if version == 1:
        # It pulled in no outliers, and its self-loops weighed 1 whatever the edges did.
        unbounded = np.full(len(arrays["shift_"]), np.inf)
        arrays |= {"low_": -unbounded, "high_": unbounded}
        header["self_loop_"] = 1

    estimator, layer = ESTIMATORS[name]
    settings = {key: _with_tuples(value) for key, value in header["parameters"].items()}
    model: Any = estimator(**settings | {"device": device})
    vars(model).update({key: header[key] for key in ("columns_", "self_loop_", "loss_curve_")})
    if header["classes_"] is not None:
        model.classes_ = as_index(_with_tuples(header["classes_"]))
    model.n_features_in_ = header["widths_"][0]
    model.scaling_ = Scaling._make([*(arrays.pop(f"{key}_") for key in SCALING), header["sparse_"]])
    model.network_ = Stack(layer, header["widths_"], settings.get("dropout", 0)).to(device)
    model.network_.load_state_dict({key: torch.tensor(value) for key, value in arrays.items()})
    return model


def _with_tuples(value: Any) -> Any:
    """JSON writes a tuple as a list."""
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
