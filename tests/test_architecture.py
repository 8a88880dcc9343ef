"""The rules of docs/architecture.md: layers, public names, and no analysis of source text."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from tools import api_page

ROOT = Path(__file__).parent.parent
FAMILIES = ("detached", "hosts", "timers", "state")
LAYERS = ["source", "config", "resolve", "semantic", "flow", "engine", "analysis"]
BASE = {"errors", "files", "findings", "user_cache"}
TEXT_ATTRIBUTES = {"masked", "joined", "spells", "offsets", "word_offsets", "pieces_matching"}
TEXT_NAMES = {"word_pattern", "Word", "occurrences", "text_of", "re2"}


def _modules():
    for package, folder in (("hostlint", "hostlint"), ("hostlint_rules", "rules")):
        for path in sorted((ROOT / folder).rglob("*.py")):
            parts = path.relative_to(ROOT / folder).with_suffix("").parts
            yield ".".join((package, *parts)).removesuffix(".__init__"), ast.parse(path.read_bytes())


TREES = dict(_modules())


def imports(module, for_types=True):
    """Each of hostlint's modules that a module imports, anywhere in it, with the name that it takes."""
    tree = TREES[module]
    guards = (node for node in ast.walk(tree) if isinstance(node, ast.If))
    typing_only = [line for node in guards if ast.unparse(node.test) == "TYPE_CHECKING" for line in node.body]
    for node in ast.walk(tree):
        if not for_types and node in typing_only:
            continue
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names if alias.name in TREES)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            for alias in node.names:
                if f"{node.module}.{alias.name}" in TREES:
                    yield f"{node.module}.{alias.name}", None
                elif node.module in TREES:
                    yield node.module, alias.name


def part(module, index):
    return [*module.split("."), "", "", ""][index]


def test_there_are_no_import_cycles():
    graph = {module: {found for found, _ in imports(module, for_types=False)} for module in TREES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


@pytest.mark.parametrize("layer", [*LAYERS, *sorted(BASE)])
def test_a_layer_imports_only_from_those_before_it(layer):
    allowed = {*BASE, *LAYERS[: LAYERS.index(layer) + 1], "config"} if layer in LAYERS else BASE
    modules = [module for module in TREES if module.startswith("hostlint.") and part(module, 1) == layer]
    used = {(module, found) for module in modules for found, _ in imports(module)}
    assert modules
    assert [pair for pair in used if part(pair[1], 1) not in allowed or part(pair[1], 0) != "hostlint"] == []


def family(module):
    found = part(module, 1 if module.startswith("hostlint_rules") else 2)
    return found if found in FAMILIES and part(module, 1) in ("analysis", found) else None


def test_no_family_imports_another():
    used = {(module, found) for module in TREES if family(module) for found, _ in imports(module)}
    assert [pair for pair in used if family(pair[1]) not in (None, family(pair[0]))] == []


def test_hostlint_does_not_import_the_rules():
    used = {found for module in TREES if part(module, 0) == "hostlint" for found, _ in imports(module)}
    assert [module for module in used if part(module, 0) == "hostlint_rules"] == []


def test_the_rules_import_only_documented_names():
    public = {(module, name) for module in api_page.PUBLIC_MODULES for name in api_page.public_names(module)}
    rules = [module for module in TREES if part(module, 0) == "hostlint_rules"]
    used = {found for module in rules for found in imports(module) if part(found[0], 0) == "hostlint"}
    assert sorted(used - public, key=str) == []


def test_every_public_name_is_documented():
    names = [(module, name) for module in api_page.PUBLIC_MODULES for name in api_page.public_names(module)]
    assert [pair for pair in names if not api_page.summary(*pair)] == []
    assert api_page.PAGE.read_text(encoding="utf-8") == api_page.page(), "run `python -m tools.api_page`"


def text_reads(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            holder = getattr(node.value, "attr", getattr(node.value, "id", ""))
            if node.attr in TEXT_ATTRIBUTES or (node.attr == "text" and holder in ("source", "piece")):
                yield node.attr
        elif isinstance(node, ast.Name) and node.id in TEXT_NAMES:
            yield node.id


def is_gate(module):
    return module.endswith("triggers")


def is_fix(module):
    return module.endswith((".edits", "fixes", "_fix")) or ".fixes." in module


ANALYSES = [
    module
    for module in TREES
    if module.startswith(("hostlint.flow", "hostlint.analysis", "hostlint_rules", "hostlint.compat"))
    and not is_gate(module)
    and not is_fix(module)
]


def test_no_analysis_reads_source_text():
    assert set(text_reads(ast.parse("module.source.text, function.masked"))) == {"text", "masked"}
    assert {module: found for module in ANALYSES if (found := set(text_reads(TREES[module])))} == {}


def test_no_analysis_asks_a_gate():
    """A family's `__init__` publishes its triggers, and a rule returns them."""
    inner = [module for module in ANALYSES if part(module, 3) or module.startswith("hostlint.flow")]
    asked = {(module, name) for module in inner for found, name in imports(module) if is_gate(found)}
    assert [pair for pair in asked if not str(pair[1]).lower().endswith(("trigger", "triggers"))] == []
