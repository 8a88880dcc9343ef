from collections.abc import Iterable

import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.state import FailingRead, failing_read, read_triggers
from hostlint.semantic import Project


class UnguardedStateRead(Rule):
    """A state file is parsed with no handler for a damaged file.

    ## What goes wrong

    A crash, a full disk or a second process leaves the file empty or cut short. `exists()` is still true, the
    parser raises, and it does so on every run until someone finds the file and deletes it.

    A handler counts in the function or in all of its callers, if it names what this parser raises: `ujson`,
    `simplejson` and `rapidjson` do not raise `json.JSONDecodeError`. A handler that misses only
    `UnicodeDecodeError` is strict. So is a file that is not [state](../state.md#what-a-state-file-is), such
    as a user's input, and one whose writers all replace it whole.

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
        if read := failing_read(node):
            self.report(node, _message(read), _help(read), related=read.related, strict=read.strict)


def _message(read: FailingRead) -> str:
    if read.error == "UnicodeDecodeError":
        return (
            f"If the {read.what} is not valid text, this raises UnicodeDecodeError, which is not handled here"
        )
    start = f"If the {read.what} is {read.damage}, this raises {read.error}"
    if read.has_wrong_handler:
        return f"{start}, which the handler does not catch"
    if not read.is_uncaught:
        return f"{start}, and no handler nearby catches it"
    lasting = (
        ": it fails on every run until the file is repaired or removed" if read.what == "state file" else ""
    )
    return f"{start} and nothing catches it{lasting}"


def _help(read: FailingRead) -> str:
    if read.error == "UnicodeDecodeError":
        return "Catch `ValueError`, which covers both bad JSON and bad text"
    return f"Catch {read.to_catch}, and start afresh or say what is damaged"
