"""How signatures and refused calls are put into words."""

from collections.abc import Collection, Iterable, Sequence

import libcst as cst

from hostlint.analysis.hosts.calls import host_contract
from hostlint.analysis.hosts.contracts import Contract, Refusal
from hostlint.errors import nearest
from hostlint.resolve.annotations import annotation_of, unquoted
from hostlint.resolve.signatures import Parameter, Signature, slots
from hostlint.source.syntax import assigned, one_line

_LONGEST_DEFAULT = 30
_LONGEST_SIGNATURE = 90
_STARS = {"rest": "*", "keywords": "**"}


def listed(names: Sequence[str]) -> str:
    """Returns "`a`, `b` and `c`"."""
    quoted = [f"`{name}`" for name in names]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def suggested(word: str, choices: Iterable[str]) -> str:
    """Returns a question that names the nearest choice, or nothing."""
    match = nearest(word, choices)
    return f"Did you mean `{match}`?" if match else ""


def counted(count: int, noun: str = "argument") -> str:
    return f"{count or 'no'} {noun}{'' if count == 1 else 's'}"


def _parameter_text(parameter: Parameter, typed: bool) -> str:
    node = parameter.node
    text = _STARS.get(parameter.kind, "") + parameter.name
    annotation = annotation_of(node) if node and typed else None
    if annotation:
        text += f": {one_line(unquoted(annotation))}"
    if parameter.required or parameter.kind in _STARS:
        return text
    default = node.default if type(node) is cst.Param else node and assigned(node)
    shown = one_line(default) if default else "..."
    return f"{text}{' = ' if annotation else '='}{shown if len(shown) <= _LONGEST_DEFAULT else '...'}"


def _parameters_text(signature: Signature, typed: bool, hidden: Collection[Parameter] = ()) -> str:
    parts: list[str] = []
    for before, parameter in zip([None, *signature], signature, strict=False):
        if before and before.kind == "positional" and parameter.kind != "positional":
            parts.append("/")
        if parameter not in hidden:
            if parameter.kind == "keyword" and not any(part.startswith("*") for part in parts):
                parts.append("*")
            parts.append(_parameter_text(parameter, typed))
        elif parts[-1:] != ["..."]:
            parts.append("...")
    if signature and signature[-1].kind == "positional":
        parts.append("/")
    return ", ".join(parts)


def signature_text(title: str, signature: Signature, matter: Collection[str] = (), typed: bool = True) -> str:
    """Returns `Site.build(target: str)`. A long one loses its types, then options that do not `matter`."""
    optional = [
        parameter
        for parameter in signature
        if not parameter.required and parameter.kind not in _STARS and parameter.name not in matter
    ]
    for with_types, hidden in ((typed, []), (False, []), (False, optional)):
        text = f"{title}({_parameters_text(signature, with_types, hidden)})"
        if len(text) <= _LONGEST_SIGNATURE:
            break
    return text


def contract_text(contract: Contract, matter: Collection[str] = (), typed: bool = True) -> str:
    """Returns `signature_text` for a contract's first signature."""
    return signature_text(contract.title, contract.signatures[0], matter, typed)


def declaration_text(contract: Contract) -> str:
    """Returns a contract in full, with its result, on one line for each overload."""
    function = contract.function
    returns = getattr(function.node, "returns", None) if function and function.name != "__init__" else None
    result = f" -> {one_line(unquoted(returns.annotation))}" if returns else ""
    name = f"async {contract.title}" if function and function.is_async else contract.title
    return "\n".join(
        f"{name}({_parameters_text(signature, True)}){result}" for signature in contract.signatures
    )


def host_signature(callee: cst.BaseExpression) -> tuple[str, cst.CSTNode] | None:
    """Returns the host's real signature behind a callee, and the node that declares it."""
    found = host_contract(callee)
    return found and (declaration_text(found), found.node)


def refusal_message(refusal: Refusal, when: str) -> str:
    """Returns a message that says first what is wrong with a call, and last what the callee takes."""
    contract, signature, _, problem = refusal
    names = [parameter.name for parameter in signature]
    matter = [*problem.names, *filter(None, (nearest(name, names) for name in problem.names))]
    shown = signature_text(contract.title, signature, matter)
    return f"`{contract.title}` {refused(refusal)}: TypeError when {when}. Its signature is `{shown}`"


def refused(refusal: Refusal) -> str:
    """Returns the rest of a sentence that begins with the callee: "takes 2 arguments but gets 1"."""
    _, signature, given, problem = refusal
    places, names = slots(signature), listed(problem.names)
    required = sum(parameter.required for parameter in places)
    is_plain = len(places) == len(signature) and not given.keywords
    gets = given.positional or "none"
    if problem.kind == "too-many":
        taken = counted(len(places), "argument" if is_plain else "positional argument")
        return f"takes {'at most ' if required < len(places) else ''}{taken} but gets {gets}"
    if problem.kind == "missing" and is_plain and not given.more_keywords:
        return f"takes {'at least ' if required < len(places) else ''}{counted(required)} but gets {gets}"
    return {
        "missing": f"gets no {names}",
        "unknown": f"has no {'parameters' if len(problem.names) > 1 else 'parameter'} {names}",
        "repeated": f"gets {names} twice, by position and by keyword",
        "positional-only": f"takes {listed(problem.names[:1])} only by position",
    }[problem.kind]


def repair(refusal: Refusal) -> str:
    """Returns what to change in a call."""
    _, signature, given, problem = refusal
    names = listed(problem.names)
    free = [parameter for parameter in signature if parameter.name not in given.keywords]
    keywords = [parameter.name for parameter in free if parameter.kind == "keyword"]
    if problem.kind == "too-many":
        extra = given.positional - len(slots(signature))
        surplus = f"the {f'{extra} arguments' if extra > 1 else 'argument'} that the host does not take"
        return (
            f"Pass {listed(keywords[:extra])} by keyword, or remove {surplus}"
            if keywords
            else f"Remove {surplus}"
        )
    if problem.kind == "unknown":
        choices = (parameter.name for parameter in free if parameter.kind in ("either", "keyword"))
        return (
            suggested(problem.names[0], choices) or f"Remove {names}, or use what replaces it in this version"
        )
    return {
        "missing": f"Pass {names} by keyword" if set(problem.names) <= set(keywords) else f"Pass {names}",
        "repeated": f"Pass {names} once, and check the order of the other arguments",
        "positional-only": f"Pass {listed(problem.names[:1])} without its name",
    }[problem.kind]
