import asyncio

from linger.events.v1.selections_pb2 import SELECTION_STATE_EXPIRED, SelectionState
from linger_api import data_of
from linger_runtime.refusals import Reason
from tests.support.stories import hours, minutes, refused, seconds


async def outcomes(platform):
    await platform.catch_up()
    return [data_of(e) for e in (await platform.client.mailbox.read("service/shop")).events]


async def open_selection(platform, selection_id):
    shop = await platform.client.mailbox.create_for_service("shop")
    return await platform.client.gate.open_selection(
        selection_id, task_id="t1", agent_id="a1", announce_to=shop
    )


async def test_a_selection_that_is_not_accepted_expires_and_is_announced(platform):
    first = await open_selection(platform, "s1")
    await platform.pass_time(minutes(59))
    assert (await open_selection(platform, "s1"), await outcomes(platform)) == (first, [])

    await platform.pass_time(minutes(1))

    assert [outcome.state for outcome in await outcomes(platform)] == [SELECTION_STATE_EXPIRED]
    with refused(Reason.SELECTION_EXPIRED):
        await platform.client.gate.accept_selection("s1")


async def test_of_accept_cancel_and_timeout_exactly_one_wins(platform):
    one, two = platform.client.gate, (await platform.add_replica("gate")).gate
    ids = [f"s{n}" for n in range(40)]
    await asyncio.gather(*(open_selection(platform, each) for each in ids))
    platform.clock.advance(hours(1) - seconds(2))

    async def race(number, selection_id):
        await asyncio.sleep(number * 0.003)
        platform.clock.advance(seconds(0.07))
        racers = [one.accept_selection(selection_id), two.cancel_selection(selection_id)]
        accept, cancel = await asyncio.gather(*racers, return_exceptions=True)
        return ["ACCEPTED"] * (not accept) + ["CANCELLED"] * (not cancel) or ["EXPIRED"]

    winners = await asyncio.gather(*(race(*each) for each in enumerate(ids)))

    announced = [
        (o.selection_id, [SelectionState.Name(o.state)[16:]]) for o in await outcomes(platform)
    ]
    assert sorted(announced) == sorted(zip(ids, winners, strict=True))
    assert ["EXPIRED"] in winners
