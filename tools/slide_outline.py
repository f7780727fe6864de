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

MEANING_WORDS = 60  # under an equation
TERM_WORDS = 90  # on a slide that defines terms
PART_WORDS = {"bullet_list": 110, "ordered_list": 110, "table": 75}  # on one slide
FORMULA = re.compile(r"\$.*?\$", re.DOTALL)
FOLD = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*)</details>", re.DOTALL)
LINKS = re.compile(r"(\[[^]]*\]\(\S*\)\W*)+")
STEP = re.compile(r"\*\*\d+\. ")  # as in "**2. Count the pairs.** Each step ..."
# A term is bold, and is neither an invitation nor long enough to be a finding.
TERM = re.compile(r"\*\*(?!Try\b)[\w-]+(\s[\w-]+){0,3}\*\*")
DEFINITION = re.compile(r"\$([^$=]+?) = ([^$]*)\$")
# A full stop inside a formula, code, emphasis, quotes or brackets does not end a sentence.
SENTENCE = re.compile(
    r"""(?: \$.*?\$ | `.*?` | \*\*.*?\*\* | \*.*?\* | "[^"]*[^".?!]" | \[.*?\] | \(.*?\) | . )+?
        (?: [.?!]["”]? \s+ (?![a-z]) | \Z )""",
    re.DOTALL | re.VERBOSE,
)

Notes = list[tuple[str, str]]  # labels, and the Markdown under each


@dataclass
class Block:
    """A piece of a lesson. ``text`` is Markdown, except for an output, whose caption it is."""

    kind: str
    text: str
    output: str = ""  # a picture in base 64, or HTML
    cell: int = 0


@dataclass
class Slide:
    """One slide. ``above`` is the title of the enclosing section."""

    kind: str
    title: str
    blocks: list[Block]
    notes: Notes = field(default_factory=list)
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


def _opening(title: str, blocks: list[Block], advice: Notes) -> list[Slide]:
    """The title, the question and the aims. A line that holds only links is left out."""
    prose = [b for b in blocks if b.kind != "code" and not LINKS.fullmatch(b.text)]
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


def _body(blocks: list[Block]) -> Iterator[tuple[str, list[Block], Notes]]:
    """The kind, the blocks and the notes of each slide that a section gives."""
    slides = [list(_subject(b, blocks[:at], blocks[at + 1 :])) for at, b in enumerate(blocks)]
    shown = " ".join(b.text for each in slides for _, parts, _ in each for b in parts)
    for at, block in enumerate(blocks):
        yield from slides[at]
        terms = [found[0] for found in TERM.finditer(block.text)]
        if block.kind == "paragraph" and any(term not in shown for term in terms):
            yield "terms", _definition(block), [("In full", block.text)]


def _subject(
    block: Block, earlier: list[Block], later: list[Block]
) -> Iterator[tuple[str, list[Block], Notes]]:
    """The slides whose subject is ``block``, if it is one that gets any."""
    if block.output:  # the code that makes it stands between it and its prose
        earlier, later = _prose(earlier), _prose(later)
    lead = [b for b in earlier[-1:] if b.kind == "paragraph"]
    notes = _notes(lead, later)
    if block.kind in ("picture", "sliders", "live"):
        yield "figure", [block], notes
    elif block.kind == "results":
        yield "results", [*lead, block], notes
    elif block.kind == "math_block":
        shown = [*lead, block, *_meaning(later)]
        yield "equation", [*_reminder(block, earlier, shown), *shown], notes
    elif block.kind == "table" or block.kind.endswith("_list"):
        if any(_explained(b) for b in earlier[-2:-1]) and block.kind == "table":
            lead = []  # that paragraph speaks of the slide before
        for part in _parts(block):
            yield block.kind, [*lead, part], notes
            lead = []
    elif STEP.match(block.text) and [b.kind for b in later[:1]] != ["math_block"]:
        yield "step", _lines(block), []


def _prose(blocks: list[Block]) -> list[Block]:
    return [block for block in blocks if block.kind != "code" and not block.output]


def _explained(block: Block) -> bool:
    """Whether the paragraph after a block is its explanation."""
    return bool(block.output) or block.kind == "math_block"


def _notes(lead: list[Block], later: list[Block]) -> Notes:
    """The paragraph before a slide's subject, and the reading of it that follows in one cell."""
    reading = takewhile(lambda b: b.cell == later[0].cell and b.kind != "code", later)
    texts = {
        label: "\n\n".join(block.text for block in prose)
        for label, prose in [("Before", lead), ("After", list(reading))]
    }
    return [(label, text) for label, text in texts.items() if text]


def _defines(sentence: str) -> bool:
    """Whether a sentence holds a symbol or a new term."""
    return "$" in sentence or "**" in sentence


def _words(texts: list[str]) -> int:
    return sum(len(re.findall(r"\w\S*", FORMULA.sub("x", text))) for text in texts)


def _definition(paragraph: Block) -> list[Block]:
    """A paragraph that brings in terms, a sentence a line, cut to fit but never before a term."""
    kept = _lines(paragraph)
    while _words([line.text for line in kept]) > TERM_WORDS and not TERM.search(kept[-1].text):
        kept.pop()
    return kept


def _meaning(later: list[Block]) -> list[Block]:
    """The start of the paragraph after an equation, unless that paragraph leads to the next one."""
    first, second, *_ = [block.kind for block in later] + ["", ""]
    if first != "paragraph" or second == "math_block" or STEP.match(later[0].text):
        return []
    kept = sentences(later[0].text)
    if second == "code" and kept[-1][0].isupper() and not _defines(kept[-1]):
        kept.pop()  # it speaks of the next cell
    if _words(kept) > MEANING_WORDS:  # stop on a symbol, and not half-way through an example
        while kept[1:] and (
            _words(kept) > MEANING_WORDS
            or not _defines(kept[-1])
            or re.search(r"\d", FORMULA.sub("", kept[-1]))
        ):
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
    """A list or a table, in as few even parts as will each fit a slide."""
    items = re.split(r"\n(?=- |\d+\. |\|)", block.text)
    head, items = (items[:2], items[2:]) if block.kind == "table" else ([], items)
    size = ceil(len(items) / ceil(_words(items) / PART_WORDS[block.kind]))
    for start in range(0, len(items), size):
        yield Block(block.kind, "\n".join(head + items[start : start + size]))
