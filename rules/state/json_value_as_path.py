import libcst as cst

from hostlint.analysis.state import JsonRule, PathUse, describe, steps_of


class JsonValueAsPath(JsonRule):
    """A JSON field that may be missing or null is used as a file path.

    ## What goes wrong

    `open`, `Path`, `/` and all of `os.path` raise on `None`. Even `os.path.exists(None)` raises rather than
    return `False`, so the usual guard is the line that fails, often in a helper far from the parse.

    It is shown by default for a state file, a language model's reply, and another file whose parse has a
    handler for bad data, if the field comes from `.get` without a default or only its presence was tested.
    The rest is strict.

    ## Bad

    ```python
    import json
    import os


    def has_plan(text):
        state = json.loads(text)
        return isinstance(state, dict) and os.path.exists(state.get("plan"))


    has_plan("{}")
    ```

    ## Good

    ```python
    import json
    import os


    def has_plan(text):
        state = json.loads(text)
        plan = state.get("plan") if isinstance(state, dict) else None
        return isinstance(plan, str) and os.path.exists(plan)


    has_plan("{}")
    ```

    ## When to ignore it

    When a check that hostlint cannot follow has proved the field to be a string.

    ## Errors at run time

    - `TypeError: expected str, bytes or os.PathLike object, not NoneType`
    - `TypeError: stat: path should be string, bytes, os.PathLike or integer, not NoneType`
    - `TypeError: unsupported operand type(s) for /: 'PosixPath' and 'NoneType'`
    """

    code = "HL404"
    name = "json-value-as-path"

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self.visit_Call(node)

    def visit_Call(self, node: cst.Call | cst.Attribute) -> None:
        for use in steps_of(node, PathUse):
            self.report_step(
                use,
                f"{use.subject} may be {describe(use.wrong)} and is used as a path: "
                f"{use.action} raises TypeError on None",
                "Test it with `isinstance(..., str)`, where it is read or where it becomes a path",
            )
