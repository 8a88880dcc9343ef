"""What a rewrite must leave as it is. Each function gives a summary of a module to compare."""

import ast
import symtable

import libcst as cst

from rewrites.imports import star_exports
from rewrites.project import names_bound_by, names_bound_in


def syntax_tree(project, module):
    return ast.dump(module.tree)


def text_without_type_parameters(project, module):
    """LibCST reads type parameters on every version of Python, and `ast` does not."""

    def stripped(node):
        if isinstance(node, cst.FunctionDef | cst.ClassDef):
            node = node.with_changes(type_parameters=None)
        changes = {}
        for field in ("body", "handlers", "orelse", "finalbody", "cases"):
            child = getattr(node, field, None)
            if isinstance(child, tuple | list):
                changes[field] = [stripped(item) for item in child]
            elif child is not None:
                changes[field] = stripped(child)
        return node.with_changes(**changes) if changes else node

    return stripped(cst.parse_module(module.text)).code


class _WithoutLambdas(ast.NodeTransformer):
    def visit_Lambda(self, node):
        self.generic_visit(node)
        is_call = isinstance(node.body, ast.Call)
        return (
            node.body.func
            if is_call and ast.unparse(node) == f"lambda: {ast.unparse(node.body.func)}()"
            else node
        )


def tree_without_forwarding_lambdas(project, module):
    return ast.dump(_WithoutLambdas().visit(ast.parse(module.text)))


class _WithFullNames(ast.NodeTransformer):
    def __init__(self, full_names):
        self._full_names = full_names

    def visit_Import(self, node):
        return None

    visit_ImportFrom = visit_Import

    def visit_Name(self, node):
        return ast.Name(self._full_names.get(node.id, node.id))


def code_with_imports_resolved(project, module):
    """The code with no imports, and each imported name written in full. The last import of a name wins."""
    full_names = {}
    for statement in sorted(module.find(ast.Import, ast.ImportFrom), key=module.start):
        for alias in statement.names:
            [name] = names_bound_by(alias)
            if isinstance(statement, ast.Import):
                full_names[name] = alias.name if alias.asname else name
                continue
            source = "." * statement.level + (statement.module or "")
            if name == "*":
                exports = star_exports(project, module, statement) or ()
                full_names.update({export: f"{source}.{export}" for export in exports})
            else:
                full_names[name] = f"{source}.{alias.name}"
    return ast.unparse(_WithFullNames(full_names).visit(ast.parse(module.text)))


def shape_and_bindings(project, module):
    """The tree without its names, the kinds of variable in each scope, and what is used but not defined."""
    defined = names_bound_in(module.tree)
    scopes, undefined = [], set()
    pending = [symtable.symtable(module.text, str(module.path), "exec")]
    while pending:
        scope = pending.pop()
        pending += scope.get_children()
        symbols = scope.get_symbols()
        scopes.append(sorted((found.is_local(), found.is_free(), found.is_referenced()) for found in symbols))
        undefined |= {found.get_name() for found in symbols if found.is_global() and not found.is_assigned()}
    missing = [
        alias.name
        for statement in module.find(ast.ImportFrom)
        for alias in statement.names
        if not (source := project.imported(module, statement.module, statement.level))
        or alias.name not in names_bound_in(source.tree)
    ]
    shape = [node.value if isinstance(node, ast.Constant) else type(node) for node in module.nodes]
    return shape, scopes, undefined - defined, missing
