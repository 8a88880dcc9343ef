"""Loads rules: from the `hostlint.rules` entry points, the built-in ones too, and from `--plugin` paths."""

import importlib
import importlib.util
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import ModuleType
from typing import NamedTuple

import libcst as cst

from hostlint.engine.handlers import uncalled_method
from hostlint.engine.lean import rule_entry_points
from hostlint.engine.rule import Rule
from hostlint.resolve.workspace import digest

_CODE = re.compile(r"[A-Z]+[0-9]+")
_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_ENGINE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "")


class Loaded(NamedTuple):
    rules: list[type[Rule]]
    folders: list[str]
    """The folders of rule packages, which may hold a `catalogue` and `packs`."""
    files: list[str]
    """Everything that was read to load them."""
    failures: list[str]


def describe(error: BaseException) -> str:
    """The error, and the last place outside hostlint's engine and the libraries that led to it."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename[:1] != "<"]
    libraries = _ENGINE, os.path.dirname(cst.__file__), os.path.dirname(os.path.dirname(importlib.__file__))
    theirs = [
        one for one in frames if "site-packages" in one.filename or not one.filename.startswith(libraries)
    ]
    frame = ([one for one in theirs if not one.filename.startswith(libraries[:2])] or frames)[-1]
    return f"{frame.filename}:{frame.lineno}: {type(error).__name__}: {error}"


def place_of(rule: type) -> str:
    import inspect

    try:
        return f"{inspect.getsourcefile(rule)}:{inspect.getsourcelines(rule)[1]}"
    except (OSError, TypeError):
        return f"{rule.__module__}.{rule.__qualname__}"


def _problem(rule: type[Rule], known: list[type[Rule]]) -> str | None:
    if not isinstance(code := getattr(rule, "code", None), str) or not _CODE.fullmatch(code):
        return 'needs a `code` of capitals and digits, such as "ACME001"'
    if not isinstance(name := getattr(rule, "name", None), str) or not _NAME.fullmatch(name):
        return 'needs a `name` in lower case with hyphens, such as "no-sleep"'
    if rule.severity not in ("error", "warning"):
        return 'needs a `severity` of "error" or "warning"'
    for other in known:
        if code == other.code or name == other.name:
            part = "code" if code == other.code else "name"
            return f"reuses the {part} of {other.code} {other.name} ({place_of(other)})"
    return uncalled_method(rule)


def _from_path(path: str) -> ModuleType:
    """Imports a file, or a folder as a package, under a name of its own."""
    name = f"hostlint_plugin_{digest(os.fsencode(path))}"
    if name not in sys.modules:
        if os.path.isdir(path) and not os.path.isfile(init := os.path.join(path, "__init__.py")):
            spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [path]
        elif found := importlib.util.spec_from_file_location(name, init if os.path.isdir(path) else path):
            spec = found
        else:
            raise ImportError("it is not a .py file or a folder")
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            if spec.loader:
                spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _rules_in(label: str, load: Callable[[], object], loaded: Loaded) -> Iterator[type[Rule]]:
    try:
        found = load()
    except (Exception, SystemExit) as error:  # noqa: BLE001 - reported as a failure
        loaded.failures.append(f"plugin {label} failed to load: {describe(error)}")
        return
    if isinstance(found, type) and issubclass(found, Rule):
        yield found
    if not isinstance(found, ModuleType):
        return
    loaded.files.extend(filter(None, [getattr(found, "__file__", None), *getattr(found, "__path__", ())]))
    for value in list(vars(found).values()):
        is_rule = isinstance(value, type) and issubclass(value, Rule) and value.__module__ == found.__name__
        if is_rule and (hasattr(value, "code") or not value.__subclasses__()):
            yield value
    for info in pkgutil.iter_modules(getattr(found, "__path__", ()), f"{found.__name__}."):
        if not info.name.rpartition(".")[2].startswith(("test", "conftest", "setup", "__")):
            yield from _rules_in(label, partial(importlib.import_module, info.name), loaded)


@cache
def load_rules(plugins: tuple[str, ...] = ()) -> Loaded:
    """A plugin that fails is named in `failures`, and the other rules are still loaded."""
    loaded = Loaded([], [], [], [])
    before = set(sys.modules)
    points = rule_entry_points()
    sources: list[tuple[str, Callable[[], object]]] = [(point.value, point.load) for point in points]
    sources += [(path, partial(_from_path, path)) for path in dict.fromkeys(map(os.path.abspath, plugins))]
    for label, load in sources:
        failures, first_file = len(loaded.failures), len(loaded.files)
        rules = list(_rules_in(label, load, loaded))
        loaded.folders.extend([path for path in loaded.files[first_file:] if os.path.isdir(path)][:1])
        has_data = any(os.path.isdir(os.path.join(label, name)) for name in ("catalogue", "packs"))
        if os.path.isabs(label) and not rules and not has_data and len(loaded.failures) == failures:
            loaded.failures.append(f"plugin {label} defines no subclass of hostlint.Rule")
        for rule in (rule for rule in rules if rule not in loaded.rules):
            if problem := _problem(rule, loaded.rules):
                loaded.failures.append(f"{place_of(rule)}: the rule {rule.__name__} {problem}")
            else:
                loaded.rules.append(rule)
    imported = (getattr(sys.modules[name], "__file__", None) for name in set(sys.modules) - before)
    loaded.files.extend(filter(None, imported))
    loaded.rules.sort(key=lambda rule: rule.code)
    return loaded
