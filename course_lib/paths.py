"""Where the notebooks, the manual and the shipped data are, in a checkout and in an installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

SHIPPED_DATA = _ROOT / "data"
DOCS = _ROOT / "docs"
NOTEBOOKS = _ROOT / "notebooks"
