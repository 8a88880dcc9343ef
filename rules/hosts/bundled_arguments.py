import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts.calls import HostCall, host_call
from hostlint.analysis.hosts.excuses import is_excused
from hostlint.analysis.hosts.expected import Misfit, misfits
from hostlint.analysis.hosts.literals import dict_keys, literal
from hostlint.analysis.hosts.narrowing import is_narrowed
from hostlint.analysis.hosts.watch import is_watched, use_triggers
from hostlint.analysis.hosts.wording import listed, suggested
from hostlint.resolve.records import Keys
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
    def triggers(cls, project: Project) -> list[Trigger]:
        return use_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        call = host_call(node)
        found = misfits(call) if call else None
        if not call or not found or is_excused(node, "TypeError"):
            return
        if is_narrowed(call.callee) or not is_watched(node):
            return
        if found.wanted:
            self._wrong_keys(call, found, found.wanted)
        else:
            self._wrong_kind(call, found)

    def _wrong_kind(self, call: HostCall, found: Misfit) -> None:
        name, names = found.parameter.name, [one.name for one in found.signature if one.kind == "either"]
        keys = [key for key, _ in dict_keys(literal(found.argument, untouched=False)) or ()]
        is_bundle = len(names) > 1 and bool(keys) and (len(call.args) == 1 or not set(names).isdisjoint(keys))
        shown = [one for one in names if one in keys or one == name]
        help = f"Pass {listed(shown if len(shown) > 1 else names[:2])} separately, not as one dict"
        self.report(
            found.argument,
            f"`{call.contract.text(found.signature)}` gets a {found.kind} as `{name}`: "
            "the call goes through, and the host fails on the value later",
            help if is_bundle else f"Pass what `{name}` is declared as, and check the order of the arguments",
            related=call.contract.declarations,
        )

    def _wrong_keys(self, call: HostCall, found: Misfit, wanted: Keys) -> None:
        unknown = found.unknown
        faults = [f"the unknown key{'s' * (len(unknown) > 1)} {listed(unknown)}"] * bool(unknown)
        faults += [f"no {listed(found.missing)}"] * bool(found.missing)
        keys = [one.name for one in wanted.keys]
        help = suggested(unknown[0], keys) if unknown else f"Add {listed(found.missing)}"
        result = "KeyError when the host reads it" if found.missing else "the host will not read it"
        self.report(
            found.argument,
            f"`{call.contract.text(found.signature)}` gets a `{wanted.name}` "
            f"with {' and '.join(faults)}: {result}",
            help or f"The keys are {listed(keys)}",
            related=[("its keys are declared here", wanted.declaration), *call.contract.declarations],
        )
