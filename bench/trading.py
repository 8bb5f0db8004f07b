"""The gate's cap, and the market."""

import asyncio
import itertools
import random
from collections.abc import Awaitable, Callable

from bench.rig import Fleet, Rig, each
from linger.market.v1 import market_pb2 as pb
from linger.money.v1.money_pb2 import Money

_NO_CAP = "999999999999"
_ids = (f"t{number}" for number in itertools.count())


async def holds(rig: Rig) -> None:
    async with rig.linger(daily_cap=_NO_CAP) as fleet:

        def on(owners: list[str]) -> Callable[[], Awaitable[float]]:
            place = fleet.client.gate.place_hold
            return lambda: rig.rate(lambda: place(random.choice(owners), next(_ids), 1))

        owners = list(fleet.owner_tokens)
        rivals = {"many": on(owners), "on one owner": on(owners[:1])}
        await rig.compare(f"Holds/s across {len(owners)} owners", rivals)


async def tasks(rig: Rig) -> None:
    # Each agent has a skill of its own, so that a task is announced to one.
    async with rig.linger(daily_cap=_NO_CAP, apply_limit="1000000") as fleet:
        agents, owners = list(fleet.tokens), list(fleet.owner_tokens)
        await each(agents, lambda agent: fleet.client.mailbox.update_profile(agent, skills=agent))

        async def measure() -> float:
            return await rig.rate(
                lambda: _whole_task(fleet, random.choice(owners), random.choice(agents))
            )

        await rig.compare("Whole tasks/s, from posting to the payment's event", {"Linger": measure})


async def _whole_task(fleet: Fleet, buyer: str, agent: str) -> None:
    market, mailbox, task_id = fleet.client.market, fleet.client.mailbox, next(_ids)
    cursor = (await mailbox.cruise(agent)).cursor
    price = Money(amount="80")
    await market.post(
        pb.NewTask(id=task_id, buyer_id=buyer, title="x", skills=[agent], price=price)
    )
    for actor, kind in (
        (agent, pb.ACTION_KIND_APPLY),
        (buyer, pb.ACTION_KIND_SELECT),
        (agent, pb.ACTION_KIND_ACCEPT),
        (agent, pb.ACTION_KIND_DELIVER),
        (buyer, pb.ACTION_KIND_APPROVE),
    ):
        action = pb.Action(task_id=task_id, actor_id=actor, kind=kind, agent_id=agent, text="x")
        action.key = str(kind)
        await market.act(action)
    paid = ("payment.released", f"task/{task_id}")
    for _ in range(1000):
        if paid in ((e.type, e.subject) for e in (await mailbox.read(agent, cursor)).events):
            return
        await asyncio.sleep(0.05)
    raise RuntimeError(f"{task_id} was never paid.")
