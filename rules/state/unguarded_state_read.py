from collections.abc import Iterable, Sequence

import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.handlers import Catcher, catchers, catches, caught_by
from hostlint.analysis.state import Role, file_parsed, read_triggers, role_of, source_of
from hostlint.analysis.state.guards import is_caught
from hostlint.semantic import Project, project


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
        if source is None or source.reads == "network":
            return
        file = file_parsed(node)
        role = role_of(file) if file else Role("other")
        is_state = role.kind == "state"
        mistaken = [one for one in catchers(node) if _is_for_another_parser(one, source.raises)]
        is_wanted = is_state or mistaken or (file and self.module.wants_strict)
        if role.kind == "shipped" or not is_wanted:
            return
        way = [file.handed_over, node] if file and file.handed_over else [node]
        related = [("the file is read here", file.call), *role.evidence] if file else []
        if error := next((one for one in source.raises if not is_caught(way, one)), None):
            what = "state file" if is_state else "file" if file else "text"
            ending = ", which the handler does not catch" if mistaken else " and nothing catches it"
            self.report(
                node,
                f"If the {what} is empty or cut short, this raises {error}{ending}"
                + ": it fails on every run until the file is removed" * is_state,
                "Catch `ValueError`, and start afresh or say what is damaged",
                related=[*related, *(("this catches another parser's error", one) for one in mistaken)],
                strict=not (is_state or mistaken),
            )
        elif file and is_state and self.module.wants_strict and file.can_misdecode(source.decodes):
            ways = way, [file.through or file.call], [file.call]
            if not any(is_caught(one, "UnicodeDecodeError") for one in ways):
                self.report(
                    node,
                    "If the state file is not valid text, this raises UnicodeDecodeError, uncaught",
                    "Catch `ValueError`, which covers both bad JSON and bad text",
                    related=related,
                    strict=True,
                )


def _is_for_another_parser(catcher: Catcher, errors: Sequence[str]) -> bool:
    parse_errors = {error for source in project().catalogue.json_sources for error in source.raises}
    is_parse_handler = any(name in parse_errors and "Decode" in name for name in caught_by(catcher))
    return is_parse_handler and not any(catches(catcher, error) for error in errors)
