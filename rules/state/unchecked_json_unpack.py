import libcst as cst

from hostlint.analysis.state import JsonRule, Unpack, listed, steps_of

_MOST_NAMED = 4


class UncheckedJsonUnpack(JsonRule):
    """Parsed JSON is unpacked with `**` into something that does not validate it.

    ## What goes wrong

    A dataclass, a `NamedTuple` or a plain class refuses a key that it does not know. The day a server adds a
    field, or an older version of the program reads a newer file, every such call raises.
    `model_construct` and a `TypedDict` do the opposite: they accept anything, and the failure comes later.

    The call is safe once the keys are filtered or compared with the expected ones, or when `TypeError` is
    caught here or in every caller. It is shown by default for an API's reply or a state file that is unpacked
    into a class, and for a language model's reply or a peer's message behind a handler for bad data. The rest
    is strict, as is a file that the program writes from the same class: see
    [who produced it](../state.md#who-produced-it).

    ## Bad

    ```python
    import json
    from dataclasses import dataclass


    @dataclass
    class Track:
        title: str


    def parse_track(text):
        return Track(**json.loads(text))


    parse_track('{"title": "Intro", "added_by_the_server": 1}')
    ```

    ## Good

    ```python
    import json
    from dataclasses import dataclass


    @dataclass
    class Track:
        title: str


    def parse_track(text):
        data = json.loads(text)
        if not isinstance(data, dict) or not isinstance(data.get("title"), str):
            raise ValueError("not a track")
        return Track(title=data["title"])


    parse_track('{"title": "Intro", "added_by_the_server": 1}')
    ```

    ## When to ignore it

    When the same version of your program wrote the JSON from the same class, as between two of its processes.

    ## Errors at run time

    - `TypeError: __init__() got an unexpected keyword argument`
    - `TypeError: argument after ** must be a mapping, not list`
    """

    code = "HL402"
    name = "unchecked-json-unpack"

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self.visit_Call(node)

    def visit_Call(self, node: cst.Call | cst.Attribute) -> None:
        for step in steps_of(node, Unpack):
            start = f"`{step.target}` is given the keys of {step.subject} unchecked"
            if step.raises:
                message = f"{start}: TypeError if {_causes(step)}"
                help = "Pick out the keys that it takes and check the required ones, or catch TypeError"
            else:
                message = f"{start} and validates nothing: a bad field fails later, where it is used"
                help = "Validate the data, for instance with `model_validate`"
            self.report_step(step, message, help)


def _causes(step: Unpack) -> str:
    names = [f"`{name}`" for name in step.missing]
    absent = listed(names, "or") if 0 < len(names) <= _MOST_NAMED else "a required one"
    causes = [] if step.takes_extra else ["one is unknown"]
    return ", or if ".join([*causes, f"{absent} is missing"] if names else causes)
