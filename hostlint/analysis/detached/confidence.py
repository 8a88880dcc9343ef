"""Which evidence makes a finding a default one, and which leaves it to `--strict`."""

from enum import Enum, auto


class Evidence(Enum):
    """What the analysis has shown about a finding that is not certain to fail."""

    OUTLIVES_CALL = auto()
    HELD_ACROSS_A_CALL = auto()
    COPY_SEEN = auto()
    NO_COPY_SEEN = auto()
    FREED_AT_ONCE = auto()
    FREED_AFTER_MORE_WORK = auto()

    @property
    def is_strict(self) -> bool:
        """Whether only `--strict` shows a finding with this evidence."""
        return _IS_STRICT[self]


_IS_STRICT = {
    Evidence.OUTLIVES_CALL: False,
    Evidence.HELD_ACROSS_A_CALL: True,
    Evidence.COPY_SEEN: False,
    Evidence.NO_COPY_SEEN: True,
    Evidence.FREED_AT_ONCE: False,
    Evidence.FREED_AFTER_MORE_WORK: True,
}
