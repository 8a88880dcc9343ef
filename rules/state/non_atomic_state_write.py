from collections.abc import Iterable
from functools import partial

import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.state import in_place_writes, replacing_fix, write_triggers
from hostlint.semantic import Project

_EMPTIED = (
    "rewritten in place: a crash or a full disk during the write "
    "loses the old content and leaves a damaged file"
)
_OLD_TAIL = "overwritten without being emptied: shorter content leaves the end of the old, and will not parse"


class NonAtomicStateWrite(Rule):
    """A state file is rewritten in place.

    ## What goes wrong

    Opening a file for writing empties it at once. If the process is killed, the disk is full or a value
    cannot be serialised, the old state is gone and half of the new one is left. Another process that reads
    meanwhile sees the same. Write to a temporary file in the same folder, then move it with `os.replace`.

    `os.open` without `O_TRUNC` does the opposite: shorter content leaves the old tail behind.

    It is shown by default for a [state file](../state.md#what-a-state-file-is) whose reader fails on damage,
    or starts afresh and so loses what had been gathered. Caches and markers with a forgiving reader, set-up
    writes, exports and saved models are strict. So is a file whose readers log the damage and go on, unless
    it holds a collection that an object has gathered, or settings or a library user's data that the writer
    is passed.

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

    ## Fix

    The unsafe fix adds a small context manager to the module, which writes a draft beside the file and then
    replaces it. It keeps the file's mode and follows a symbolic link. The file gets a new inode and belongs
    to whoever runs the program, and its folder must be writable.

    It is not offered for a file that is locked, also open for reading or used inside the block,
    for a stream that other code is given, or for a path that may not be a local one.

    ## When to ignore it

    When losing the content costs nothing and every reader takes a damaged file for a missing one, or when the
    file must keep its inode, as a bind-mounted or locked one does.

    ## Errors at run time

    - `json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)`
    """

    code = "HL406"
    name = "non-atomic-state-write"
    in_tests = False
    reaches_importers = True

    @classmethod
    def triggers(cls, project: Project) -> Iterable[Trigger]:
        return write_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        for write, role, leaves_tail, strict in in_place_writes(node):
            what = "state file" if role.kind == "state" else "file"
            self.report(
                write.node,
                f"The {what} is {_OLD_TAIL if leaves_tail else _EMPTIED}",
                "Write to a temporary file in the same folder, then `os.replace` it over this one",
                related=[
                    ("the file is opened here", write.file.call),
                    ("its content is made here", write.serialiser),
                    *role.evidence,
                ],
                strict=strict,
                fix=partial(replacing_fix, write),
            )
