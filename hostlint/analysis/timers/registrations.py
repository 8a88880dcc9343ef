"""The catalogue's entry for a call that sets a timer. See docs/timers.md."""

from hostlint.flow import Registration, registration

__all__ = ["Registration", "registration"]
