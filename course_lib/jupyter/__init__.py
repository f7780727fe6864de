"""A Jupyter Server extension: a lesson is saved without the widgets that die with its kernel.

Reopened, each would read "model not found". A slider's figure is saved as its still picture.
"""

from typing import Any

WIDGET = "application/vnd.jupyter.widget-view+json"


def drop_widgets(notebook: dict[str, Any]) -> None:
    """Replace each widget in a notebook by its picture, or by nothing if it has none."""
    for cell in notebook["cells"]:
        for output in list(cell.get("outputs", [])):
            data = output.get("data", {})
            if data.pop(WIDGET, None) and "image/png" not in data:
                cell["outputs"].remove(output)  # such as a progress bar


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
