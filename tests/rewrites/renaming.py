"""Rewrites that give the project's own variables, functions and classes names that mean nothing."""

import ast
import builtins
import re

from rewrites.project import DEFINITIONS, FUNCTIONS, Edit, names_bound_by, names_bound_in
from rewrites.vocabulary import Vocabulary

_RECEIVERS = {"self": "this", "cls": "kind_"}


def _renames(module, nodes, new_names):
    """The edits that rename variables wherever the nodes bind or read them."""
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in new_names:
            yield module.replace(node, new_names[node.id])
        elif isinstance(node, ast.arg) and node.arg in new_names:
            yield Edit(module.start(node), module.start(node) + len(node.arg), new_names[node.arg])
        elif isinstance(node, DEFINITIONS) and node.name in new_names:
            token = module.name_of(node)
            yield Edit(token.start, token.end, new_names[node.name])
        elif isinstance(node, ast.alias) and node.name in new_names:
            yield Edit(module.start(node), module.start(node) + len(node.name), new_names[node.name])
        elif isinstance(node, ast.ExceptHandler) and node.name in new_names:
            after = module.end(node.type)
            token = next(token for token in module.tokens if token.start > after and token.text == node.name)
            yield Edit(token.start, token.end, new_names[node.name])
        elif isinstance(node, ast.Global | ast.Nonlocal) and new_names.keys() & node.names:
            names = ", ".join(new_names.get(name, name) for name in node.names)
            yield module.replace(node, f"{type(node).__name__.lower()} {names}")


def _outermost_functions(node):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            yield child
        else:
            yield from _outermost_functions(child)


def renamed_self(project, random):
    """Renames the first parameter of methods."""

    def edits(module):
        for method in {node for cls in module.find(ast.ClassDef) for node in _outermost_functions(cls)}:
            first = next(iter(method.args.posonlyargs + method.args.args), None)
            decorators = {ast.unparse(decorator) for decorator in method.decorator_list}
            if first is None or first.arg not in _RECEIVERS or "staticmethod" in decorators:
                continue
            nodes = [node for statement in method.body for node in ast.walk(statement)]
            if not any(isinstance(node, ast.arg) and node.arg == first.arg for node in nodes):
                yield from _renames(module, [first, *nodes], {first.arg: _RECEIVERS[first.arg]})

    return project.edited(edits)


def renamed_locals(project, random):
    """Renames the variables of functions. Parameters stay: callers and hosts may go by their names."""
    new_names = Vocabulary(project).new_names(
        {name for node in project.find(ast.Name, ast.ExceptHandler) for name in names_bound_by(node)}
    )

    def edits(module):
        outer = names_bound_in(module.tree) | set(vars(builtins))
        for function in _outermost_functions(module.tree):
            nodes = list(ast.walk(function))
            variables, others = set(), set()
            for node in nodes:
                is_variable = isinstance(node, ast.Name | ast.ExceptHandler)
                (variables if is_variable else others).update(names_bound_by(node))
                if isinstance(node, ast.ClassDef):
                    others |= names_bound_in(node)
                elif isinstance(node, ast.Global):
                    others.update(node.names)
            free = (variables - others - outer) & new_names.keys()
            yield from _renames(module, nodes, {name: new_names[name] for name in free})

    return project.edited(edits)


def _fixed_names(project):
    """The names that something outside the project's definitions gives a meaning."""
    fixed = set(vars(builtins))
    fixed.update(node.arg for node in project.find(ast.arg))
    fixed.update(alias.asname for alias in project.find(ast.alias))
    for module in project.modules:
        fixed.update([module.path.stem, *module.path.parts])
        for text in module.strings:
            if " " not in text.replace(" | ", "").replace(", ", ""):  # a name or a type, and not prose
                fixed.update(re.findall(r"\w+", text))
        for statement in module.find(ast.Import, ast.ImportFrom):
            if isinstance(statement, ast.Import) or not project.imported(
                module, statement.module, statement.level
            ):
                fixed.update(part for alias in statement.names for part in alias.name.split("."))
        for function in module.find(*FUNCTIONS):
            if any(re.search("hook|fixture", ast.unparse(node)) for node in function.decorator_list):
                fixed.add(function.name)
    return fixed


def _is_project_module(project, module, expression):
    """Whether the expression is a module of the project that an import has bound."""
    first, _, rest = ast.unparse(expression).partition(".")
    for statement in module.find(ast.Import, ast.ImportFrom):
        for alias in statement.names:
            if names_bound_by(alias) == [first]:
                parts = [getattr(statement, "module", None), alias.name if alias.asname else first, rest]
                return bool(
                    project.imported(module, ".".join(filter(None, parts)), getattr(statement, "level", 0))
                )
    return False


def _renamed_definitions(project, names, members):
    """Renames definitions at every mention. `members` are also renamed as attributes of any object."""
    new_names = Vocabulary(project).new_names((names | members) - _fixed_names(project))

    def edits(module):
        yield from _renames(module, module.nodes, new_names)
        for node in module.find(ast.Attribute):
            if node.attr in new_names and (
                node.attr in members or _is_project_module(project, module, node.value)
            ):
                yield Edit(module.end(node) - len(node.attr), module.end(node), new_names[node.attr])

    return project.edited(edits)


def _member_names(project):
    return {name for cls in project.find(ast.ClassDef) for name in names_bound_in(cls)}


def renamed_functions(project, random):
    """Renames functions and private methods.

    A method that nothing mentions, or that is called on `super()`, may override a library's.
    """
    names = {function.name for function in project.find(*FUNCTIONS)}
    members = _member_names(project)
    mentioned = {node.attr for node in project.find(ast.Attribute)}
    inherited = {node.attr for node in project.find(ast.Attribute) if ast.unparse(node.value) == "super()"}
    private = {name for name in (names & members & mentioned) - inherited if name.startswith("_")}
    return _renamed_definitions(project, names - members, private)


def renamed_classes(project, random):
    names = {cls.name for cls in project.find(ast.ClassDef)}
    # docs/rules/HL206-fake-signature.md: a double is named for its host.
    doubled = {
        re.sub("^_?(Fake|Stub|Mock)", "", name) for name in names if re.match("_?(Fake|Stub|Mock)", name)
    }
    return _renamed_definitions(project, names - doubled - _member_names(project), set())
