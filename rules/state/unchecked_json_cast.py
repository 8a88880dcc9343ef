import libcst as cst

from hostlint.analysis.state import Claim, JsonRule, describe, listed, steps_of
from hostlint.semantic import unquoted
from hostlint.source.syntax import brief


class UncheckedJsonCast(JsonRule):
    """Parsed JSON is claimed to be a type without the checks that would make it so.

    ## What goes wrong

    A `cast`, an annotation, a return type and a typed parameter check nothing at run time. The type checker
    believes them, so a document that lacks a field, or is `null` or a list, fails far from where it was read.
    The message names the fields that are still unchecked: checking one does not excuse the others.
    A field is checked once its outer type is tested or it is assigned.

    A `cast` to a type with fields is shown, unless it is of a state file and no use can fail on the unchecked
    fields. Other claims to such a type are shown for a state file or a text of unknown origin, if some use
    relies on them and the program does not write the file from that type. For a language model's reply, a
    peer's message or an error reply, so is any claim behind a handler for bad data. The rest is strict: see
    [who produced it](../state.md#who-produced-it).

    ## Bad

    ```python
    import json
    from typing import TypedDict, cast


    class Plan(TypedDict):
        name: str
        steps: list[str]


    def parse_plan(text: str) -> Plan | None:
        data = json.loads(text)
        if not isinstance(data, dict) or not isinstance(data.get("steps"), list):
            return None
        return cast(Plan, data)


    if plan := parse_plan('{"steps": []}'):
        print(plan["name"])
    ```

    ## Good

    ```python
    import json
    from typing import TypedDict, cast


    class Plan(TypedDict):
        name: str
        steps: list[str]


    def parse_plan(text: str) -> Plan | None:
        data = json.loads(text)
        if not isinstance(data, dict) or not isinstance(data.get("steps"), list):
            return None
        if not isinstance(data.get("name"), str):
            return None
        return cast(Plan, data)


    if plan := parse_plan('{"steps": []}'):
        print(plan["name"])
    ```

    ## When to ignore it

    When the same version of your program has just produced the text. If a function of yours checks the value
    in a way that hostlint cannot follow, list it under `validators`.

    ## Errors at run time

    - `KeyError: 'name'`
    - `TypeError: list indices must be integers or slices, not str`
    """

    code = "HL401"
    name = "unchecked-json-cast"

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self.visit_Call(node)

    def visit_Call(self, node: cst.Call | cst.Attribute) -> None:
        for claim in steps_of(node, Claim):
            what, claimed = claim.subject, brief(unquoted(claim.annotation))
            problem, help = _problem(claim)
            self.report_step(claim, f"{what} is {claim.how} `{claimed}`, but {problem}", help)


def _problem(claim: Claim) -> tuple[str, str]:
    gap = claim.gap
    if gap.cls:
        plain = f"{claim.route.source.format} gives a plain dict, never a `{gap.cls.name}`"
        return (
            f"{plain}: AttributeError when it is used as one",
            f"Check the fields and build a `{gap.cls.name}` from them",
        )
    if fields := [f"`{name}`" for name in gap.required or (() if gap.outer else gap.optional)]:
        verb = "is" if len(fields) == 1 else "are"
        return (
            f"{listed(fields)} {verb} unchecked: a missing, null or mistyped field fails where it is used",
            f"Test {'it' if len(fields) == 1 else 'each'} with `isinstance` first, or use a validator",
        )
    if gap.outer:
        return (
            f"it may be {describe(gap.outer)}: TypeError or AttributeError later, where it is used",
            "Test it with `isinstance` first, and treat any other shape as bad data",
        )
    return (
        "its items are unchecked: one of another type fails later, where it is used",
        "Test each item with `isinstance`, or use a validator",
    )
