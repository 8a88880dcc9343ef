"""Checks of TOML values, from which the schema is put together."""

import ast
from collections.abc import Callable
from typing import Any

from hostlint.errors import HostlintError, suggestion

Check = Callable[[Any, str], None]


def expect(accepts: Callable[[Any], bool], form: str) -> Check:
    def check(value: Any, key: str) -> None:
        if not accepts(value):
            raise HostlintError(f"`{key}` must be {form}, not {value!r}")

    return check


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)


def is_dotted(value: Any) -> bool:
    return isinstance(value, str) and all(part.isidentifier() for part in value.split("."))


def _is_signature(value: Any) -> bool:
    if not isinstance(value, str) or not value.startswith("("):
        return False
    try:
        source = f"def _{value}: ..."
        compile(source, "", "exec", dont_inherit=True)  # unlike parsing, this refuses repeated parameters
        return len(ast.parse(source).body) == 1
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def one_of(*choices: str) -> Check:
    return expect(lambda value: value in choices, "one of " + ", ".join(f'"{one}"' for one in choices))


_is_table = expect(lambda value: isinstance(value, dict), "a table")


def table_of(
    keys: dict[str, Check], needs_one_of: tuple[str, ...] = (), others: Check | None = None
) -> Check:
    """Returns the check of a table with these keys. Further keys are refused, unless `others` checks them."""

    def check(value: Any, key: str) -> None:
        _is_table(value, key)
        for name, item in value.items():
            path = f"{key}.{name}".lstrip(".")
            if (check_item := keys.get(name, others)) is None:
                hint = suggestion(name, keys) or f"; the keys are {', '.join(sorted(keys))}"
                raise HostlintError(f"unknown key `{path}`{hint}")
            check_item(item, path)
        if needs_one_of and not any(value.get(name) for name in needs_one_of):
            raise HostlintError(f"`{key}` needs one of these keys: {', '.join(needs_one_of)}")

    return check


def each(check_item: Check, identifiers: bool = False) -> Check:
    def check(value: Any, key: str) -> None:
        _is_table(value, key)
        for name, item in value.items():
            if identifiers and not _is_signature(f"({name}=0)"):
                raise HostlintError(f"`{key}.{name}`: `{name}` is not a Python name")
            check_item(item, f"{key}.{name}")

    return check


FLAG = expect(lambda value: isinstance(value, bool), "true or false")
TEXT = expect(lambda value: isinstance(value, str) and bool(value), "a string")
POSITION = expect(lambda value: type(value) is int, "a whole number")
STRINGS = expect(_is_strings, 'a list of strings, such as ["a", "b"]')
SIGNATURE = expect(_is_signature, 'a signature in brackets, such as "(name: str, request: dict)"')
DOTTED = expect(
    lambda value: is_dotted(value) or (isinstance(value, list) and all(map(is_dotted, value))),
    'a dotted name, such as "package.module.Class", or a list of them',
)
