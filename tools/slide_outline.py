"""Choose what goes on a lesson's slides, and into their notes, from the structure of its cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from math import ceil

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

PROSE_WORDS = 55  # on each side of an equation
LIST_WORDS = 110  # on one slide
FOLD = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*)</details>", re.DOTALL)
LINK = re.compile(r"\[.*?\]\(\S*\)", re.DOTALL)
STEP = re.compile(r"\*\*\d+\. ")  # as in "**2. Count the pairs.** Each step ..."
DEFINITION = re.compile(r"\$([^$=]+?) = ([^$]*)\$")
# A full stop inside a formula, code, bold type or brackets does not end a sentence.
SENTENCE = re.compile(
    r"""(?: \$.*?\$ | `.*?` | \*\*.*?\*\* | \[.*?\] | \(.*?\) | . )+?
        (?: [.?!]["”]? \s+ (?![a-z]) | \Z )""",
    re.DOTALL | re.VERBOSE,
)


@dataclass
class Block:
    """A piece of a lesson. ``text`` is Markdown, except for an output, whose caption it is."""

    kind: str
    text: str
    output: str = ""  # a picture in base 64, or HTML
    cell: int = 0


@dataclass
class Slide:
    """``above`` is the title of the enclosing section, and ``notes`` pairs labels with Markdown."""

    kind: str
    title: str
    blocks: list[Block]
    notes: list[tuple[str, str]] = field(default_factory=list)
    above: str = ""


def markdown() -> MarkdownIt:
    """A parser for the lessons' Markdown, to which raw HTML is only text."""
    return MarkdownIt("js-default").use(dollarmath_plugin, double_inline=True)


def outline(notebook: NotebookNode, advice: dict[str, str]) -> list[Slide]:
    """A lesson's slides. ``advice`` is its row of the teacher's table, by column."""
    (title, opening), *sections = _sections(list(_blocks(notebook)))
    slides = _opening(title.text, opening, list(advice.items()))
    headings: dict[str, str] = {}
    for heading, blocks in sections:
        if heading.text == "Questions":
            questions = [b for b in blocks if b.kind != "code"]
            slides[-1].notes += [
                *list(advice.items())[-1:],
                *((b.kind if b.kind == "Answer" else "Question", b.text) for b in questions),
            ]
            break
        if heading.text.startswith("Exercise"):
            exercise, blocks = _exercise(heading.text, blocks)
            exercise.above = [*headings.values()][-1]
            slides.append(exercise)
        else:
            headings = {level: text for level, text in headings.items() if level < heading.kind}
            headings[heading.kind] = heading.text
        *_, above, own = "", *headings.values()
        slides += [Slide(kind, own, shown, notes, above) for kind, shown, notes in _body(blocks)]
    return slides


def sentences(paragraph: str) -> list[str]:
    """Split a paragraph of Markdown into whole sentences."""
    return [sentence.strip() for sentence in SENTENCE.findall(paragraph)]


def _blocks(notebook: NotebookNode) -> Iterator[Block]:
    parser = markdown()
    for position, cell in enumerate(notebook.cells):
        if "colab" in cell.metadata.get("tags", []):
            continue
        if cell.cell_type == "code":
            yield Block("code", cell.source, cell=position)
            yield from filter(None, map(_output, cell.outputs))
        elif fold := FOLD.match(cell.source):
            yield Block(fold[1], fold[2].strip(), cell=position)
        else:
            lines = cell.source.splitlines()
            for node in SyntaxTreeNode(parser.parse(cell.source)).children:
                text = "\n".join(lines[slice(*node.map or ())]).strip()
                if node.type == "heading":
                    yield Block(node.tag, node.children[0].content, cell=position)
                else:
                    yield Block(node.type, text, cell=position)


def _output(output: NotebookNode) -> Block | None:
    """A figure, or a table of results: one whose rows are named, unlike a sample of raw records."""
    data = output.get("data", {})
    page = BeautifulSoup(data.get("text/html", ""), "html.parser")
    if picture := page.select_one("figure.sliders img"):
        return Block("sliders", str(picture["alt"]), data["text/html"])
    if page.script:
        return Block("live", data["text/plain"], data["text/html"])
    if "image/png" in data:
        return Block("picture", output.metadata["image/png"]["alt"], data["image/png"])
    numbered = all(name.text.isdigit() for name in page.select("tbody th"))
    if page.table and (len(page.select("thead tr")) > 1 or not numbered):
        return Block("results", "", str(page.table))
    return None


def _sections(blocks: list[Block]) -> list[tuple[Block, list[Block]]]:
    sections: list[tuple[Block, list[Block]]] = []
    for block in blocks:
        if re.fullmatch(r"h\d", block.kind):
            sections.append((block, []))
        elif sections:
            sections[-1][1].append(block)
    return sections


def _opening(title: str, blocks: list[Block], advice: list[tuple[str, str]]) -> list[Slide]:
    """The title, the question and the aims. A line that is mostly links is left out."""
    prose = [b for b in blocks if b.kind != "code" and len(LINK.sub("", b.text)) > len(b.text) / 2]
    question = list(takewhile(lambda block: not block.text.startswith("**"), prose))
    needs = [block for block in prose if block.text.startswith("**Time")]
    aims = [block for block in prose if block not in question + needs]
    return [
        Slide("title", title, needs, advice),
        *(Slide("question", "The question", _lines(each), advice[-1:]) for each in question),
        Slide("aims", "Aims", aims, advice[:-1]),
    ]


def _lines(paragraph: Block) -> list[Block]:
    return [Block("paragraph", sentence) for sentence in sentences(paragraph.text)]


def _exercise(title: str, blocks: list[Block]) -> tuple[Slide, list[Block]]:
    """An exercise's slide, and the blocks after it, with which its section goes on."""
    kinds = [block.kind for block in blocks]
    stub, end = kinds.index("code"), kinds.index("Solution") + 1
    code = blocks[stub].text.partition("\ncl.check(")[0].rstrip()
    shown = [*blocks[:stub], Block("fence", f"```python\n{code}\n```")]
    notes = [(b.kind, b.text) for b in blocks[:end] if b.kind in ("Hint", "Solution")]
    return Slide("exercise", title, shown, notes), blocks[end:]


def _body(blocks: list[Block]) -> Iterator[tuple[str, list[Block], list[tuple[str, str]]]]:
    """The kind, the blocks and the notes of each slide that a section gives."""
    for position, block in enumerate(blocks):
        earlier, later = blocks[:position], blocks[position + 1 :]
        if block.output:  # the code that makes it stands between it and its prose
            earlier = [b for b in earlier if b.kind != "code" and not b.output]
            later = [b for b in later if b.kind != "code" and not b.output]
        lead = [b for b in earlier[-1:] if b.kind == "paragraph"]
        reading = list(takewhile(lambda b: b.kind == "paragraph", later))
        reading = [b for b in reading if b.cell == reading[0].cell]
        notes = [
            (label, "\n\n".join(b.text for b in prose))
            for label, prose in [("Before", lead), ("After", reading)]
            if prose
        ]
        if block.kind in ("picture", "sliders", "live"):
            yield "figure", [block], notes
        elif block.kind == "math_block":
            shown = [*map(_introduction, lead), block, *_meaning(later)]
            yield "equation", [*_reminder(block, earlier, shown), *shown], notes
        elif block.kind in ("table", "results"):
            yield "table", [*map(_introduction, lead), block], notes
        elif block.kind.endswith("_list"):
            for part in _parts(block):
                yield "list", [*map(_introduction, lead), part], notes
                lead = []
        elif STEP.match(block.text) and [b.kind for b in later[:1]] != ["math_block"]:
            yield "step", _lines(block), []


def _defines(sentence: str) -> bool:
    """Whether a sentence holds a symbol or a new term."""
    return "$" in sentence or "**" in sentence


def _words(texts: list[str]) -> int:
    return sum(len(re.sub(r"(?s)\$.*?\$", "x", text).split()) for text in texts)


def _introduction(paragraph: Block) -> Block:
    """The end of a paragraph: all that defines something, and as much more as there is room for."""
    kept = sentences(paragraph.text)
    while len(kept) > 1 and _words(kept) > PROSE_WORDS and not _defines(kept[0]):
        del kept[0]
    return Block("paragraph", " ".join(kept))


def _meaning(later: list[Block]) -> list[Block]:
    """The start of the paragraph after an equation, unless that paragraph leads to the next one."""
    first, second, *_ = [block.kind for block in later] + ["", ""]
    if first != "paragraph" or second == "math_block" or STEP.match(later[0].text):
        return []
    kept = sentences(later[0].text)
    if second == "code" and kept[-1][0].isupper() and not _defines(kept[-1]):
        kept.pop()  # it speaks of the next cell
    while len(kept) > 1 and _words(kept) > PROSE_WORDS:
        kept.pop()
    return [Block("paragraph", " ".join(kept))]


def _reminder(equation: Block, earlier: list[Block], shown: list[Block]) -> list[Block]:
    """Formulas from earlier in the section that define the equation's symbols, unless on show."""
    prose = " ".join(block.text for block in earlier if block.kind == "paragraph")
    formulas = {
        found[1]: found[0]
        for found in DEFINITION.finditer(prose)
        if re.search(rf"(?<![A-Za-z\\_]){re.escape(found[1])}(?![a-z])", equation.text)
        and re.search("[A-Za-z]", found[2])  # not an example's value, such as "k = 3"
        and not any(f"{found[1]} = " in block.text for block in shown)
    }
    return [Block("paragraph", f"Recall {' and '.join(formulas.values())}.")] if formulas else []


def _parts(block: Block) -> Iterator[Block]:
    """A list, in as few even parts as will each fit a slide."""
    items = re.split(r"\n(?=- |\d+\. )", block.text)
    size = ceil(len(items) / ceil(_words(items) / LIST_WORDS))
    for start in range(0, len(items), size):
        yield Block(block.kind, "\n".join(items[start : start + size]))
