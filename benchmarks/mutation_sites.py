"""Lists the ways to break a plugin's calls to its host, as JSON. It shares no code with hostlint.

`mutations.py` runs this file with the host's interpreter, so that the real, imported host says what a call
takes. A call counts as the host's when the callee is imported from it, is reached through `super()` from a
host base class, is a method of a variable that has the host's customary name, or is a method whose name
only the host defines, whatever the receiver. A mutation counts when the call fits one of the host's
signatures of that name before it, and none of them after it. An `await` is dropped where all of them are
coroutines, and added where none is; the function around the call is made `async` if it is not.
"""

import ast
import builtins
import inspect
import json
import pkgutil
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout, suppress
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

_SKIPPED_MODULES = re.compile(r"\.(__main__|tests|vendored|gis|locale|migrations\.\d\w+)\b")
_COROUTINE = "a coroutine"
_MAY_BE_AWAITABLE = re.compile(r"Any|Await|[Cc]oro|Future|Task|Typing|Iterator")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
AWAIT_KINDS = ("drop an await", "add an await")


class Mutation(NamedTuple):
    """Replaces the bytes from `start` to `end`. No line moves."""

    file: str
    scope: int
    """The first line of the function, or other statement, that holds the call."""
    first_line: int
    last_line: int
    kind: str
    callee: str
    start: int
    end: int
    text: str


def _defined_names(files: Iterable[Path], pattern: bytes) -> set[str]:
    return {name.decode() for file in files for name in re.findall(pattern, file.read_bytes())}


def _signature(owner: Any, name: str) -> list[inspect.Signature]:
    """The signature of a class's method as an instance sees it."""
    if not inspect.isfunction(member := inspect.getattr_static(owner, name, None)):
        return _of_callable(getattr(owner, name)) if isinstance(member, classmethod | staticmethod) else []
    return _of_callable(member.__get__(object()))


def _of_callable(value: Any) -> list[inspect.Signature]:
    with suppress(TypeError, ValueError):
        signature = inspect.signature(value)
        is_async = inspect.iscoroutinefunction(value)
        return [signature.replace(return_annotation=_COROUTINE) if is_async else signature]
    return []


class Host:
    def __init__(self, packages: list[str], names: dict[str, str]) -> None:
        self.packages = packages
        if "django" in packages:
            apps = [f"django.contrib.{app}" for app in ("auth", "contenttypes", "admin", "sessions", "sites")]
            import_module("django.conf").settings.configure(INSTALLED_APPS=apps)
            import_module("django").setup()
        self.names = {name: pkgutil.resolve_name(path) for name, path in names.items()}
        self.methods: dict[str, list[inspect.Signature]] = {}
        for cls in self._classes():
            for name in vars(cls):
                self.methods.setdefault(name, []).extend(_signature(cls, name))
        folders = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")}
        tops = (top for folder in folders for top in folder.iterdir())
        others = (top for top in tops if top.name not in (*packages, "site-packages", "test", "pip"))
        files = (file for top in others for file in ([top] if top.suffix == ".py" else top.rglob("*.py")))
        self.common = _defined_names(files, rb"def (\w+)")
        self.common.update(
            name for kind in (*vars(builtins).values(), re.Match, re.Pattern) for name in dir(kind)
        )

    def _classes(self) -> Iterator[type]:
        for package in self.packages:
            for info in pkgutil.walk_packages(import_module(package).__path__, f"{package}.", lambda _: None):
                if not _SKIPPED_MODULES.search(info.name):
                    with suppress(Exception):  # optional dependencies are not installed
                        members = list(vars(import_module(info.name)).values())
                        yield from (one for one in members if issubclass(type(one), type) and self.owns(one))

    def owns(self, value: Any) -> bool:
        return str(getattr(value, "__module__", "")).partition(".")[0] in self.packages


class PluginFile:
    def __init__(self, host: Host, path: Path, name: str, own_names: set[str]) -> None:
        self.host, self.name, self.own_names = host, name, own_names
        self.data = path.read_bytes()
        self.tree = ast.parse(self.data)
        self.line_starts = [0, *accumulate(map(len, self.data.splitlines(keepends=True)))]
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.imports: dict[str, str] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.ImportFrom) and not node.level:
                self.imports |= {one.asname or one.name: f"{node.module}.{one.name}" for one in node.names}
            elif isinstance(node, ast.Import):
                self.imports |= {one.asname or one.name: one.name for one in node.names}

    def _imported(self, node: ast.expr) -> Any:
        head, dot, rest = ast.unparse(node).partition(".")
        if self.imports.get(head, "").partition(".")[0] in self.host.packages:
            with suppress(Exception):  # it is not a dotted name, or a proxy that needs a running host
                value = pkgutil.resolve_name(self.imports[head] + dot + rest)
                return value if self.host.owns(value) else None
        return None

    def _signatures(self, callee: ast.expr, cls: ast.ClassDef | None) -> list[inspect.Signature]:
        if (value := self._imported(callee)) is not None:
            return _of_callable(value)
        if not isinstance(callee, ast.Attribute):
            return []
        receiver, name = ast.unparse(callee.value), callee.attr
        if receiver == "super()" and cls and cls.bases and (base := self._imported(cls.bases[0])):
            return _signature(base, name) if self.host.owns(getattr(base, name, None)) else []
        if receiver in self.host.names:
            return _signature(self.host.names[receiver], name)
        is_distinctive = name not in self.host.common and name not in self.own_names
        return self.host.methods.get(name, []) if is_distinctive else []

    def _calls(
        self, node: ast.AST, cls: ast.ClassDef | None, scope: int
    ) -> Iterator[tuple[ast.Call, ast.ClassDef | None, int]]:
        if isinstance(node, ast.Call):
            yield node, cls, scope
        for child in ast.iter_child_nodes(node) if not isinstance(node, ast.JoinedStr) else ():
            opens = isinstance(node, ast.Module | ast.ClassDef) and isinstance(child, ast.stmt)
            inner = node if isinstance(node, ast.ClassDef) else cls
            yield from self._calls(child, inner, getattr(child, "lineno", 0) if opens else scope)

    def _span(self, node: Any) -> tuple[int, int]:
        starts = self.line_starts
        return starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset

    def _edits(
        self, call: ast.Call, signatures: list[inspect.Signature]
    ) -> Iterator[tuple[str, int, int, str]]:
        count, keywords = len(call.args), [str(one.arg) for one in call.keywords]
        if not _fits(signatures, count, keywords):
            return
        end = self._span(call.func)[1]
        if isinstance(call.func, ast.Attribute):
            yield "misspell a method", end, end, call.func.attr[-1]
        if not _fits(signatures, count + 1, keywords):
            opening = self.data.index(b"(", end) + 1
            yield "add an argument", opening, opening, "None, "
        if keywords and not _fits(signatures, count, [keywords[0] + keywords[0][-1], *keywords[1:]]):
            name_end = self._span(call.keywords[0])[0] + len(keywords[0])
            yield "misspell a keyword", name_end, name_end, keywords[0][-1]
        if count and not _fits(signatures, count - 1, keywords):
            start, end = self._span(call.args[-1])
            if comma := re.match(rb"\s*,", self.data[end : end + 200]):
                end += comma.end()
            yield "drop an argument", start, end, "\n" * self.data.count(b"\n", start, end)

    def _await_edits(
        self, call: ast.Call, signatures: list[inspect.Signature]
    ) -> Iterator[tuple[str, int, int, str]]:
        results = {str(signature.return_annotation) for signature in signatures}
        (start, end), above = self._span(call), self.parents[call]
        if isinstance(above, ast.Await):
            if results == {_COROUTINE}:
                keyword = self._span(above)[0]
                yield AWAIT_KINDS[0], keyword, keyword + len("await "), ""
            return
        while above in self.parents and not isinstance(above, _SCOPES):
            above = self.parents[above]
        if not results or any(map(_MAY_BE_AWAITABLE.search, results)):
            return
        awaited = f"(await {self.data[start:end].decode()})"
        if isinstance(above, ast.AsyncFunctionDef):
            yield AWAIT_KINDS[1], start, end, awaited
        elif isinstance(above, ast.FunctionDef) and (header := self._span(above)[0]) < start:
            yield AWAIT_KINDS[1], header, end, f"async {self.data[header:start].decode()}{awaited}"

    def mutations(self) -> Iterator[Mutation]:
        for call, cls, scope in self._calls(self.tree, None, 0):
            if any(isinstance(one, ast.Starred) for one in call.args) or not all(
                one.arg for one in call.keywords
            ):
                continue
            lines = call.lineno, call.end_lineno or call.lineno
            signatures = self._signatures(call.func, cls)
            for kind, start, end, text in (
                *self._edits(call, signatures),
                *self._await_edits(call, signatures),
            ):
                with suppress(SyntaxError):
                    compile(self.data[:start] + text.encode() + self.data[end:], self.name, "exec")
                    yield Mutation(self.name, scope, *lines, kind, ast.unparse(call.func), start, end, text)


def _fits(signatures: list[inspect.Signature], count: int, keywords: list[str]) -> bool:
    for signature in signatures:
        with suppress(TypeError):
            signature.bind(*range(count), **dict.fromkeys(keywords))
            return True
    return False


def mutations_in(host: Host, folder: Path) -> list[Mutation]:
    files = sorted(folder.rglob("*.py"))
    own_names = _defined_names(files, rb"(?:def|class) (\w+)") | _defined_names(files, rb"\.(\w+) = ")
    plugin = (PluginFile(host, file, file.relative_to(folder).as_posix(), own_names) for file in files)
    return [mutation for file in plugin for mutation in file.mutations()]


def main() -> None:
    """The arguments are the host's table in plugins.toml, as JSON, and the plugins' folders."""
    warnings.simplefilter("ignore")
    table = json.loads(sys.argv[1])
    with redirect_stdout(sys.stderr):
        host = Host(table["packages"], table.get("names", {}))
        found = [mutations_in(host, Path(folder)) for folder in sys.argv[2:]]
    print(json.dumps(found))


if __name__ == "__main__":
    main()
