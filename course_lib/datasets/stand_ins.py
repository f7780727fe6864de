"""Ask for a real data set or else its stand-in, and say which one arrived."""

import re
from collections.abc import Callable
from html import escape
from typing import Protocol, TypeVar

from course_lib.datasets.downloads import DataUnavailableError

STAND_INS: set[str] = set()  # the names of those that this process has handed out
STYLE = "padding: 12px 16px; border: 3px solid #D55E00; background-color: #FFF1D6; color: #222222"


class Named(Protocol):
    """What every data set tells about itself."""

    @property
    def name(self) -> str:
        """The name that figures carry."""

    @property
    def real(self) -> bool:
        """True for the set that the lessons' text describes, false for a stand-in."""


Loaded = TypeVar("Loaded", bound=Named)


def real_or_stand_in(real: Callable[[], Loaded], stand_in: Callable[[], Loaded]) -> Loaded:
    """Call ``real``; if its data cannot be had, show a banner and call ``stand_in`` (lesson 01).

    A file with the wrong hash stays an error. A figure that carries a stand-in's name says that the
    text describes the real set.

    Parameters
    ----------
    real, stand_in : function
        Two loaders that take no arguments and return the same kind of data set.

    Returns
    -------
    data set
        Its attribute ``real`` says which of the two it is.

    Examples
    --------
    >>> cl.datasets.real_or_stand_in(cl.datasets.umls, cl.datasets.umls).real
    True
    """
    try:
        return real()
    except DataUnavailableError as error:
        from IPython.display import display

        data = stand_in()
        STAND_INS.add(data.name)
        rest = (
            f"{data.name}. The text describes the real set, so your numbers and pictures will "
            f"differ from it, and some of its conclusions may not hold. {error} Then restart the "
            "kernel."
        )
        html = re.sub("`(.*?)`", r"<code>\1</code>", escape(rest))
        banner = f'<div role="alert" style="{STYLE}"><strong>Stand-in data</strong>: {html}</div>'
        display({"text/html": banner, "text/plain": f"Stand-in data: {rest}"}, raw=True)
        return data
