"""What rules and analyses may ask the resolver. Every question needs a check to be under way."""

from hostlint.resolve.annotations import (
    alternatives,
    annotation_of,
    defining_bindings,
    instance_of,
    typing_name,
    unquoted,
)
from hostlint.resolve.bindings import (
    Binding,
    Imported,
    binding_node,
    bindings_in,
    bindings_of,
    bound_names,
    home_of,
    is_variable,
)
from hostlint.resolve.calls import (
    callee_of,
    function_behind,
    parameter_for,
    passed,
)
from hostlint.resolve.classes import (
    attribute_stores,
    attribute_uses,
    decorator_names,
    find_member,
    find_method,
    function_with,
    lineage,
    method_kind,
    mro,
    self_class,
)
from hostlint.resolve.context import memoised, project
from hostlint.resolve.declared import host_of, receiver_host
from hostlint.resolve.inference import result_of, value_of
from hostlint.resolve.members import member
from hostlint.resolve.modules import all_imports, reportable
from hostlint.resolve.names import names_of, value_names
from hostlint.resolve.pieces import module_of, span_of
from hostlint.resolve.projects import Project
from hostlint.resolve.reaching import reaching
from hostlint.resolve.references import calls_to, references
from hostlint.resolve.references import local_reads as uses_of
from hostlint.resolve.scopes import (
    Class,
    Function,
    Module,
    class_of,
    enclosing_class,
    enclosing_function,
    function_of,
    scope_of,
    word_pattern,
)
from hostlint.resolve.unions import possible_types
from hostlint.resolve.values import NONE, Coroutine, External, Instance, Method, Super, Value

__all__ = [
    "NONE",
    "Binding",
    "Class",
    "Coroutine",
    "External",
    "Function",
    "Imported",
    "Instance",
    "Method",
    "Module",
    "Project",
    "Super",
    "Value",
    "all_imports",
    "alternatives",
    "annotation_of",
    "attribute_stores",
    "attribute_uses",
    "binding_node",
    "bindings_in",
    "bindings_of",
    "bound_names",
    "callee_of",
    "calls_to",
    "class_of",
    "decorator_names",
    "defining_bindings",
    "enclosing_class",
    "enclosing_function",
    "find_member",
    "find_method",
    "function_behind",
    "function_of",
    "function_with",
    "home_of",
    "host_of",
    "instance_of",
    "is_variable",
    "lineage",
    "member",
    "memoised",
    "method_kind",
    "module_of",
    "mro",
    "names_of",
    "parameter_for",
    "passed",
    "possible_types",
    "project",
    "reaching",
    "receiver_host",
    "references",
    "reportable",
    "result_of",
    "scope_of",
    "self_class",
    "span_of",
    "typing_name",
    "unquoted",
    "uses_of",
    "value_names",
    "value_of",
    "word_pattern",
]
