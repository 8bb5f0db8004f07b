import asyncio

import pytest

from linger_runtime.batcher import MAX_BATCH_ITEMS, Batcher
from linger_runtime.refusals import Reason, Refusal
from tests.support.stories import refused


class Doubler:
    """Doubles numbers, refuses negative ones, and answers only while `open` is set."""

    def __init__(self, **options):
        self.batches = []
        self.called = asyncio.Event()
        self.open = asyncio.Event()
        options = {"timeout_s": 30, "max_queued": 5000} | options
        self.submit = Batcher(self.send, name="Test", peer="the doubler", **options).submit

    async def send(self, numbers):
        self.batches.append(numbers)
        self.called.set()
        await self.open.wait()
        return [Refusal(Reason.INVALID_INPUT, "") if n < 0 else 2 * n for n in numbers]

    async def occupy(self):
        first = self.submit(0)
        await self.called.wait()
        return first


async def test_a_lone_item_goes_at_once_and_those_behind_it_go_together():
    doubler = Doubler()
    answers = [await doubler.occupy(), *map(doubler.submit, [1, 2, 3])]
    doubler.open.set()

    assert await asyncio.gather(*answers) == [0, 2, 4, 6]
    assert doubler.batches == [[0], [1, 2, 3]]


async def test_a_refused_or_cancelled_item_spares_its_neighbours():
    doubler = Doubler()
    in_flight = await doubler.occupy()
    bad, queued, good = map(doubler.submit, [-1, 5, 6])
    in_flight.cancel()
    queued.cancel()
    doubler.open.set()

    assert await good == 12
    assert bad.exception().reason == Reason.INVALID_INPUT
    assert doubler.batches == [[0], [-1, 6]]


async def test_batches_are_bounded_by_count_and_by_weight():
    doubler = Doubler(weigh=lambda number: number)
    doubler.open.set()

    await asyncio.gather(*map(doubler.submit, [1] * (3 * MAX_BATCH_ITEMS) + [2**30, 1]))

    sizes = [len(batch) for batch in doubler.batches]
    assert (max(sizes), sizes[-2:]) == (MAX_BATCH_ITEMS, [1, 1])


async def test_a_full_queue_refuses_at_once():
    doubler = Doubler(max_queued=1)
    admitted = [await doubler.occupy(), doubler.submit(1)]

    with refused(Reason.OVERLOADED, "the doubler") as caught:
        await doubler.submit(2)

    assert caught.value.retry_after_seconds > 0
    doubler.open.set()
    assert await asyncio.gather(*admitted) == [0, 2]


async def test_an_item_behind_a_stuck_call_meets_its_own_deadline():
    doubler = Doubler(timeout_s=0.05)

    for answer in [await doubler.occupy(), doubler.submit(1)]:
        with refused(Reason.UNAVAILABLE, "No answer"):
            await answer

    doubler.open.set()
    assert await doubler.submit(2) == 4


async def test_a_failed_call_fails_its_own_batch_only():
    doubler = Doubler()
    doubler.open.set()

    with pytest.raises(TypeError):
        await doubler.submit("text")

    assert await doubler.submit(1) == 2


async def test_what_would_queue_for_too_long_is_refused_at_once_until_the_queue_drains():
    async def slowly(items):
        sent.release()
        return await asyncio.sleep(0.1, items)

    sent = asyncio.Semaphore(0)
    batcher = Batcher(
        slowly, name="Test", peer="it", timeout_s=60, max_queued=10**6, patience_s=0.1
    )
    burst = [batcher.submit(n) for n in range(10_000)]
    for _ in range(3):
        await sent.acquire()

    with refused(Reason.OVERLOADED):
        batcher.submit(0).result()
    assert (await asyncio.gather(*burst), await batcher.submit(7)) == (list(range(10_000)), 7)
