"""Make figures in the course's style and show them, still or with sliders."""

import io
from base64 import b64encode
from collections.abc import Callable
from typing import Any

import ipywidgets
import matplotlib as mpl
from IPython.display import display
from matplotlib.figure import Figure

from course_lib.datasets.stand_ins import STAND_INS
from course_lib.jupyter import WIDGET

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000"]
GREY = "#999999"
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "image.cmap": "cividis",
}


def figure(
    columns: int = 1, rows: int = 1, size: tuple[float, float] | None = None, **shared: Any
) -> Any:
    """Make a figure and its axes in the course's style (lesson 01).

    The style becomes matplotlib's default for this kernel, so that legends and images follow it.

    Parameters
    ----------
    columns, rows : int
        The grid of panels. Unlike in ``plt.subplots``, the columns come first.
    size : pair of float, optional
        The width and height in inches. By default they suit the grid.
    **shared : dict
        Passed to ``Figure.subplots``, such as ``sharey`` and ``width_ratios``.

    Returns
    -------
    fig : matplotlib.figure.Figure
        Pass it to :func:`show`. ``plt.show`` does not know of it.
    axes : matplotlib.axes.Axes, or an array of them
        One for each panel.

    Examples
    --------
    >>> fig, axes = cl.plots.figure(3, 2)
    >>> axes.shape
    (2, 3)
    """
    mpl.rcParams.update(STYLE)
    fig = Figure(size or (min(2.4 + 3.6 * columns, 10), 3.6 * rows), dpi=96, layout="constrained")
    return fig, fig.subplots(rows, columns, **shared)


def show(fig: Figure, alt: str, data: str | None = None) -> None:
    """Display a figure in a notebook, with its alt text and the name of its data (lesson 01).

    Parameters
    ----------
    fig : matplotlib.figure.Figure
        As from :func:`figure`.
    alt : str
        What the figure shows, for a reader who cannot see it.
    data : str, optional
        The data set's ``name``, for a corner. A stand-in's name comes with a notice that it is one.

    Examples
    --------
    >>> school = cl.datasets.school()
    >>> fig, ax = cl.plots.figure()
    >>> bars = ax.hist(school.graph.degree)
    >>> cl.plots.show(fig, "Most pupils have five friends.", school.name)  # doctest: +ELLIPSIS
    {...'Most pupils have five friends.'}
    """
    _display(_png(fig, data), alt, {})


def explore(
    draw: Callable[..., Figure], alt: str, data: str | None = None, **controls: Any
) -> None:
    """Display a figure in a notebook, and redraw it as its controls move (lesson 01).

    Where no kernel runs, the first figure stays as a still picture.

    Parameters
    ----------
    draw : function
        Takes each control's value by name, and returns a new figure.
    alt : str
        What the figure shows, for a reader who cannot see it.
    data : str, optional
        The data set's ``name``, for a corner. A stand-in's name comes with a notice that it is one.
    **controls : ipywidgets.Widget or tuple
        A widget, or a pair of a list of options and the one to start at, which makes a slider.

    Examples
    --------
    >>> def draw(power):
    ...     fig, ax = cl.plots.figure()
    ...     ax.plot([x**power for x in range(10)])
    ...     return fig
    >>> cl.plots.explore(draw, "A rising curve.", power=([1, 2, 3], 2))  # doctest: +ELLIPSIS
    {...'A rising curve.'...}
    """
    for name, control in controls.items():
        if not isinstance(control, ipywidgets.Widget):
            options, start = control
            control = controls[name] = ipywidgets.SelectionSlider(
                options=list(options), value=start
            )
        control.description = control.description or name.replace("_", " ")
        control.style.description_width = "initial"
        if control.has_trait("continuous_update"):
            control.continuous_update = False
    picture = ipywidgets.Image(
        format="png", layout={"max_width": "100%", "align_self": "flex-start"}
    )

    def redraw(_change: Any = None) -> None:
        picture.value = _png(draw(**{name: each.value for name, each in controls.items()}), data)

    redraw()
    for control in controls.values():
        control.observe(redraw, "value")
    panel = ipywidgets.VBox([*controls.values(), picture])
    view = {"model_id": panel.model_id, "version_major": 2, "version_minor": 0}
    _display(bytes(picture.value), alt, {WIDGET: view})


def _png(fig: Figure, data: str | None) -> bytes:
    if data:
        note, style = f"Data: {data}", {"size": 8, "color": "#555555"}
        if any(name in data for name in STAND_INS):
            note += "\nThis is a stand-in. The text describes the real set."
            style = {"size": 9, "color": "#A04000", "weight": "bold"}
        fig.supxlabel(note, x=0.995, ha="right", parse_math=False, **style)
    picture = io.BytesIO()
    fig.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


def _display(png: bytes, alt: str, others: dict[str, Any]) -> None:
    bundle = others | {"image/png": b64encode(png).decode(), "text/plain": alt}
    display(bundle, metadata={"image/png": {"alt": alt}}, raw=True)
