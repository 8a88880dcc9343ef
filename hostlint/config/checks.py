"""Checks of TOML values, each with the JSON Schema that says the same to editors."""

import ast
from collections.abc import Callable
from typing import Any

from hostlint.errors import HostlintError, suggestion

Check = Callable[[Any, str], None]
Schema = dict[str, Any]
_SCHEMAS: dict[Check, Schema] = {}
_NAME = r"[A-Za-z_\u0080-\uffff][A-Za-z0-9_\u0080-\uffff]*"


def schema_of(check: Check) -> Schema:
    return _SCHEMAS.get(check, {})


def _with_schema(check: Check, schema: Schema) -> Check:
    _SCHEMAS[check] = schema
    return check


def expect(accepts: Callable[[Any], bool], form: str, **schema: Any) -> Check:
    def check(value: Any, key: str) -> None:
        if not accepts(value):
            raise HostlintError(f"`{key}` must be {form}, not {value!r}")

    return _with_schema(check, schema)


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
    return expect(
        lambda value: value in choices,
        "one of " + ", ".join(f'"{one}"' for one in choices),
        enum=list(choices),
    )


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

    properties = {name: schema_of(check_item) for name, check_item in keys.items()}
    schema: Schema = {"type": "object", "properties": properties}
    schema["additionalProperties"] = schema_of(others) if others else False
    if needs_one_of:
        filled = {"minItems": 1, "minProperties": 1}
        schema["anyOf"] = [{"required": [name], "properties": {name: filled}} for name in needs_one_of]
    return _with_schema(check, schema)


def each(check_item: Check, identifiers: bool = False) -> Check:
    def check(value: Any, key: str) -> None:
        _is_table(value, key)
        for name, item in value.items():
            if identifiers and not _is_signature(f"({name}=0)"):
                raise HostlintError(f"`{key}.{name}`: `{name}` is not a Python name")
            check_item(item, f"{key}.{name}")

    names = {"propertyNames": {"pattern": f"^{_NAME}$"}} if identifiers else {}
    return _with_schema(check, {"type": "object", "additionalProperties": schema_of(check_item), **names})


def table_or(table: Check, other: Check) -> Check:
    """Returns the check of a value that may be a table or something else."""

    def check(value: Any, key: str) -> None:
        (table if isinstance(value, dict) else other)(value, key)

    return _with_schema(check, {"anyOf": [schema_of(table), schema_of(other)]})


def _is_dotted_list(value: Any) -> bool:
    return isinstance(value, list) and all(map(is_dotted, value))


_DOTTED_NAME = {"type": "string", "pattern": rf"^{_NAME}(\.{_NAME})*$"}
FLAG = expect(lambda value: isinstance(value, bool), "true or false", type="boolean")
TEXT = expect(lambda value: isinstance(value, str) and bool(value), "a string", type="string", minLength=1)
POSITION = expect(lambda value: type(value) is int, "a whole number", type="integer")
STRINGS = expect(_is_strings, 'a list of strings, such as ["a", "b"]', type="array", items=schema_of(TEXT))
SIGNATURE = expect(
    _is_signature,
    'a signature in brackets, such as "(name: str, request: dict)"',
    type="string",
    pattern=r"^\(",
)
DOTTED_LIST = expect(
    _is_dotted_list, 'a list of names, such as ["app", "ctx.runtime"]', type="array", items=_DOTTED_NAME
)
DOTTED = expect(
    lambda value: is_dotted(value) or _is_dotted_list(value),
    'a dotted name, such as "package.module.Class", or a list of them',
    anyOf=[_DOTTED_NAME, schema_of(DOTTED_LIST)],
)
