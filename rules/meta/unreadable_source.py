from hostlint import Rule, Trigger
from hostlint.semantic import Project


class UnreadableSource(Rule):
    """Code that had to be read and cannot be: bad syntax, a wrong encoding, or a file over a limit.

    ## What goes wrong

    hostlint cannot vouch for code that it cannot read, so it says so rather than call the file clean.
    A syntax error costs only the definition that it is in; the rest of the file is still checked.
    A file named on the command line is read whole. In a folder, only the code that a rule needs is parsed.
    If a needed file has damage that can hide code, such as an unclosed bracket or string, a wrong indentation
    or a malformed import, all of that file is parsed.

    ## Bad

    ```python
    def greet(name:
        return f"Hello {name}"
    ```

    ## Good

    ```python
    def greet(name):
        return f"Hello {name}"
    ```

    ## When to ignore it

    Templates and test data that only look like Python belong in `extend-exclude`. `select`, `ignore` and
    `per-file-ignores` do not turn this rule off. An excluded file is still reported if a check needs it, as a
    host or through an import: accept that with `# hostlint: ignore-file[HL001]` in the file, or with a
    baseline.
    """

    code = "HL001"
    name = "unreadable-source"
    severity = "error"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return []
