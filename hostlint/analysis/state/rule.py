"""What the rules about parsed values have in common."""

from collections.abc import Iterable

from hostlint.analysis.state.steps import Step
from hostlint.analysis.state.triggers import value_triggers
from hostlint.engine.rule import Rule
from hostlint.engine.triggers import Trigger
from hostlint.semantic import Project


class JsonRule(Rule):
    """A rule that is run on the calls that parse JSON, and reports the steps of their results."""

    in_tests = False
    reaches_importers = True

    @classmethod
    def triggers(cls, project: Project) -> Iterable[Trigger]:
        return value_triggers(project)

    def report_step(self, step: Step, message: str, help: str) -> None:
        self.report(
            step.landing, message[:1].upper() + message[1:], help, related=step.story, strict=step.strict
        )
