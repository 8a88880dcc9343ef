"""Reads the entry-point groups under which a project registers itself, without running setup.py."""

import ast
import configparser
from contextlib import suppress
from typing import Any

from hostlint.config.settings import parse_toml
from hostlint.errors import HostlintError
from hostlint.resolve.workspace import Workspace

METADATA_FILES = ("pyproject.toml", "setup.cfg", "setup.py")


def entry_point_groups(workspace: Workspace) -> list[str]:
    """Returns the groups that pyproject.toml, setup.cfg and setup.py name."""
    pyproject, config, script = map(workspace.settings.path, METADATA_FILES)
    document = {}
    with suppress(HostlintError):  # it is reported where it is read as settings
        document = parse_toml(pyproject, workspace.data(pyproject))
    sections = _sections(workspace.data(config).decode("utf-8-sig", "replace"))
    return [
        *_inner(document, "project", "entry-points"),
        *_inner(document, "tool", "poetry", "plugins"),
        *sections.get("options.entry_points", ()),
        *_in_setup_script(workspace.data(script)),
    ]


def _inner(table: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def _sections(text: str) -> dict[str, list[str]]:
    """Returns the keys in each section of an INI text, as far as it can be read."""
    parser = configparser.RawConfigParser(strict=False, delimiters=("=",))
    with suppress(configparser.Error):
        parser.read_string(text)
    return {section: parser.options(section) for section in parser.sections()}


def _in_setup_script(source: bytes) -> list[str]:
    """Returns the groups in each value that a keyword, key or variable called `entry_points` is given."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return []
    given: list[tuple[object, ast.expr]] = []
    for node in nodes:
        if isinstance(node, ast.keyword):
            given.append((node.arg, node.value))
        elif isinstance(node, ast.Assign):
            given += [(_key(target), node.value) for target in node.targets]
        elif isinstance(node, ast.Dict):
            given += zip(map(_key, node.keys), node.values, strict=True)
    values = [value for key, value in given if key == "entry_points"]
    variables = {value.id for value in values if isinstance(value, ast.Name)}
    values += [value for key, value in given if key in variables]
    return [group for value in values for group in _groups(value)]


def _key(node: ast.expr | None) -> object:
    if isinstance(node, ast.Subscript):
        return _key(node.slice)
    return node.id if isinstance(node, ast.Name) else getattr(node, "value", None)


def _groups(value: ast.expr) -> list[str]:
    if isinstance(value, ast.Dict):
        return [str(key.value) for key in value.keys if isinstance(key, ast.Constant)]
    if isinstance(value, ast.Call):
        return [keyword.arg for keyword in value.keywords if keyword.arg]
    if isinstance(value, ast.Constant) and isinstance(value.value, str):
        return list(_sections("\n".join(map(str.strip, value.value.splitlines()))))
    return []
