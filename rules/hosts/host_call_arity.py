import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts import (
    HostCall,
    Refusal,
    assigned_once,
    dict_keys,
    host_call,
    is_guarded,
    is_narrowed,
    listed,
    refusal_message,
    repair,
    use_triggers,
)
from hostlint.semantic import Project
from hostlint.source.syntax import is_name


class HostCallArity(Rule):
    """A call whose arguments the host's method, function or constructor does not take.

    ## What goes wrong

    There are too few or too many arguments, or a keyword is unknown, missing or given twice. Python raises
    `TypeError` only when the line runs, a type checker cannot see it while the receiver is untyped, and a
    test passes if its fake has the same idea of the signature as the call.

    Arguments are bound as Python binds them, through inheritance, overloads, dataclass constructors and
    functions that pass `*args, **kwargs` on: the host's or your own, also if they fill in defaults. On a
    union, a call is reported if every member refuses it.

    Left alone: the branch of a version or `hasattr` test that the installed host does not take, calls under
    `except TypeError` or `pytest.raises`, calls that a subclass's override takes, and functions whose
    decorator may change the signature.

    ## Setup

    ```toml
    # file: hostlint.toml
    [hosts.subagents]
    api = "runtime.Subagents"
    ```

    ```python
    # file: runtime.py
    class Subagents:
        def start(self, name, request):
            return f"{name} runs {request}"


    def load(plugin):
        plugin(Subagents())
    ```

    ## Bad

    ```python
    import runtime


    def setup(subagents):
        subagents.start({"name": "review", "request": {"prompt": "Read this"}})


    runtime.load(setup)
    ```

    ## Good

    ```python
    import runtime


    def setup(subagents):
        subagents.start("review", {"prompt": "Read this"})


    runtime.load(setup)
    ```

    ## When to ignore it

    When the object is really of a subclass, or is patched, so that it takes more than the declared class.
    Annotating the receiver with its real class is better than a comment.

    ## Errors at run time

    - `TypeError: start() missing 1 required positional argument: 'request'`
    - `TypeError: start() takes 3 positional arguments but 4 were given`
    - `TypeError: start() got an unexpected keyword argument 'label'`
    - `TypeError: start() got multiple values for argument 'name'`
    """

    code = "HL201"
    name = "host-call-arity"
    sees_dependencies = True
    severity = "error"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger] | None:
        return use_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        call = host_call(node)
        refusal = call and call.refusal()
        if not call or not refusal or is_guarded(node, "TypeError") or is_narrowed(call.callee):
            return
        problem = refusal.problem
        keyword = next((arg.keyword for arg in call.args if is_name(arg.keyword, *problem.names)), None)
        self.report(
            keyword if keyword and problem.kind != "missing" else node,
            refusal_message(refusal, "it is called" if call.is_partial else "this line runs"),
            _unbundling(call, refusal) or repair(refusal),
            related=call.contract.declarations,
        )


def _unbundling(call: HostCall, refusal: Refusal) -> str:
    """Returns advice for a call whose last argument is a dict of the arguments that are missing."""
    if refusal.problem.kind != "missing" or not call.args or call.args[-1].keyword:
        return ""
    keys = dict_keys(assigned_once(call.args[-1].value)) or []
    wanted = [parameter.name for parameter in refusal.signature if parameter.required][len(call.args) - 1 :]
    is_bundle = len(keys) > 1 and (len(call.args) == 1 or any(key in wanted for key in keys))
    return f"Pass {listed(wanted)} separately, not as one dict" if is_bundle else ""
