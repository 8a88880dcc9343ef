"""Mechanical rewrites of a small project that keep its meaning, each with a check that it does."""

import random
from collections.abc import Callable
from typing import NamedTuple

from rewrites import imports, layout, meaning, renaming, wrapping
from rewrites.project import Project


class Rewrite(NamedTuple):
    name: str
    change: Callable
    invariant: Callable
    keeps_lines: bool = True
    """Whether an ignore comment stays on the line of its code."""

    def apply(self, project, seed):
        """The rewritten project, or None if there is nothing to rewrite in it."""
        rewritten = self.change(project, random.Random(f"{self.name} {seed}"))
        pairs = zip(project.modules, rewritten.modules, strict=True)
        changed = [(before, after) for before, after in pairs if before.text != after.text]
        for before, after in changed:
            is_kept = self.invariant(project, before) == self.invariant(rewritten, after)
            assert is_kept, f"{self.name} changed the meaning of {after.path} in {seed}:\n{after.text}"
        return rewritten if changed else None


def _of_each_module(change, invariant=meaning.syntax_tree, *, keeps_lines=True):
    def change_project(project, random):
        return Project(
            [change(module, random) for module in project.modules], project.settings, project.stubs
        )

    return Rewrite(change.__name__, change_project, invariant, keeps_lines)


def _of_the_project(change, invariant):
    return Rewrite(change.__name__, change, invariant)


REWRITES = [
    _of_each_module(layout.spaces),
    _of_each_module(layout.no_spaces),
    _of_each_module(layout.parentheses),
    _of_each_module(layout.line_breaks, keeps_lines=False),
    _of_each_module(layout.backslashes, keeps_lines=False),
    _of_each_module(layout.comments, keeps_lines=False),
    _of_each_module(layout.semicolons, keeps_lines=False),
    _of_each_module(wrapping.type_parameters, meaning.text_without_type_parameters),
    _of_the_project(wrapping.lambdas, meaning.tree_without_forwarding_lambdas),
    _of_the_project(imports.aliased_imports, meaning.code_with_imports_resolved),
    _of_the_project(imports.star_imports, meaning.code_with_imports_resolved),
    _of_the_project(renaming.renamed_self, meaning.shape_and_bindings),
    _of_the_project(renaming.renamed_locals, meaning.shape_and_bindings),
    _of_the_project(renaming.renamed_functions, meaning.shape_and_bindings),
    _of_the_project(renaming.renamed_classes, meaning.shape_and_bindings),
]
