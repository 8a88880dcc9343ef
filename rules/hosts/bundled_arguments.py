import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts import (
    HostCall,
    WrongLiteral,
    assigned_once,
    dict_keys,
    host_call,
    is_guarded,
    is_narrowed,
    listed,
    signature_text,
    suggested,
    use_triggers,
    wrong_literal,
)
from hostlint.semantic import Project


class BundledArguments(Rule):
    """The number of arguments fits the host, but a literal of the wrong kind lands in a parameter.

    ## What goes wrong

    A call passes one dict where the host wants a name first, and Python accepts it because the other
    parameters are optional. The host then fails far from the call, or does the wrong thing.

    The rule compares literals with the host's annotations: a dict, list or lambda where a string or number
    is declared, a string, number or list where a dict is declared, and the like. For a `TypedDict`
    parameter it reports a dict literal with a missing or unknown key. Strings and numbers count as one
    kind, and so do lists, tuples and sets.

    ## Setup

    ```toml
    # file: hostlint.toml
    [hosts.subagents]
    api = "runtime.Subagents"
    ```

    ```python
    # file: runtime.py
    class Subagents:
        def enqueue(self, name: str, request: dict | None = None):
            return name.strip(), request


    def load(plugin):
        plugin(Subagents())
    ```

    ## Bad

    ```python
    import runtime


    def setup(subagents):
        subagents.enqueue({"name": "review", "request": {"prompt": "Read this"}})


    runtime.load(setup)
    ```

    ## Good

    ```python
    import runtime


    def setup(subagents):
        subagents.enqueue("review", {"prompt": "Read this"})


    runtime.load(setup)
    ```

    ## When to ignore it

    When the host's annotation is narrower than what it accepts. Declare the true signature under `methods`.

    ## Errors at run time

    - `TypeError: unhashable type: 'dict'`
    - `AttributeError: 'dict' object has no attribute 'strip'`
    """

    code = "HL202"
    name = "bundled-arguments"
    sees_dependencies = True
    severity = "error"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger] | None:
        return use_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        call = host_call(node)
        found = wrong_literal(call) if call else None
        if not call or not found or is_guarded(node, "TypeError") or is_narrowed(call.callee):
            return
        fault, help = _wrong_keys(found) or _wrong_kind(call, found)
        signature = signature_text(call.contract.title, found.signature, [found.parameter.name])
        keys = [("its keys are declared here", found.wanted.declaration)] if found.wanted else []
        self.report(
            found.argument,
            f"`{call.contract.title}` gets {fault}. Its signature is `{signature}`",
            help,
            related=[*keys, *call.contract.declarations],
        )


def _wrong_kind(call: HostCall, found: WrongLiteral) -> tuple[str, str]:
    name = found.parameter.name
    fault = f"a {found.kind} as `{name}`: the call goes through, and the host fails on the value later"
    names = [parameter.name for parameter in found.signature if parameter.kind == "either"]
    keys = dict_keys(assigned_once(found.argument)) or []
    if len(names) > 1 and keys and (len(call.args) == 1 or not set(names).isdisjoint(keys)):
        shown = [other for other in names if other in keys or other == name]
        return fault, f"Pass {listed(shown if len(shown) > 1 else names[:2])} separately, not as one dict"
    return fault, f"Pass what `{name}` is declared as, and check the order of the arguments"


def _wrong_keys(found: WrongLiteral) -> tuple[str, str] | None:
    if found.wanted is None:
        return None
    unknown, missing = found.unknown, found.missing
    faults = []
    if unknown:
        faults.append(f"the unknown {'keys' if len(unknown) > 1 else 'key'} {listed(unknown)}")
    if missing:
        faults.append(f"no {listed(missing)}")
    keys = [key.name for key in found.wanted.keys]
    help = suggested(unknown[0], keys) if unknown else f"Add {listed(missing)}"
    result = "KeyError when the host reads it" if missing else "the host will not read it"
    return (
        f"a `{found.wanted.name}` with {' and '.join(faults)}: {result}",
        help or f"The keys are {listed(keys)}",
    )
