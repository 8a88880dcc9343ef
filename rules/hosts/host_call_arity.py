import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts.calls import host_call
from hostlint.analysis.hosts.excuses import is_excused
from hostlint.analysis.hosts.literals import dict_keys, literal
from hostlint.analysis.hosts.narrowing import is_narrowed
from hostlint.analysis.hosts.watch import is_watched, use_triggers
from hostlint.analysis.hosts.wording import listed, refused, repair
from hostlint.semantic import Project
from hostlint.source.syntax import is_name


class HostCallArity(Rule):
    """A call whose arguments the host's method, function or constructor does not take.

    ## What goes wrong

    There are too few or too many arguments, or a keyword is unknown, missing or given twice. Python raises
    `TypeError` only when the line runs, a type checker cannot see it while the receiver is untyped, and a
    test passes if its fake has the same idea of the signature as the call.

    Arguments are bound as Python binds them, through inheritance, overloads, dataclass constructors and
    methods that only pass `*args, **kwargs` on. Left alone: either branch of a `hasattr` test, the branch
    of a version test that the installed host does not take, calls under `except TypeError` or
    `pytest.raises`, and functions whose decorator may change the signature.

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
    def triggers(cls, project: Project) -> list[Trigger]:
        return use_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        call = host_call(node)
        refusal = call and call.contract.refusal(call.arguments)
        if not call or not refusal or call.lacks_instance:
            return
        if is_excused(node, "TypeError") or is_narrowed(call.callee) or not is_watched(node):
            return
        signature, problem = refusal
        help = repair(signature, call.arguments, problem)
        bundle = dict_keys(literal(call.args[-1].value, untouched=False)) if call.args else None
        if problem.kind == "missing" and bundle and len(bundle) > 1 and not call.args[-1].keyword:
            wanted = [one.name for one in signature if one.required][len(call.args) - 1 :]
            if len(call.args) == 1 or any(key in wanted for key, _ in bundle):
                help = f"Pass {listed(wanted)} separately, not as one dict"
        keyword = next((arg.keyword for arg in call.args if is_name(arg.keyword, *problem.names)), None)
        what = f"`{call.contract.text(signature)}` {refused(signature, call.arguments, problem)}"
        when = "it is called" if call.is_partial else "this line runs"
        place = keyword if keyword and problem.kind != "missing" else node
        self.report(place, f"{what}: TypeError when {when}", help, related=call.contract.declarations)
