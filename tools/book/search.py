"""A Sphinx extension that makes search find sections and API entries, and not whole pages.

Sphinx's own index and engine do the finding, with each passage fed in as if it were a page.
docs/ranking.js then orders the results, with the help of the passages, which join the index.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils import new_document
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.search import js_index

from tools.book.contents import MENU, NOTEBOOKS
from tools.book.links import page_named

PASSAGE = (nodes.section, addnodes.desc)
PAGES = [*(page for pages in MENU.values() for page in pages if page != "slides/index"), "index"]


def _own(passage: nodes.Element, kind: Any) -> Iterator[Any]:
    """A passage's nodes of one kind, less those of the passages inside it."""
    for child in passage.children:
        if isinstance(child, kind):
            yield child
        elif isinstance(child, nodes.Element) and not isinstance(child, PASSAGE):
            yield from _own(child, kind)


def _words(parts: Iterator[nodes.Node]) -> str:
    return " ".join(" ".join(part.astext() for part in parts).split())


def _defined(section: nodes.Element) -> Iterator[str]:
    """The terms that a lesson's section sets in bold, and the short form that may follow each."""
    for bold in _own(section, nodes.strong):
        yield bold.astext()
        after = bold.next_node(descend=False, siblings=True)
        if after and (short := re.match(r"\s\((\w+)\)", after.astext())):
            yield short[1]


def passages(page: str, tree: nodes.document) -> Iterator[dict[str, Any]]:
    """Each section or API entry of a page, with the terms that it defines."""
    first = next(tree.findall(nodes.section))
    for passage in tree.findall(lambda node: isinstance(node, PASSAGE)):
        if isinstance(passage, addnodes.desc):
            anchor = passage[0]["ids"][0]
            heading = title = anchor.replace("course_lib.", "cl.")
            terms = [heading.removeprefix("cl."), heading.rpartition(".")[2], anchor]
        else:
            anchor, heading = passage["ids"][0], passage[0].astext()
            title = heading if passage is first else f"{first[0].astext()} › {heading}"
            terms = list(_defined(passage)) if page in NOTEBOOKS else []
        yield {
            "page": page,
            "anchor": anchor,
            "title": title,
            "heading": heading,
            "terms": terms,
            "prose": re.sub(r"[\\{}]", "", _words(_own(passage, nodes.paragraph))),  # less TeX
            "code": _words(_own(passage, nodes.literal_block | nodes.doctest_block)),
        }


def glossary(notation: nodes.document) -> list[tuple[str, str | None]]:
    """The lesson that explains each term, from the last table of the notation page."""
    rows = list(notation.findall(nodes.tbody))[-1].children
    return [
        (term, page_named(row[-1].astext())) for row in rows for term in row[0].astext().split(", ")
    ]


def write_index(app: Any, error: Exception | None) -> None:
    """Replace the index of pages by an index of passages."""
    if error:
        return
    found = [each for page in PAGES for each in passages(page, app.env.get_doctree(page))]
    indexer = app.builder.indexer
    indexer.prune([])
    for number, passage in enumerate(found):
        text = f"{passage['heading']} {passage['prose']} {passage.pop('code')}"
        closed_up = re.sub(r"(?<=\w)[-–](?=\w)", "", text)  # so "oversmoothing" finds it too
        document = new_document("")
        document += nodes.Text(" ".join([text, closed_up, *passage["terms"]]))
        indexer.feed(str(number), passage["page"], passage["title"], document)
    book = {"passages": found, "glossary": glossary(app.env.get_doctree("docs/notation"))}
    script = f"const BOOK = {json.dumps(book)};\n{js_index.dumps(indexer.freeze())}"
    Path(app.outdir, "searchindex.js").write_text(script, encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.connect("build-finished", write_index)
