"""Background work: a bounded step, repeated."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress

import structlog

from linger_runtime import metrics
from linger_runtime.refusals import Refusal

log = structlog.get_logger()

# How long one step may take before the chore counts as stuck.
_PATIENCE_S = 30


class Chore:
    """Calls `run_once` until it reports that it did nothing, rests, and starts over."""

    def __init__(self, name: str, run_once: Callable[[], Awaitable[int]], every_s: float) -> None:
        self.name = name
        self._run_once = run_once
        self._every_s = every_s
        self._turn = asyncio.Lock()
        self._woken = asyncio.Event()
        self._failing = False
        self._progress_at = time.monotonic()

    @property
    def healthy(self) -> bool:
        stuck = time.monotonic() - self._progress_at > self._every_s + _PATIENCE_S
        return not (self._failing or stuck)

    def wake(self) -> None:
        """Cut the rest short: there is work."""
        self._woken.set()

    async def catch_up(self) -> None:
        """Do all that is due now."""
        async with self._turn:
            done = 1
            while done:
                done = await self._run_once()
                self._progress_at = time.monotonic()

    async def run_forever(self) -> None:
        metrics.CHORE_HEALTHY.labels(self.name).set_function(lambda: self.healthy)
        while True:
            try:
                await self.catch_up()
            except Exception as error:
                if not self._failing:  # Once per outage, not once per try.
                    unexpected = not isinstance(error, Refusal)
                    log.error(
                        "chore failing", chore=self.name, cause=str(error), exc_info=unexpected
                    )
                self._failing = True
            else:
                if self._failing:
                    log.info("chore recovered", chore=self.name)
                self._failing = False
            with suppress(TimeoutError):
                async with asyncio.timeout(self._every_s):
                    await self._woken.wait()
            self._woken.clear()


@asynccontextmanager
async def in_background(*work: Coroutine[None, None, None]) -> AsyncIterator[None]:
    """Run endless coroutines for as long as the block does."""
    tasks = [asyncio.create_task(coroutine) for coroutine in work]
    for task in tasks:
        task.add_done_callback(_report_crash)
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _report_crash(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and task.exception():
        log.error("background task crashed", exc_info=task.exception())
