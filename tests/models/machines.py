import asyncio

from hypothesis import settings
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test


class OnPlatform(RuleBasedStateMachine):
    """Its rules run in a thread, and wait for the platform in the test's event loop."""

    def __init__(self, platform, loop):
        super().__init__()
        self.platform = platform
        self.wait = lambda call: asyncio.run_coroutine_threadsafe(call, loop).result()

    @classmethod
    async def check(cls, platform):
        loop, quick = asyncio.get_running_loop(), settings(max_examples=8, stateful_step_count=25)
        await asyncio.to_thread(
            run_state_machine_as_test, lambda: cls(platform, loop), settings=quick
        )
