from collections.abc import Iterable

import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.handlers import catchers, caught_by
from hostlint.analysis.state import file_parsed, read_triggers, role_of, source_of
from hostlint.analysis.state.guards import is_caught
from hostlint.analysis.state.spots import wants_strict
from hostlint.semantic import Project


class UnguardedStateRead(Rule):
    """A state file is parsed with no handler for a damaged file.

    ## What goes wrong

    A crash, a full disk or a second process leaves the file empty or cut short. `exists()` is still true, the
    parser raises, and it does so on every run until someone finds the file and deletes it.

    A handler counts in the function or in all of its callers, if it names what this parser raises: `ujson`,
    `simplejson` and `rapidjson` do not raise `json.JSONDecodeError`. A handler that misses only
    `UnicodeDecodeError` is strict, and so is a file that is not state, such as a user's input.

    ## Bad

    ```python
    import json
    from pathlib import Path

    CACHE = Path("cache.json")


    def load():
        return json.loads(CACHE.read_text()) if CACHE.exists() else None


    CACHE.write_text('{"cut sh')
    load()
    ```

    ## Good

    ```python
    import json
    from pathlib import Path

    CACHE = Path("cache.json")


    def load():
        try:
            return json.loads(CACHE.read_text())
        except (OSError, ValueError):
            return None


    CACHE.write_text('{"cut sh')
    load()
    ```

    ## When to ignore it

    When the program must not go on without the data, and a traceback tells its operator enough.

    ## Errors at run time

    - `json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)`
    - `json.decoder.JSONDecodeError: Unterminated string starting at`
    - `json.decoder.JSONDecodeError: Extra data`
    """

    code = "HL405"
    name = "unguarded-state-read"
    in_tests = False

    @classmethod
    def triggers(cls, project: Project) -> Iterable[Trigger]:
        return read_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        source = source_of(node)
        file = file_parsed(node) if source else None
        if source is None or file is None:
            return
        role = role_of(file)
        is_state = role.kind == "state"
        if role.kind == "shipped" or not (is_state or wants_strict(self.module)):
            return
        related = [("the file is read here", file.call), *role.evidence]
        error = next((one for one in source.raises if not is_caught([node], one)), None)
        if error:
            mistaken = [
                one for one in catchers(node) if any("DecodeError" in name for name in caught_by(one))
            ]
            ending = ", which this handler does not catch" if mistaken else " and nothing catches it"
            self.report(
                node,
                f"If the {'state ' * is_state}file is empty or cut short, this raises {error}{ending}"
                + ": every run fails until the file is removed" * is_state,
                "Catch `(OSError, ValueError)`, and start afresh or say which file is damaged",
                related=[*related, *(("this catches another error", one) for one in mistaken)],
                strict=not is_state,
            )
        elif is_state and wants_strict(self.module) and file.can_misdecode(source.decodes):
            sites = (node, file.through or file.call, file.call)
            if not any(is_caught([site], "UnicodeDecodeError") for site in sites):
                self.report(
                    node,
                    "If the state file is not valid text, this raises UnicodeDecodeError, uncaught",
                    "Catch `ValueError`, which covers both bad JSON and bad text",
                    related=related,
                    strict=True,
                )
