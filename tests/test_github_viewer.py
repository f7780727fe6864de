"""The lessons and the manual are read on GitHub too, which takes less than Jupyter does.

These rules come from what its users report of the viewer, which cannot be run here.
"""

import re

import pytest

from tools.book.contents import MANUAL
from tools.build_notebooks import SOURCES, convert
from tools.project import ROOT

CODE = re.compile(r"```.*?```|`[^`]*`", re.DOTALL)
FORMULA = re.compile(r"\$\$.+?\$\$|(?<!\\)\$[^$]+\$", re.DOTALL)
REFUSED = re.compile(
    r"\\(operatorname|DeclareMathOperator|(re)?new(command|environment)|def|let|[hv]?phantom"
    r"|mbox|unicode|require|href|style|class)\b"
)
FOLD = re.compile(r"<details>\n<summary>[^<$`\n]+</summary>\n\n.+?\n\n</details>", re.DOTALL)


def faults(text, in_notebook):
    """What GitHub would refuse or garble in a Markdown file or cell."""
    text = CODE.sub("code", text)
    for found in FORMULA.finditer(text):
        formula, inline = found[0], not found[0].startswith("$$")
        if REFUSED.search(formula):
            yield f"a refused macro: {formula}"
        if inline and (formula[1:-1] != formula[1:-1].strip() or "\n" in formula):
            yield f"an inline formula with a line break, or a space at an end: {formula}"
        if not in_notebook and re.search(r"\\[^a-zA-Z\s]", formula):
            yield f"Markdown takes the backslash before a punctuation mark: {formula}"
        if not in_notebook and not re.match(r"[\s(]?$", text[: found.start()][-1:]):
            yield f"a formula that follows neither a space nor a bracket: {formula}"
    if re.search(r"</?(details|summary)", FOLD.sub("", text)):
        yield f"a fold needs a plain title, and blank lines around its body: {text[:80]}"


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_a_lesson_suits_the_viewer(source):
    cells = [cell.source for cell in convert(source).cells if cell.cell_type == "markdown"]
    assert [fault for cell in cells for fault in faults(cell, in_notebook=True)] == []


@pytest.mark.parametrize("page", ["README", *MANUAL])
def test_a_page_suits_the_viewer(page):
    text = (ROOT / f"{page}.md").read_text(encoding="utf-8")
    assert list(faults(text, in_notebook=False)) == []


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (r"$\operatorname{ReLU}(x)$", "refused macro"),
        ("so $a +\nb$ is", "line break"),
        (r"$\{1\}$", "backslash"),
        ("the top-$k$", "follows neither"),
        ("<details>\n<summary>Hint</summary>\n*Count.*\n</details>", "blank lines"),
    ],
)
def test_each_fault_is_noticed(text, fault):
    (found,) = faults(text, in_notebook=False)
    assert fault in found
