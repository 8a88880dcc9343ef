"""Which HL2 findings are shown by default, by the evidence that they rest on."""

from enum import Enum, auto


class Evidence(Enum):
    """What shows that a replaced method or an unknown hook does harm."""

    HOST_MAKES_THE_CALL = auto()
    HOST_TAKES_IT_BY_NAME = auto()
    DECLARED_WITHOUT_SOURCE = auto()
    PATCH_FAILS_EVERY_CALL = auto()
    NO_CALL_SEEN = auto()
    NOBODY_DECLARES_THE_HOOK = auto()
    HOOK_OF_AN_ABSENT_PLUGIN = auto()

    @property
    def is_strict(self) -> bool:
        return self in (Evidence.NO_CALL_SEEN, Evidence.HOOK_OF_AN_ABSENT_PLUGIN)
