import json
import threading
from pathlib import Path
from typing import TypedDict, cast


class State(TypedDict):
    active_plan: str
    session_ids: list[str]


def read_state(path: Path) -> State | None:
    try:
        parsed = json.loads(path.read_text())
    except (OSError, ValueError):
        return None
    if not isinstance(parsed, dict) or not isinstance(parsed.get("session_ids"), list):
        return None
    return cast(State, parsed)


class Plugin:
    def __init__(self, ctx):
        self.ctx = ctx
        self.resume = ctx.subagents.resume

    async def review(self, prompt):
        return await self.ctx.subagents.start({"name": "review", "prompt": prompt})

    def when_idle(self):
        threading.Timer(30, self.save).start()

    def save(self):
        self.ctx.storage.flush()
