"""Write a fitted estimator to a file, without pickle. The format is in docs/own-data.md."""

import json
from os import PathLike
from typing import Any

import numpy as np

from course_lib.whole_files import draft_of

FORMAT_VERSION = 2
SCALING = ("low", "high", "shift", "factor")


def save_model(model: Any, path: str | PathLike[str]) -> None:
    """Write a NumPy ``.npz`` archive of the weights and a JSON header, under exactly this name."""
    header = {
        "version": FORMAT_VERSION,
        "estimator": type(model).__name__,
        "parameters": model.get_params() | {"device": "cpu"},
        "classes_": model.classes_.tolist() if hasattr(model, "classes_") else None,
        "widths_": model.network_.widths,
        "columns_": model.columns_,
        "sparse_": model.scaling_.sparse,
        "self_loop_": getattr(model, "self_loop_", None),
        "loss_curve_": model.loss_curve_,
    }
    arrays = {name: value.cpu().numpy() for name, value in model.network_.state_dict().items()}
    arrays |= {f"{name}_": getattr(model.scaling_, name) for name in SCALING}
    with draft_of(path) as draft, draft.open("wb") as file:
        np.savez(file, header=json.dumps(header, default=_plain), **arrays)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise ValueError(f"{value!r} cannot be saved. Use text, numbers or booleans as labels.")
