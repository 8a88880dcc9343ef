"""Which calls wait: for time to pass, or for the next piece of input."""

import libcst as cst

from hostlint.flow.naming import is_listed, is_own, is_spelt
from hostlint.flow.summaries import calls_in
from hostlint.resolve.calls import callee_of
from hostlint.resolve.constants import constant_number
from hostlint.resolve.context import memoised
from hostlint.source.syntax import argument, is_name, last_name


@memoised(False)
def is_sleep(call: cst.Call) -> bool:
    """Returns whether a call is a sleep, a wait for an event, or a helper that only waits."""
    if is_spelt(call.func, "sleeps"):
        awaited = argument(call, 0)
        # `wait_for(work(), 5)` is work, and `sleep(0)` only lets other tasks run.
        if type(awaited) is cst.Call and is_listed(call.func, "coroutine-wrappers"):
            return is_sleep(awaited)
        return constant_number(awaited) != 0
    helper = callee_of(call)
    if helper is None or not is_own(helper):
        return False
    called = [inner.func for inner in calls_in(helper.node.body)]
    work = [callee for callee in called if not is_spelt(callee, "safe-methods")]
    return len(work) <= 1 and any(is_spelt(callee, "sleeps") for callee in called)


def is_take(call: cst.Call) -> bool:
    """Returns whether a call waits for a queue's next item, as `get()` and `iter(queue.get, None)` do."""
    first = argument(call, 0)
    if last_name(call.func) == "iter":
        return len(call.args) == 2 and last_name(first) == "get"
    if type(call.func) is not cst.Attribute or call.func.attr.value != "get":
        return False
    return (
        is_name(first, "True")
        if first
        else all(last_name(arg.keyword) in ("timeout", "block") for arg in call.args)
    )


def waits_for_input(call: cst.Call) -> bool:
    """Returns whether a call blocks until a queue, a connection or a subscription has something."""
    return is_take(call) or is_spelt(call.func, "blocking-reads")


def is_pause(call: cst.Call) -> bool:
    """Returns whether a call paces a loop: it sleeps, waits for input, or polls with a time-out."""
    return waits_for_input(call) or argument(call, None, "timeout") is not None or is_sleep(call)
