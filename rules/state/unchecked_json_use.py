import libcst as cst

from hostlint.analysis.state import JsonRule, Use, describe, steps_of, subject
from hostlint.analysis.state.facts import LIST, NULL, OBJECT, STRING


class UncheckedJsonUse(JsonRule):
    """Parsed JSON is indexed, iterated or asked for `.get` although it may have another shape.

    ## What goes wrong

    `null`, `[]` and `"text"` are valid JSON, so they get past the handler for a damaged file and fail on the
    next line. With a state file that happens on every start, until someone deletes the file.
    `if data:` and `"key" in data` do not prove that it is an object, and the default of `.get("key", {})` is
    not used when the key holds `null`.

    It is reported for state files, and wherever a handler around the parse shows that bad data was expected.
    The rest is strict.

    ## Bad

    ```python
    import json


    def volume(text):
        try:
            settings = json.loads(text)
        except ValueError:
            settings = {}
        return settings.get("volume", 5)


    volume("null")
    ```

    ## Good

    ```python
    import json


    def volume(text):
        try:
            settings = json.loads(text)
        except ValueError:
            settings = {}
        return settings.get("volume", 5) if isinstance(settings, dict) else 5


    volume("null")
    ```

    ## When to ignore it

    When the other side guarantees the shape, and a traceback is the right answer if it ever breaks its word.

    ## Errors at run time

    - `AttributeError: 'NoneType' object has no attribute 'get'`
    - `AttributeError: 'list' object has no attribute 'get'`
    - `TypeError: 'NoneType' object is not subscriptable`
    - `TypeError: 'NoneType' object is not iterable`
    - `TypeError: string indices must be integers`
    """

    code = "HL403"
    name = "unchecked-json-use"

    def visit_Call(self, node: cst.Call) -> None:
        for use in steps_of(node, Use):
            message = (
                f"{subject(use.path)} may be {describe(use.wrong)}: {use.action} then raises {use.error}"
            )
            self.report_step(use, message, _help(use))


def _help(use: Use) -> str:
    if not use.needs:
        return "Use `.get` and handle its absence, or catch KeyError"
    types = {OBJECT: "dict", LIST: "list", STRING: "str", LIST | STRING: "list"}
    test = f"`isinstance(..., {types[use.needs]})`" if use.needs in types else "`isinstance`"
    if use.has_default and use.wrong & NULL:
        return f"The default is not used when the key holds null; test the value with {test}"
    return f"Test it with {test} first, and treat any other shape as bad data"
