"""hostlint finds the Python bugs that pass a green test suite and fail in production.

The names here load on first use, so that a run answered from the cache never imports LibCST.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = [
    "Edit",
    "Finding",
    "Fix",
    "HostlintError",
    "IncompleteCheck",
    "Location",
    "Related",
    "Rule",
    "Trigger",
    "check",
    "words",
]

if TYPE_CHECKING:
    from hostlint.api import IncompleteCheck, check
    from hostlint.engine.rule import Rule
    from hostlint.engine.triggers import Trigger, words
    from hostlint.errors import HostlintError
    from hostlint.findings import Edit, Finding, Fix, Location, Related
else:
    _HOMES = {
        "check": "api",
        "IncompleteCheck": "api",
        "Rule": "engine.rule",
        "Trigger": "engine.triggers",
        "words": "engine.triggers",
        "HostlintError": "errors",
        **dict.fromkeys(("Edit", "Finding", "Fix", "Location", "Related"), "findings"),
    }

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'hostlint' has no attribute {name!r}")
        return getattr(import_module(f"hostlint.{_HOMES[name]}"), name)
