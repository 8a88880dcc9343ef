import libcst as cst

from hostlint.analysis.state import JsonRule, Use, describe, steps_of


class UncheckedJsonUse(JsonRule):
    """Parsed JSON is indexed, iterated or asked for `.get` although it may have another shape.

    ## What goes wrong

    `null`, `[]` and `"text"` are valid JSON, so they get past the handler for a damaged file and fail on the
    next line. A language model may well answer so, and an empty YAML file is `None`.
    `if data:` and `"key" in data` do not prove that it is an object, and the default of `.get("key", {})` is
    not used when the key holds `null`.

    It is shown by default where a language model's reply, a peer's message or an error reply that an
    exception class parses gets past a handler for bad data, where null defeats a default in an API's reply
    under a handler, and where bad data makes the document `None`. The rest is strict: see
    [who produced it](../state.md#who-produced-it).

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

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self.visit_Call(node)

    def visit_Call(self, node: cst.Call | cst.Attribute) -> None:
        for use in steps_of(node, Use):
            message = f"{use.subject} may be {describe(use.wrong)}: {use.action} then raises {use.error}"
            self.report_step(use, message, _help(use))


def _help(use: Use) -> str:
    if not use.needs:
        return "Use `.get` and handle its absence, or catch KeyError"
    test = f"`isinstance(..., {use.needed_type})`" if use.needed_type else "`isinstance`"
    if use.beats_default:
        return f"The default is not used when the key holds null; test the value with {test}"
    return f"Test it with {test} first, and treat any other shape as bad data"
