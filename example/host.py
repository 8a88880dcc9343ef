class SubagentRuntime:
    async def start(self, name: str, request: dict) -> str:
        return f"{name} ran {request['prompt']}"

    async def resume(self, plan: str) -> str:
        return f"resumed {plan}"
