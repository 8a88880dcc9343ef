import textwrap
from contextlib import ExitStack

import libcst as cst
import pytest

from hostlint.config.settings import Locator, Options
from hostlint.engine.runner import Runner
from hostlint.resolve.context import checking
from hostlint.resolve.workspace import Workspace
from hostlint.semantic import function_of, module_of, span_of
from hostlint.source.tree import descendants


class Program:
    """A small project under analysis. Nodes are picked by their text."""

    def __init__(self, project, folder):
        self.project = project
        self.folder = folder

    def _nodes(self, file):
        pieces = list(self.project.module(str(self.folder / file)).pieces)
        for piece in pieces:
            pieces += piece.opens.pieces if piece.opens else []
            yield from descendants(piece.node)

    def node(self, text, file="main.py", nth=0):
        kinds = (cst.BaseExpression, cst.BaseSmallStatement, cst.Param)
        found = [n for n in self._nodes(file) if isinstance(n, kinds) and type(n) is not cst.Expr]
        return sorted((n for n in found if self.text(n) == text), key=span_of)[nth]

    def function(self, name, file="main.py"):
        nodes = (n for n in self._nodes(file) if type(n) is cst.FunctionDef)
        return next(f for f in map(function_of, nodes) if f.title == name)

    @staticmethod
    def text(node):
        return module_of(node).source.text[slice(*span_of(node))].split("\n")[0].rstrip(", ")

    def texts(self, nodes):
        return sorted(map(self.text, nodes))


@pytest.fixture(params=[False, True], ids=["lazy", "eager"])
def program(request, tmp_path):
    def make(main="", **others):
        (tmp_path / "pyproject.toml").touch()
        for name, text in {"main": main, **others}.items():
            path = tmp_path / f"{name.replace('__', '/', 1)}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(textwrap.dedent(text))
        settings = Locator(Options(eager=request.param)).settings_for(str(tmp_path))
        project = Runner(Workspace(settings, {}), False).project
        stack.callback(project.close)
        stack.enter_context(checking(project, str(tmp_path / "main.py")))
        return Program(project, tmp_path)

    with ExitStack() as stack:
        yield make
