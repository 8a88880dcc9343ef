"""Rewrites of how a module names what it imports."""

import ast
import importlib
import inspect
import re
import sys

from rewrites.project import Edit, insert, names_bound_by, names_bound_in
from rewrites.vocabulary import Vocabulary


def _standard_module(name):
    """The standard library's module of that name, or None. Not every Python has `tkinter`."""
    package = name.partition(".")[0]
    if package not in sys.stdlib_module_names or package == "__future__":
        return None
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def _private_imports(project, module):
    """The names that only imports bind, and that neither a string nor another module can reach."""
    imported = {name for alias in module.find(ast.alias) for name in names_bound_by(alias)}
    others = {
        name for node in module.nodes if not isinstance(node, ast.alias) for name in names_bound_by(node)
    }
    others.update(name for statement in module.find(ast.Global, ast.Nonlocal) for name in statement.names)
    others.update(name for cls in module.find(ast.ClassDef) for name in names_bound_in(cls))
    others.update(re.findall(r"\w+", " ".join([project.settings, *module.strings])))
    for importer in project.modules:
        for statement in importer.find(ast.ImportFrom):
            if project.imported(importer, statement.module, statement.level) is module:
                taken = {alias.name for alias in statement.names}
                others |= imported if "*" in taken else taken
        others.update(
            node.attr
            for node in importer.find(ast.Attribute)
            if ast.unparse(node.value).endswith(module.path.stem)
        )
    return set() if module.path.stem == "__init__" else imported - others


def aliased_imports(project, random):
    """`import json as qx1` and `from threading import Timer as Qx2`."""
    vocabulary = Vocabulary(project)

    def edits(module):
        dotted = {alias.name.partition(".")[0] for alias in module.find(ast.alias) if "." in alias.name}
        future = {"annotations", "*"}
        new_names = vocabulary.new_names(_private_imports(project, module) - dotted - future)
        for alias in module.find(ast.alias):
            if new_name := new_names.get(alias.asname or alias.name):
                yield module.replace(alias, f"{alias.name} as {new_name}")
        for node in module.find(ast.Name):
            if node.id in new_names:
                yield module.replace(node, new_names[node.id])

    return project.edited(edits)


def from_imports(project, random):
    """`json.loads(text)` becomes `loads(text)`, for the standard library's functions and classes."""

    def edits(module):
        private = _private_imports(project, module)
        taken = {node.id for node in module.find(ast.Name)}
        taken.update(name for node in module.nodes for name in names_bound_by(node))
        patched = {node.attr for node in project.find(ast.Attribute) if isinstance(node.ctx, ast.Store)}
        bindings = [name for alias in module.find(ast.alias) for name in names_bound_by(alias)]
        for statement in module.tree.body:
            if not isinstance(statement, ast.Import) or len(statement.names) > 1:
                continue
            name = statement.names[0].name
            if name not in private or bindings.count(name) > 1 or project.imported(module, name):
                continue
            library = _standard_module(name)
            uses = [
                node
                for node in module.find(ast.Attribute)
                if getattr(node.value, "id", None) == name
                and node.attr not in taken | patched
                and _is_definition(getattr(library, node.attr, None))
            ]
            if library and uses:
                members = sorted({node.attr for node in uses})
                taken.update(members)
                yield insert(module.start(statement), f"from {name} import {', '.join(members)}\n")
                yield from (module.replace(node, node.attr) for node in uses)

    return project.edited(edits)


def _is_definition(value):
    return inspect.isclass(value) or inspect.isfunction(value) or inspect.isbuiltin(value)


def star_exports(project, importer, statement, seen=()):
    """The names that `*` would bind in a `from` import, or None if its module is unknown.

    For a module of the project, those that its own imports would bind with `*` are included.
    """
    source = project.imported(importer, statement.module, statement.level)
    if source is None:
        library = None if statement.level else _standard_module(statement.module)
        if library is None:
            return None
        return set(getattr(library, "__all__", (name for name in vars(library) if not name.startswith("_"))))
    for node in source.tree.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return set(ast.literal_eval(node.value)) if isinstance(node.value, ast.List | ast.Tuple) else None
    names = {name for name in names_bound_in(source.tree) if not name.startswith("_")}
    for node in source.tree.body:
        if isinstance(node, ast.ImportFrom) and source not in seen:
            names |= star_exports(project, source, node, (*seen, source)) or set()
    return names


def star_imports(project, random):
    """`from json import *`, wherever none of the other names that it brings is in use."""
    project = from_imports(project, random)

    def edits(module):
        in_use = {node.id for node in module.find(ast.Name)} | names_bound_in(module.tree)
        for statement in module.tree.body:
            if not isinstance(statement, ast.ImportFrom) or any(alias.asname for alias in statement.names):
                continue
            exports = star_exports(project, module, statement)
            if exports is not None and exports & in_use == {alias.name for alias in statement.names}:
                source = "." * statement.level + (statement.module or "")
                yield Edit(module.start(statement), module.end(statement), f"from {source} import *")

    return project.edited(edits)
