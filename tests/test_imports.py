"""What a file imports does not depend on how its imports are laid out."""

import ast
import random
import shutil
from pathlib import Path

import pytest

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.source.imports import Import, imports_in, imports_in_file
from hostlint.source.text import Source
from hostlint.testing import assert_source

PROJECTS = sorted(path for path in (Path(__file__).parent / "fixtures").glob("HL[1-4]*/*") if path.is_dir())
NAMES = ["a", "b2", "importer", "from_", "lazy", "reimport", "ask", "é"]
PLACES = ["{}", "if x: {}", "x = 1;{};y = 2", "def f():\n\t{}", "\f{}  # import (no", "class A: {};"]
OTHER_CODE = ["# from c import (", "'; import c'", '"""\nimport c\n"""', "raise x from y", "f(importer)"]


def generated_import(rng):
    def joined(tokens, gaps):
        text = tokens[0]
        for token in tokens[1:]:
            needs_gap = text[-1].isalnum() or text[-1] == "_"
            text += rng.choice(gaps if needs_gap and token[0].isalnum() else [*gaps, "", ""]) + token
        return text

    def dotted():
        return " . ".join(rng.choices(NAMES, k=rng.randint(1, 3))).split()

    def listed(entry):
        entries = [[*entry(), *rng.choice([[], ["as", rng.choice(NAMES)]])] for _ in range(rng.randint(1, 3))]
        return [token for tokens in entries for token in (",", *tokens)][1:]

    gaps = [" ", " ", "  ", "\t", "\\\n", " \\\n  "]
    if rng.random() < 0.4:
        return joined(["import", *listed(dotted)], gaps)
    members = listed(lambda: [rng.choice(NAMES)])
    bracketed = joined(["(", *members, *rng.choice([[], [","]]), ")"], [*gaps, "\n", " # import x, (y)\n"])
    source = rng.choice([dotted(), ["."], [".", ".", *dotted()], ["...", "."]])
    return joined(["from", *source, "import", *rng.choice([members, [bracketed], ["*"]])], gaps)


def imports_by_cpython(text):
    found = set()
    for node in ast.walk(ast.parse(text)):
        for name in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            package = name.name.partition(".")[0]
            if isinstance(node, ast.ImportFrom):
                found.add(Import(name.asname or name.name, node.module or "", node.level, name.name))
            elif name.asname:
                found.add(Import(name.asname, name.name))
            else:
                found.add(Import(package, package, full=name.name))
    return found


def test_generated_layouts_are_read_as_cpython_reads_them():
    rng = random.Random(1)
    for _ in range(1500):
        lines = [(rng.choice(PLACES), generated_import(rng)) for _ in range(rng.randint(1, 3))]
        lines.insert(rng.randint(0, len(lines)), ("{1}", rng.choice(OTHER_CODE)))
        expected = imports_by_cpython("\n".join(place.format(code, code) for place, code in lines))
        keyword = rng.choice(["", "lazy ", "lazy\\\n "])
        text = "\n".join(place.format(keyword + code, code) for place, code in lines)
        assert set(imports_in(Source("", text).masked)) == expected, text
        saved = text.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(
            rng.choice(["utf-8", "utf-8-sig"])
        )
        assert set(imports_in_file(saved)) >= expected, text


def lazy(statement):
    return statement if "*" in statement or "__future__" in statement else f"lazy {statement}"


def spaced(statement):
    return statement.replace(" ", "\t ").replace(".", " . ")


def between_semicolons(statement):
    return statement if "__future__" in statement else f"pass; {statement}; pass"


@pytest.mark.parametrize("layout", [lazy, spaced, between_semicolons])
@pytest.mark.parametrize("project", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_layout_of_imports_changes_no_finding(project, layout, tmp_path):
    def findings():
        report = run([str(tmp_path)], Options(strict=True, jobs=1, select=[project.parent.name[:5]]))
        assert report.failures == []
        return [(finding.filename, finding.location.row, finding.code) for finding in report.findings]

    shutil.copytree(project, tmp_path, dirs_exist_ok=True)
    (tmp_path / "pyproject.toml").touch()
    expected = findings()
    for path in tmp_path.rglob("*.py"):
        lines = path.read_text().split("\n")
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.Import | ast.ImportFrom) and node.lineno == node.end_lineno:
                lines[node.lineno - 1] = layout(ast.unparse(node))
        path.write_text("\n".join(lines))
    assert findings() == expected


def test_a_host_may_re_export_lazily():
    assert_source(
        {
            "pyproject.toml": "[tool.hostlint]\nsearch-paths = ['lib']\nexclude = ['lib']\n"
            "[tool.hostlint.hosts.forge]\napi = ['forge']\n",
            "lib/forge/__init__.py": "lazy from .core import build\nif True:\n    lazy import json\n",
            "lib/forge/core.py": "def build(site): ...\n",
            "plugin.py": """
                lazy import forge
                lazy from forge import build, json
                lazy from forge import gone  # expect: HL203
                lazy import forge.absent  # expect: HL203
                forge.build()  # expect: HL201
                """,
        }
    )
