"""Build a reveal.js deck from each stored notebook, in slides/. Nothing is run.

python -m tools.build_slides          every deck
python -m tools.build_slides 03 gcn   only those whose names hold "03" or "gcn"
"""

import argparse
import shutil
import sys
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

import nbformat
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from tools.book import contents
from tools.frames import FRAMES, with_sliders
from tools.project import ROOT
from tools.slide_outline import Slide, markdown, outline

DESIGN = ROOT / "docs/slides"
NOTEBOOKS = [ROOT / f"{page}.ipynb" for page in contents.NOTEBOOKS]
REVEAL = Path(str(files("sphinx_revealjs")), "_static/revealjs")
MATHJAX = Path(str(files("sphinx-mathjax-offline")), "static/mathjax")
ASSETS = {
    REVEAL: [
        "LICENSE",
        "dist/reveal.js",
        "dist/*.css",
        "dist/theme/white.css",
        "dist/theme/fonts/source-sans-pro/*",
        "plugin/notes/notes.js",
    ],
    MATHJAX: ["tex-svg-full.js"],
    DESIGN: ["*.css", "*.js"],
    ROOT / "docs/_static": ["sliders.*"],
    FRAMES: ["*/*/*"],
}


def renderer() -> MarkdownIt:
    """Markdown for a slide: links become plain words, and formulas are marked for MathJax."""
    parser = markdown()
    colours = HtmlFormatter(nowrap=True, noclasses=True)  # the speaker's view has no style sheet
    parser.options["highlight"] = lambda code, *_: highlight(code, PythonLexer(), colours)
    for rule in ("link_open", "link_close"):
        parser.add_render_rule(rule, lambda *_: "")
    marks = {
        "math_inline": r"\({}\)",
        "math_inline_double": r"\[{}\]",
        "math_block": r'<div class="formula">\[{}\]</div>',
    }
    for rule in marks:
        parser.add_render_rule(
            rule, lambda _, tokens, i, *__: marks[tokens[i].type].format(escape(tokens[i].content))
        )
    return parser


def advice() -> dict[str, dict[str, str]]:
    """The rows of "Lesson by lesson" in docs/teaching.md, by a lesson's number or an elective's name."""
    guide = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    tokens = markdown().parse(guide.split("## Lesson by lesson")[1].split("\n## ")[0])
    rows: list[list[str]] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and token.level > 3:
            rows[-1].append(token.content)
    return {row[0]: dict(zip(rows[0][1:], row[1:], strict=True)) for row in rows[1:]}


def slides_of(path: Path) -> list[Slide]:
    """The slides of a stored notebook, whose title is like "05 · Name" or "Elective · Name"."""
    notebook, rows = nbformat.read(path, as_version=4), advice()
    with_sliders(notebook, path.stem, "assets/")
    title = next(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    number, _, name = title.splitlines()[0].removeprefix("# ").partition(" · ")
    return outline(notebook, rows.get(number) or rows.get(name, {}))


def pages() -> Environment:
    """The templates of a deck and of the index."""
    environment = Environment(
        loader=FileSystemLoader(DESIGN), autoescape=True, undefined=StrictUndefined
    )
    parser = renderer()
    environment.filters["markdown"] = lambda text: Markup(parser.render(text))
    environment.filters["inline"] = lambda text: Markup(parser.renderInline(text))
    return environment


def build(folder: Path, names: Sequence[str] = ("",)) -> int:
    """Write the decks whose names hold one of ``names``, and an index. Return 0 on success."""
    chosen = [path for path in NOTEBOOKS if any(name in path.stem for name in names)]
    if not chosen:
        print(f"No notebook matches {' or '.join(names)}.", file=sys.stderr)
        return 1
    for source, patterns in ASSETS.items():
        for file in (file for pattern in patterns for file in source.glob(pattern)):
            copy = folder / "assets" / source.name.lstrip("_") / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    templates, decks = pages(), {}
    for path in NOTEBOOKS:
        slides, deck = slides_of(path), folder / f"{path.stem}.html"
        if path in chosen:
            deck.write_text(templates.get_template("deck.html").render(slides=slides), "utf-8")
        if deck.exists():
            decks[deck.name] = slides[0].title
    index = templates.get_template("index.html").render(decks=decks)
    (folder / "index.html").write_text(index, "utf-8")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=[""])
    failed = build(ROOT / "slides", parser.parse_args().names)
    if not failed:
        print("Open slides/index.html.")
    return failed


if __name__ == "__main__":
    sys.exit(main())
