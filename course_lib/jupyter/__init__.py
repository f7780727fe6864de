"""A Jupyter Server extension: a lesson is saved without the widgets that die with its kernel.

Reopened, each would read "model not found". A slider's figure is saved as its still picture.
"""

from typing import Any

WIDGET = "application/vnd.jupyter.widget-view+json"
STILL = {"text/markdown": "*A still picture. Run the notebook down to here to get its controls.*"}


def drop_widgets(notebook: dict[str, Any]) -> None:
    """Replace each widget in a notebook by its picture and a caption, or by nothing if it has none."""
    for cell in notebook["cells"]:
        if "outputs" in cell:
            cell["outputs"] = [kept for output in cell["outputs"] for kept in _lasting(output)]


def _lasting(output: dict[str, Any]) -> list[dict[str, Any]]:
    if not output.get("data", {}).pop(WIDGET, None):
        return [output]
    if "image/png" not in output["data"]:
        return []  # such as a progress bar
    return [output, {"output_type": "display_data", "data": dict(STILL), "metadata": {}}]


def before_saving(model: dict[str, Any], **_: Any) -> None:
    """Leave alone any notebook that does not use the course, or that stores its widgets' state."""
    if model.get("type") == "notebook" and (notebook := model.get("content")):
        ours = any("course_lib" in "".join(cell["source"]) for cell in notebook["cells"])
        if ours and "widgets" not in notebook["metadata"]:
            drop_widgets(notebook)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    # Wait until every extension has loaded, since jupytext's replaces the contents manager.
    server.io_loop.add_callback(
        lambda: server.contents_manager.register_pre_save_hook(before_saving)
    )
