"""The rules that let a learner run any cell again, and that keep the idea in view."""

import ast
import re
import symtable
from collections import Counter

import pytest

from tools.build_notebooks import SOURCES, convert

CHANGES = {"append", "extend", "insert", "update", "add", "pop", "remove", "fit", "set_params"}
DRAWS = re.compile(r"\bplots\.(figure|show|explore)\(|\bax\.")
each_lesson = pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)


def code_cells(source):
    return [cell for cell in convert(source).cells if cell.cell_type == "code"]


class AsGenerators(ast.NodeTransformer):
    """From Python 3.12, symtable counts a comprehension's variables as the cell's. Not a generator's."""

    def generic_visit(self, node):
        node = super().generic_visit(node)
        if isinstance(node, ast.DictComp):
            return ast.GeneratorExp(ast.Tuple([node.key, node.value]), node.generators)
        if isinstance(node, ast.ListComp | ast.SetComp):
            return ast.GeneratorExp(node.elt, node.generators)
        return node


def scope_of(code):
    return symtable.symtable(ast.unparse(AsGenerators().visit(ast.parse(code))), "cell", "exec")


def assigned(code):
    symbols = scope_of(code).get_symbols()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}


def borrowed(code):
    """The names that a cell reads before it assigns them, or later on through a function."""

    def reads(scope):
        symbols = [s for s in scope.get_symbols() if s.is_global() and s.is_referenced()]
        return {symbol.get_name() for symbol in symbols}.union(*map(reads, scope.get_children()))

    names, own = set(), set()
    for statement in ast.parse(code).body:
        text = ast.unparse(statement)
        if isinstance(statement, ast.For | ast.While | ast.With | ast.If):
            own |= assigned(text)
        deferred = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        names |= reads(scope_of(text)) - (set() if deferred else own)
        own |= assigned(text)
    return names


def reused(codes):
    """The names that pass from one cell to another, and are assigned in several."""
    counts = Counter(name for code in codes for name in assigned(code))
    return {name for code in codes for name in borrowed(code) if counts[name] > 1}


def changed(code):
    """The objects from other cells that this one changes in place."""
    targets = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            targets.append(node)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in CHANGES:
            targets.append(node.func)
    roots = {root[1] for each in targets if (root := re.match(r"(\w+)[^(]*$", ast.unparse(each)))}
    return (roots & borrowed(code)) - assigned(code) - {"np", "torch"}


def test_the_rules_find_what_they_are_meant_to():
    assert reused(["z = 1", "print(z)", "z = 2"]) == {"z"}
    assert reused(["z = 1", "z = z + 1"]) == {"z"}
    assert reused(["k = 1\ndef draw():\n    return k", "for k in (2, 3):\n    pass"]) == {"k"}
    assert not reused(["for k in (1, 2):\n    print(k)", "k = 3\nprint(k)"])
    assert not reused(["k = 1", "print(k)", "[k for k in (1, 2)], {k: 0 for k in (1, 2)}"])
    assert changed("runs.append(1)\ntable.loc[0] = 2") == {"runs", "table"}
    assert not changed("runs = []\nruns.append(np.append(1, 2))")


@each_lesson
def test_a_name_that_cells_share_is_assigned_in_only_one(source):
    assert not reused([cell.source for cell in code_cells(source)])


@each_lesson
def test_a_cell_changes_only_what_it_builds(source):
    assert not {name for cell in code_cells(source) for name in changed(cell.source)}


@each_lesson
def test_conclusions_are_claims_and_folded(source):
    cells = code_cells(source)
    assert any("cl.claim(" in cell.source for cell in cells)
    for cell in cells:
        assert not re.search(r"^\s*assert\b", cell.source, re.MULTILINE), cell.source
        if "fold" in cell.metadata.get("tags", []):
            assert cell.source.startswith("# "), f"A folded cell needs a title:\n{cell.source}"
        else:
            assert "cl.claim(" not in cell.source, cell.source


@each_lesson
def test_little_of_the_code_on_show_only_draws(source):
    shown = [c.source for c in code_cells(source) if "fold" not in c.metadata.get("tags", [])]
    lines = {code: sum(bool(line.strip()) for line in code.splitlines()) for code in shown}
    assert sum(lines[code] for code in shown if DRAWS.search(code)) <= 0.15 * sum(lines.values())
