"""The serving side of a batched call: one answer per item, and no item spoils its neighbours."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import structlog

from linger_runtime import fields
from linger_runtime.batcher import MAX_BATCH_ITEMS
from linger_runtime.refusals import FAULT, Refusal

log = structlog.get_logger()

Item = TypeVar("Item")
Checked = TypeVar("Checked")
Result = TypeVar("Result")


async def answer_each(
    items: Sequence[Item],
    check: Callable[[Item], Checked],
    work: Callable[[list[Checked]], Awaitable[Sequence[Result | Refusal]]],
    result_type: Callable[..., Result],
) -> list[Result]:
    """Check the items one by one, then do the good ones together.

    `check` raises a refusal, and `work` returns one in an item's place. Either becomes a
    `result_type` with only its `refusal` field set.
    """
    checked: list[Checked | Refusal] = []
    for item in fields.bounded(items, "The request", MAX_BATCH_ITEMS):
        try:
            checked.append(check(item))
        except Exception as error:
            checked.append(_as_refusal(error))
    outcomes = await on_those_left(checked, work)
    return [
        result_type(refusal=o.counted().to_proto()) if isinstance(o, Refusal) else o
        for o in outcomes
    ]


async def on_those_left(
    items: Sequence[Item | Refusal],
    work: Callable[[list[Item]], Awaitable[Sequence[Result | Refusal]]],
) -> list[Result | Refusal]:
    """Work on the items that are not refused yet. The refusals keep their places."""
    left = [item for item in items if not isinstance(item, Refusal)]
    outcomes = iter(await work(left) if left else ())
    return [item if isinstance(item, Refusal) else next(outcomes) for item in items]


async def each_at_once(
    work: Callable[[Item], Awaitable[Result]], items: Sequence[Item]
) -> list[Result | Refusal]:
    """For work that is written for one item, and whose calls batch themselves."""

    async def attempt(item: Item) -> Result | Refusal:
        try:
            return await work(item)
        except Exception as error:
            return _as_refusal(error)

    return await asyncio.gather(*map(attempt, items))


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    log.error("an item failed", exc_info=error)
    return FAULT
