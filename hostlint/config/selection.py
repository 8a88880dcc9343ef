"""Turns `select`, `ignore` and their kin into sets of rule codes."""

from collections.abc import Callable, Iterable, Sequence

from hostlint.config.settings import Settings
from hostlint.errors import HostlintError, suggestion
from hostlint.findings import RuleInfo
from hostlint.source.discover import is_covered
from hostlint.source.patterns import parse_patterns

UNREADABLE = "HL001"


def matching(selector: str, rules: Sequence[RuleInfo]) -> set[str]:
    """The codes that a code, a prefix, a name or `ALL` stands for."""
    return {
        r.code for r in rules if selector in ("ALL", r.name) or (selector and r.code.startswith(selector))
    }


def known(selector: str, rules: Sequence[RuleInfo], where: str, lenient: bool = False) -> set[str]:
    """`lenient`: some rules failed to load, and the selector may be one of theirs."""
    codes = matching(selector, rules)
    if not codes and not lenient:
        choices = [word for rule in rules for word in (rule.code, rule.name)]
        hint = suggestion(selector, choices) or "; `hostlint rule` lists the rules"
        raise HostlintError(f"unknown rule `{selector}` in {where}{hint}")
    return codes


def selected_codes(settings: Settings, rules: Sequence[RuleInfo], lenient: bool = False) -> frozenset[str]:
    """As in ruff: the more specific selector wins, `ignore` wins a tie, and flags come after the file.

    Unreadable code is reported whatever is selected.
    """
    table, options = settings.table, settings.options

    def apply(codes: set[str], select: Iterable[str], ignore: Iterable[str], where: str) -> set[str]:
        steps = [(known(one, rules, where, lenient), False) for one in select]
        steps += [(known(one, rules, where, lenient), True) for one in ignore]
        for found, remove in sorted(steps, key=lambda step: (-len(step[0]), step[1])):
            codes = codes - found if remove else codes | found
        return codes

    select = [*table.get("select", ["ALL"]), *table.get("extend-select", ())]
    codes = apply(set(), select, table.get("ignore", ()), str(settings.file))
    select = [*(options.select or ()), *options.extend_select]
    codes = apply(codes if options.select is None else set(), select, options.ignore, "the options")
    return frozenset(codes | {UNREADABLE})


def per_file_ignores(
    settings: Settings, rules: Sequence[RuleInfo], lenient: bool = False
) -> Callable[[str], set[str]]:
    """A function from a file to the codes that are switched off in it."""
    entries = [
        (
            parse_patterns(settings.root, [line]),
            set[str]().union(*(known(one, rules, str(settings.file), lenient) for one in off)) - {UNREADABLE},
        )
        for line, off in settings.table.get("per-file-ignores", {}).items()
    ]
    return lambda path: set[str]().union(
        *(codes for patterns, codes in entries if is_covered(patterns, path))
    )
