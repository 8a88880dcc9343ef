"""The base class of every rule, built in or not."""

import inspect
from collections.abc import Callable, Iterable
from functools import cache
from typing import ClassVar

import libcst as cst

from hostlint.engine.places import identity, related_place, shown_range
from hostlint.engine.triggers import Trigger
from hostlint.findings import Edit, Finding, Fix, RuleInfo, Severity
from hostlint.resolve.modules import reportable
from hostlint.resolve.pieces import module_of
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Module
from hostlint.source.discover import is_test_file
from hostlint.source.tree import is_placed

_page = cache(inspect.cleandoc)


def _require(holds: bool, need: str) -> None:
    if not holds:
        raise TypeError(f"report() needs {need}")


class Rule(cst.CSTVisitor):
    """A LibCST visitor that reports findings. Its docstring is its documentation, in Markdown.

    One instance is made for each file. White space, comments and punctuation are not visited.
    """

    code: ClassVar[str]
    name: ClassVar[str]
    severity: ClassVar[Severity] = "warning"
    in_tests: ClassVar[bool] = True
    """False: in test files its findings are strict."""
    reaches_importers: ClassVar[bool] = False
    """True: it may report in files that import from the one it visits; see `reportable`."""
    sees_dependencies: ClassVar[bool] = False
    """True: it follows imports into every installed package, not only into the declared hosts."""

    def __init__(self, module: Module) -> None:
        super().__init__()
        self.module = module
        self.findings: list[Finding] = []
        self.visiting: cst.CSTNode | None = None

    @classmethod
    def triggers(cls, project: Project) -> Iterable[Trigger] | None:
        """The text without which the rule cannot fire. None: it sees all code, which is slow."""
        return None

    @classmethod
    def info(cls) -> RuleInfo:
        return RuleInfo(cls.code, cls.name, cls.severity, _page(vars(cls).get("__doc__") or cls.name))

    def report(
        self,
        node: cst.CSTNode,
        message: str,
        help: str = "",
        *,
        related: Iterable[tuple[str, cst.CSTNode]] = (),
        severity: Severity | None = None,
        strict: bool = False,
        fix: Callable[[], Fix | None] | None = None,
        fault: str = "",
    ) -> None:
        """Reports a fault at `node`: for a definition its name, for a compound statement its header.

        `related` names other places that explain it. `fix` edits the file that `node` is in.
        Findings of this rule in one file that share a `fault` text are shown once.
        """
        related = list(related)
        _require(
            all(map(is_placed, (node, *(other for _, other in related)))),
            "nodes of the checked code: not new ones, white space, comments or punctuation",
        )
        _require(
            all(isinstance(text, str) for text in (message, help, fault, *dict(related))),
            "texts to be strings",
        )
        _require(severity in (None, "error", "warning"), 'a severity of "error" or "warning"')
        if module_of(node) is not self.module and not (self.reaches_importers and reportable(node)):
            related, fix = [("it fails here", node), *related], None
            node = self.visiting or node
        module = module_of(node)
        strict = strict or (not self.in_tests and is_test_file(module.path))
        if strict and not module.wants_strict:
            return
        places = tuple(
            dict.fromkeys(filter(None, (related_place(*one) for one in related if one[1] is not node)))
        )
        what = self.code, self.name, severity or self.severity, message, help
        made = fix() if fix else None
        is_fix = isinstance(made, Fix) and all(isinstance(edit, Edit) for edit in made.edits)
        _require(made is None or is_fix, "`fix` to return None or a Fix of Edits")
        rest = places, made and made._replace(edits=tuple(made.edits)), identity(node), fault, strict
        start, end = shown_range(node)
        self.findings.append(Finding(*what, module.path, start, end, *rest))
