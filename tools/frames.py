"""Sliders without a kernel: a picture for every position of a figure's controls.

Building a notebook runs :func:`record` in the lesson's kernel. The pictures are kept in docs/frames,
and :func:`with_sliders` puts controls over them for the site and the slides.
"""

import gc
import io
import json
from html import escape
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import ipywidgets
from nbformat import NotebookNode
from PIL import Image

from course_lib.jupyter import STILL, WIDGET
from tools.project import ROOT

FRAMES = ROOT / "docs" / "frames"
MOST_FRAMES = 64  # for one figure


def _file(positions: Any) -> str:
    return "-".join(map(str, positions)) + ".webp"


def panels() -> list[ipywidgets.VBox]:
    """This kernel's figures from ``plots.explore``. Each holds its controls, and then its picture."""
    return [each for each in gc.get_objects() if type(each) is ipywidgets.VBox]


def record(folder: str) -> None:
    """Move the controls of this kernel's figures as a reader would, and save each picture."""
    for panel in panels():
        *controls, picture = panel.children
        options = [control.options for control in controls]
        if prod(map(len, options)) > MOST_FRAMES:
            raise ValueError(f"These controls have over {MOST_FRAMES} positions: {controls}")
        described = [
            {
                "name": control.description,
                "labels": list(map(str, values)),
                "start": values.index(control.value),
                "menu": not control.has_trait("orientation"),
            }
            for control, values in zip(controls, options, strict=True)
        ]
        size = Image.open(io.BytesIO(picture.value)).size
        (place := Path(folder, panel.model_id)).mkdir(parents=True)
        place.with_suffix(".json").write_text(json.dumps({"controls": described, "size": size}))
        for positions in product(*(range(len(values)) for values in options)):
            for control, values, position in zip(controls, options, positions, strict=True):
                control.value = values[position]
            frame = Image.open(io.BytesIO(picture.value)).convert("RGB")
            frame.save(place / _file(positions), quality=80)


def number_figures(notebook: NotebookNode, folder: Path) -> None:
    """Give the recorded figures lasting names, and note their controls in the notebook."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    figures = [out for out in outputs if {WIDGET, "image/png"} <= set(out.get("data", {}))]
    for number, output in enumerate(figures, start=1):
        place = folder / output.data[WIDGET]["model_id"]
        notes = place.with_suffix(".json")
        output.metadata["sliders"] = json.loads(notes.read_text()) | {"figure": number}
        notes.unlink()
        place.rename(folder / str(number))


def _control(name: str, labels: list[str], start: int, menu: bool) -> str:
    if menu:
        options = "".join(
            f'<option value="{at}"{" selected" * (at == start)}>{escape(label)}</option>'
            for at, label in enumerate(labels)
        )
        return f'<label><span>{escape(name)}</span><select autocomplete="off">{options}</select></label>'
    return (
        f'<label><span>{escape(name)}</span><input type="range" max="{len(labels) - 1}" '
        f'value="{start}" autocomplete="off" aria-label="{escape(name)}" '
        f'data-labels="{escape(json.dumps(labels))}">'
        f'<span aria-hidden="true">{escape(labels[start])}</span></label>'
    )


def with_sliders(notebook: NotebookNode, name: str, up: str) -> None:
    """Turn the still pictures of the notebook called ``name`` into HTML for sliders.js.

    ``up`` leads from the page to the folder that holds a copy of docs/frames, such as ``"../"``.
    """
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        cell.outputs = [output for output in cell.outputs if output.get("data") != STILL]
    for output in (output for cell in cells for output in cell.outputs):
        if sliders := output.get("metadata", {}).get("sliders"):
            controls, (width, height) = sliders["controls"], sliders["size"]
            first = _file(control["start"] for control in controls)
            html = (
                f'<figure class="sliders">{"".join(_control(**each) for each in controls)}'
                f'<img src="{up}frames/{name}/{sliders["figure"]}/{first}" width="{width}" '
                f'height="{height}" alt="{escape(output.metadata["image/png"]["alt"])}"></figure>'
            )
            output.update(data={"text/html": html}, metadata={})
