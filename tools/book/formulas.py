"""A Sphinx extension that lets formulas set side by side go one under another on a phone."""

import re

from docutils import nodes
from sphinx.application import Sphinx


def parts(formula: str) -> list[str]:
    r"""Split TeX at each ``\quad`` or ``\qquad``, unless that would cut a group or an environment."""
    pieces = [piece.strip() for piece in re.split(r"\\q?quad\b", formula) if piece.strip()]
    pairs = [("{", "}"), (r"\begin", r"\end"), (r"\left", r"\right")]
    whole = all(
        piece.count(opening) - piece.count(f"{opening}arrow")
        == piece.count(closing) - piece.count(f"{closing}arrow")
        for piece in pieces
        for opening, closing in pairs
    )
    return pieces if whole else [formula]


def split_formulas(_app: Sphinx, tree: nodes.document) -> None:
    for block in list(tree.findall(nodes.math_block)):
        if len(pieces := parts(block.astext())) > 1:
            blocks = [nodes.math_block(piece, piece, **block.attributes) for piece in pieces]
            block.replace_self(nodes.container("", *blocks, classes=["formulas"]))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", split_formulas)
