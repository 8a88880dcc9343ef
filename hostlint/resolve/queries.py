"""Forward declarations of the resolver's mutually recursive questions.

A class's bases are expressions, and an expression may be a member of a class. The modules that answer these
questions therefore import the ones that ask them. They fill in the answers here when they are loaded, and
the others call `queries.value_of(...)`. Code outside the resolver imports the functions themselves.
"""

from collections.abc import Callable, Sequence

import libcst as cst

from hostlint.resolve.bindings import Binding
from hostlint.resolve.scopes import Function
from hostlint.resolve.values import Method, Value

value_of: Callable[[cst.CSTNode], Value | None]
"""From `inference`."""
result_of: Callable[[Function | Method], Value | None]
"""From `inference`."""
bound_value: Callable[[Sequence[Binding | cst.Attribute]], Value | None]
"""From `inference`."""
member: Callable[[Value, str], Value | None]
"""From `members`."""
