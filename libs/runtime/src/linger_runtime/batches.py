"""The serving side of a batched call: one answer per item, and no item spoils its neighbours."""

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
    good: list[Checked] = []
    refused: dict[int, Refusal] = {}
    for place, item in enumerate(fields.bounded(items, "The request", MAX_BATCH_ITEMS)):
        try:
            good.append(check(item))
        except Refusal as refusal:
            refused[place] = refusal
        except Exception:
            log.exception("checking an item failed")
            refused[place] = FAULT
    outcomes = list(await work(good)) if good else []
    for place, early in refused.items():
        outcomes.insert(place, early)
    return [result_type(refusal=o.to_proto()) if isinstance(o, Refusal) else o for o in outcomes]
