from collections.abc import Iterable

import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.state import files_written, is_in_place, is_writer, role_of, write_triggers
from hostlint.semantic import Project, module_of


class NonAtomicStateWrite(Rule):
    """A state file is rewritten in place.

    ## What goes wrong

    Opening a file for writing empties it at once. If the process is killed, the disk is full or a value
    cannot be serialised, the old state is gone and half of the new one is left. Another process that reads
    meanwhile sees the same. Write to a temporary file in the same folder, then move it with `os.replace`.

    ## Bad

    ```python
    import json
    from contextlib import suppress
    from pathlib import Path


    def save(state):
        with open("state.json", "w") as file:
            json.dump(state, file)


    save({"done": [1]})
    with suppress(TypeError):
        save({"done": {1, 2}})
    assert Path("state.json").read_text() == '{"done": [1]}'
    ```

    ## Good

    ```python
    import json
    import os
    from contextlib import suppress
    from pathlib import Path


    def save(state):
        with open("state.json.tmp", "w") as file:
            json.dump(state, file)
        os.replace("state.json.tmp", "state.json")


    save({"done": [1]})
    with suppress(TypeError):
        save({"done": {1, 2}})
    assert Path("state.json").read_text() == '{"done": [1]}'
    ```

    ## When to ignore it

    When losing the content costs nothing and every reader takes a damaged file for a missing one, or when the
    file must keep its inode, as a bind-mounted or locked one does.

    ## Errors at run time

    - `json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)`
    """

    code = "HL406"
    name = "non-atomic-state-write"
    in_tests = False

    @classmethod
    def triggers(cls, project: Project) -> Iterable[Trigger]:
        return write_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        for file in files_written(node) if is_writer(node) else ():
            if is_in_place(file) and (role := role_of(file, writes=True)).kind == "state":
                self.report(
                    file.through or (file.call if module_of(file.call) is self.module else node),
                    "The state file is rewritten in place: a crash or a full disk during the write "
                    "loses the old content and leaves a damaged file",
                    "Write to a temporary file in the same folder, then `os.replace` it over this one",
                    related=[
                        ("the file is emptied here", file.call),
                        ("the JSON is made here", node),
                        *role.evidence,
                    ],
                )
