"""Turns concurrent single requests into batched calls."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from itertools import chain
from typing import Generic, TypeVar

from opentelemetry.trace import Span

from linger_runtime import metrics, tracing
from linger_runtime.refusals import Reason, Refusal

T = TypeVar("T")
R = TypeVar("R")

# What a service accepts in one call.
MAX_BATCH_ITEMS = 1000
MAX_REQUEST_BYTES = 16 * 2**20

# Well under the limit, so that a batch of small items is never refused for its size.
_BATCH_BYTES = 2 * 2**20
_DEADLINE_PRECISION_S = 0.05

# An item, its answer, its deadline and its caller's span.
_Entry = tuple[T, asyncio.Future[R], float, Span | None]


class Batcher(Generic[T, R]):
    """Sends at once when idle, and collects while a call is in flight.

    A lone item therefore waits for nothing, and batches grow exactly as fast as the load does.
    Items go out in the order submitted. `send` answers with one result or refusal per item. An item
    that would have to queue for over `patience_s` is refused at once.
    """

    def __init__(
        self,
        send: Callable[[list[T]], Awaitable[Sequence[R | Refusal]]],
        *,
        name: str,
        peer: str,
        timeout_s: float,
        max_queued: int,
        patience_s: float = math.inf,
        weigh: Callable[[T], int] = lambda _: 0,
    ) -> None:
        self._send = send
        self._name = name
        self._peer = peer
        self._timeout_s = timeout_s
        self._max_queued = max_queued
        self._patience_s = min(patience_s, timeout_s)
        self._pace_s = 0.0  # The time per item, while batches are too small for the load.
        self._weigh = weigh
        self._queued: deque[_Entry[T, R]] = deque()
        self._in_flight: list[_Entry[T, R]] = []
        self._sender: asyncio.Task[None] | None = None
        self._deadline_timer: asyncio.TimerHandle | None = None

    def submit(self, item: T) -> asyncio.Future[R]:
        """The item's answer. Cancelling it withdraws the item, unless it has gone out."""
        loop = asyncio.get_running_loop()
        future: asyncio.Future[R] = loop.create_future()
        if (
            len(self._queued) >= self._max_queued
            or len(self._queued) * self._pace_s > self._patience_s
        ):
            detail = f"Too many calls are waiting for {self._peer}."
            future.set_exception(Refusal(Reason.OVERLOADED, detail, 1))
            return future
        self._queued.append((item, future, loop.time() + self._timeout_s, tracing.current()))
        if self._sender is None:
            self._sender = loop.create_task(self._send_all(), context=Context())
        return future

    async def _send_all(self) -> None:
        self._expire_overdue()
        try:
            while batch := self._take_batch():
                self._in_flight, start = batch, time.monotonic()
                is_full = bool(self._queued)
                await self._send_batch()
                self._pace_s = (time.monotonic() - start) / len(batch) if is_full else 0
        finally:
            # Anything is left only if the event loop is shutting down.
            for _, future, _, _ in chain(self._in_flight, self._queued):
                future.cancel()
            if self._deadline_timer:
                self._deadline_timer.cancel()
            self._sender = None

    def _take_batch(self) -> list[_Entry[T, R]]:
        batch: list[_Entry[T, R]] = []
        weight = 0
        while self._queued and len(batch) < MAX_BATCH_ITEMS:
            item, future, _, _ = self._queued[0]
            if future.done():
                self._queued.popleft()
                continue
            weight += self._weigh(item)
            if batch and weight > _BATCH_BYTES:
                break  # So a huge item travels alone, and is refused alone.
            batch.append(self._queued.popleft())
        return batch

    async def _send_batch(self) -> None:
        futures = [future for _, future, _, _ in self._in_flight]
        outcomes: list[tuple[asyncio.Future[R], R | Exception]]
        callers = [span for _, _, _, span in self._in_flight if span]
        metrics.BATCH_SIZE.labels(self._name).observe(len(futures))
        try:
            with tracing.batch(f"batch {self._name}", len(futures), callers):
                results = await self._send([item for item, _, _, _ in self._in_flight])
            outcomes = list(zip(futures, results, strict=True))
        except Exception as error:
            outcomes = [(future, error) for future in futures]
        self._in_flight = []
        for future, outcome in outcomes:
            if future.done():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)

    def _expire_overdue(self) -> None:
        # Deadlines come in order, so one timer serves every item.
        loop = asyncio.get_running_loop()
        now = loop.time()
        wake = now + self._timeout_s
        for _, future, deadline, _ in chain(self._in_flight, self._queued):
            if deadline > now:
                wake = max(deadline, now + _DEADLINE_PRECISION_S)
                break
            if not future.done():
                detail = f"No answer from {self._peer} within {self._timeout_s:g} s."
                future.set_exception(Refusal(Reason.UNAVAILABLE, detail))
        self._deadline_timer = loop.call_at(wake, self._expire_overdue)
