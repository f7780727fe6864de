"""A Sphinx extension that links each lesson that a page names."""

import re
from pathlib import PurePosixPath

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from tools.book.contents import NOTEBOOKS

STEMS = {PurePosixPath(page).name: page for page in NOTEBOOKS}
PAGES = STEMS | {stem[:2]: page for stem, page in STEMS.items() if stem[:2].isdigit()}
PAGES["pytorch_appendix"] = PAGES["appendix_pytorch"]
NUMBER = r"(0\d)(?![\w/-]|[.,:]\d)"  # and not the start of a date, a time or a decimal
IN_LESSONS = re.compile(rf"\b[Ll]essons?\s{NUMBER}")
IN_THE_MANUAL = re.compile(
    rf"{IN_LESSONS.pattern}|(?<![\w:.,/-]){NUMBER}|elective: ([a-z ]+)|(PyTorch\sappendix)"
)
LEFT_ALONE = (nodes.reference, nodes.title, nodes.FixedTextElement, nodes.literal, nodes.math)


def page_named(name: str) -> str | None:
    """The page that goes by a name such as ``03``, ``scaling_up`` or ``Your own graph``."""
    return PAGES.get("_".join(name.lower().split()))


def _is_prose(node: nodes.Node) -> bool:
    parent = node.parent
    return parent is None or (not isinstance(parent, LEFT_ALONE) and _is_prose(parent))


def link_lessons(app: Sphinx, tree: nodes.document, here: str) -> None:
    """Link "lesson 03" anywhere, and in the manual a bare number or a notebook's name too."""

    def link(name: str, label: nodes.Node) -> nodes.Node:
        page = page_named(name)
        return (
            make_refnode(app.builder, here, page, None, label) if page and page != here else label
        )

    in_manual = here not in NOTEBOOKS
    for node in list(tree.findall(lambda node: isinstance(node, nodes.Text | nodes.literal))):
        if not _is_prose(node):
            continue
        text, pieces, done = node.astext(), [], 0
        fills_a_cell = isinstance(node.parent.parent, nodes.entry) and len(node.parent) == 1
        if isinstance(node, nodes.literal):
            if in_manual and text in STEMS:
                node.parent.replace(node, link(text, node.deepcopy()))
        elif in_manual and fills_a_cell and page_named(text):
            node.parent.replace(node, link(text, nodes.Text(text)))
        else:
            for found in (IN_THE_MANUAL if in_manual else IN_LESSONS).finditer(text):
                name = next(filter(None, found.groups()))
                pieces += [nodes.Text(text[done : found.start()]), link(name, nodes.Text(found[0]))]
                done = found.end()
            if pieces:
                node.parent.replace(node, [*pieces, nodes.Text(text[done:])])


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", link_lessons)
