"""The dependencies that a project declares. Its files are read; `setup.py` is never run."""

import ast
import configparser
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from hostlint.config.settings import parse_toml
from hostlint.errors import HostlintError


def parsed(lines: Iterable[str]) -> list[Requirement]:
    """Returns the requirements among lines. Comments, pip's options and paths are none."""
    found = []
    for line in lines:
        with suppress(InvalidRequirement):
            found.append(Requirement(line.partition(" #")[0].partition(" --")[0].strip(" \t\\")))
    return found


def _poetry_specifier(text: str) -> str:
    """Returns one of Poetry's constraints in the standard form. A choice of several admits everything."""
    if "|" in text or text == "*":
        return ""
    if text.startswith(("^", "~")) and not text.startswith("~="):
        parts = Version(text[1:]).release
        first_positive = next((index for index, part in enumerate(parts) if part), len(parts) - 1)
        raised = first_positive if text[0] == "^" else min(1, len(parts) - 1)
        return f">={text[1:]},<{'.'.join(map(str, [*parts[:raised], parts[raised] + 1]))}"
    return f"=={text}" if text[:1].isdigit() else text


def _in_pyproject(file: Path) -> Iterator[str]:
    document = parse_toml(str(file))
    project = document.get("project", {})
    yield from project.get("dependencies", ())
    yield from [f"python{project['requires-python']}"] if "requires-python" in project else ()
    for extra, lines in project.get("optional-dependencies", {}).items():
        yield from (f"{line.partition(';')[0]} ; extra == {extra!r}" for line in lines)
    for name, entry in document.get("tool", {}).get("poetry", {}).get("dependencies", {}).items():
        text = entry.get("version", "*") if isinstance(entry, dict) else entry
        marker = " ; extra == 'optional'" if isinstance(entry, dict) and entry.get("optional") else ""
        yield name + ",".join(_poetry_specifier(part.strip()) for part in _alternatives(text)) + marker


def _alternatives(text: Any) -> list[str]:
    return text.split(",") if isinstance(text, str) and "|" not in text else ["*"]


def _in_setup_cfg(file: Path) -> list[str]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(file, encoding="utf-8-sig")
    python = parser.get("options", "python_requires", fallback=None)
    return [
        *parser.get("options", "install_requires", fallback="").splitlines(),
        *[f"python{python}"] * bool(python),
    ]


def _in_setup_py(file: Path) -> Iterator[str]:
    nodes = list(ast.walk(ast.parse(file.read_bytes())))
    variables = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg == "install_requires":
            items = getattr(variables.get(ast.unparse(node.value), node.value), "elts", ())
            yield from (str(item.value) for item in items if isinstance(item, ast.Constant))


def _in_requirements_file(file: Path) -> list[str]:
    data = file.read_bytes()
    return data.decode("utf-16" if b"\0" in data else "utf-8-sig", errors="replace").splitlines()


_READERS = {
    "pyproject.toml": _in_pyproject,
    "setup.cfg": _in_setup_cfg,
    "setup.py": _in_setup_py,
    "*.dist-info": lambda folder: PathDistribution(folder).requires or (),
    "requirements.in": _in_requirements_file,
    "requirements.txt": _in_requirements_file,
}


def _declarations(root: str) -> Iterator[list[Requirement]]:
    """Yields the requirements in each of a project's files. Python counts as one."""
    for pattern, read in _READERS.items():
        for file in sorted(Path(root).glob(pattern)):
            try:
                yield parsed(read(file))
            except (SyntaxError, ValueError, AttributeError, configparser.Error) as error:
                raise HostlintError(f"{file}: cannot read the dependencies: {error}") from None


def declared_requirements(root: str) -> list[Requirement]:
    """Returns a project's requirements, from its files up to the first with one that is not optional."""
    found: list[Requirement] = []
    for requirements in _declarations(root):
        found += (requirement for requirement in requirements if requirement.name != "python")
        if not all(map(is_optional, found)):
            break
    return found


def required_python(root: str) -> SpecifierSet:
    """Returns the versions of Python that a project admits."""
    requirements = (requirement for found in _declarations(root) for requirement in found)
    return next((found.specifier for found in requirements if found.name == "python"), SpecifierSet())


def is_optional(requirement: Requirement) -> bool:
    """Returns whether a requirement belongs to an extra, or to another platform."""
    return requirement.marker is not None and not requirement.marker.evaluate({"extra": ""})
