"""Turns concurrent single requests into batched calls."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from typing import Any, Generic, TypeVar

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
# With this many waiting, a second call at once keeps the service busy while its database works.
_WORTH_A_SECOND_CALL = 64

# An item, its answer, its deadline and its caller's span.
_Entry = tuple[T, asyncio.Future[R], float, Span | None]


class Batcher(Generic[T, R]):
    """Sends at once when idle, and collects while a call is in flight.

    A lone item therefore waits for nothing, and batches grow exactly as fast as the load does.
    Under load two calls overlap. `send` answers with one result or refusal per item. An item that
    would have to queue for over `patience_s` is refused at once.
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
        self._max_queued = self._room = max_queued
        self._patience_s = min(patience_s, timeout_s)
        self._weigh = weigh
        self._queued: deque[_Entry[T, R]] = deque()
        self._senders: dict[asyncio.Task[None], list[_Entry[T, R]]] = {}  # With what each sent.
        self._loop: asyncio.AbstractEventLoop
        self._deadline_timer: asyncio.TimerHandle

    def submit(self, item: T) -> asyncio.Future[R]:
        """The item's answer. Cancelling it withdraws the item, unless it has gone out."""
        queued, senders = len(self._queued), len(self._senders)
        if not senders:
            self._loop, self._room = asyncio.get_running_loop(), self._max_queued
            self._deadline_timer = self._loop.call_later(self._timeout_s, self._expire_overdue)
        loop = self._loop
        future: asyncio.Future[R] = loop.create_future()
        if queued >= self._room:
            detail = f"Too many calls are waiting for {self._peer}."
            future.set_exception(Refusal(Reason.OVERLOADED, detail, 1))
            return future
        self._queued.append((item, future, loop.time() + self._timeout_s, tracing.current()))
        if not senders or (senders == 1 and queued >= _WORTH_A_SECOND_CALL):
            self._senders[loop.create_task(self._send_all(), context=Context())] = []
        return future

    async def _send_all(self) -> None:
        sender: Any = asyncio.current_task()
        try:
            while batch := self._take_batch():
                self._senders[sender], start = batch, time.monotonic()
                is_behind = len(self._queued) >= len(batch)
                await self._send_batch(batch)
                self._senders[sender] = []
                # As many as would be sent in time at this pace.
                rate = len(self._senders) * len(batch) / max(time.monotonic() - start, 1e-6)
                in_time = max(len(batch), int(rate * self._patience_s))
                self._room = min(in_time, self._max_queued) if is_behind else self._max_queued
        finally:
            left = self._senders.pop(sender)
            if not self._senders:
                self._deadline_timer.cancel()
                left += self._queued
            for _, future, _, _ in left:  # Only if the event loop is shutting down.
                future.cancel()

    def _take_batch(self) -> list[_Entry[T, R]]:
        if (
            len(self._senders) > 1
            and len(self._queued) < _WORTH_A_SECOND_CALL
            and any(self._senders.values())
        ):
            return []  # They can wait for the call that is in flight.
        load = len(self._queued) + sum(map(len, self._senders.values()))
        most = min(MAX_BATCH_ITEMS, max(2 * _WORTH_A_SECOND_CALL, math.ceil(load / 2)))
        batch: list[_Entry[T, R]] = []
        weight = 0
        while self._queued and len(batch) < most:
            item, future, _, _ = self._queued[0]
            if future.done():
                self._queued.popleft()
                continue
            weight += self._weigh(item)
            if batch and weight > _BATCH_BYTES:
                break  # So a huge item travels alone, and is refused alone.
            batch.append(self._queued.popleft())
        return batch

    async def _send_batch(self, batch: list[_Entry[T, R]]) -> None:
        items, futures, _, spans = zip(*batch, strict=True)
        outcomes: list[tuple[asyncio.Future[R], R | Exception]]
        metrics.BATCH_SIZE.labels(self._name).observe(len(batch))
        try:
            with tracing.batch(f"batch {self._name}", len(batch), list(filter(None, spans))):
                outcomes = list(zip(futures, await self._send(list(items)), strict=True))
        except Exception as error:
            outcomes = [(future, error) for future in futures]
        for future, outcome in outcomes:
            if future.done():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)

    def _expire_overdue(self) -> None:
        # Deadlines come in order, so one timer serves every item.
        now = self._loop.time()
        wake = now + self._timeout_s
        for entries in (*self._senders.values(), self._queued):
            for _, future, deadline, _ in entries:
                if deadline > now:
                    wake = min(wake, max(deadline, now + _DEADLINE_PRECISION_S))
                    break
                if not future.done():
                    detail = f"No answer from {self._peer} within {self._timeout_s:g} s."
                    future.set_exception(Refusal(Reason.UNAVAILABLE, detail))
        self._deadline_timer = self._loop.call_at(wake, self._expire_overdue)
