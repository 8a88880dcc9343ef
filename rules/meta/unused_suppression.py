from hostlint import Rule, Trigger
from hostlint.semantic import Project


class UnusedSuppression(Rule):
    """An ignore comment that hides nothing, or names no known rule.

    ## What goes wrong

    A comment that has outlived its finding will hide the next real one on that line.
    A comment on a finding's related line hides nothing, nor does a `# noqa` with hostlint's codes.
    Only rules that ran are judged, and a comment for a strict finding counts as used without `strict` too.

    ## Bad

    ```python
    retries = 3  # hostlint: ignore[HL301] -- the callback logs its own errors
    ```

    ## Good

    ```python
    retries = 3
    ```

    ## When to ignore it

    When the finding shows only with a plugin or a host version that this run does not have.
    Add `HL002` to the comment's own list.
    """

    code = "HL002"
    name = "unused-suppression"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return []
