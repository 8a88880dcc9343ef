"""Where the HL2 rules look."""

from hostlint import Trigger, words
from hostlint.semantic import Project


def use_triggers(project: Project) -> list[Trigger]:
    if project.catalogue.hosts:
        return [Trigger(r"\w")]
    return words(
        *(
            one
            for one in project.settings.services
            if "." not in one and one[-1].islower() and not one.islower()
        )
    )
