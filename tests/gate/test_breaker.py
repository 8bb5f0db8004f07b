import asyncio

import pytest

from linger_runtime.refusals import Reason
from tests.support.stories import days, minutes, refused

pytestmark = pytest.mark.settings(apply_limit=3)


async def test_the_hour_rolls_and_a_retry_counts_once(platform, agent):
    for number in range(8):
        for _ in range(2):
            await platform.client.gate.count_application(agent.id, f"t{number}")
        await platform.pass_time(minutes(21))

    assert await agent.owner.mail() == []


async def test_a_flood_on_two_replicas_suspends_until_the_owner_resumes(platform, owner, agent):
    gates = [platform.client.gate, (await platform.add_replica("gate")).gate]
    flood = (gates[n % 2].count_application(agent.id, f"t{n}") for n in range(20))

    assert (await asyncio.gather(*flood, return_exceptions=True)).count(None) == 3
    await platform.pass_time(days(1))
    with refused(Reason.APPLICATIONS_SUSPENDED, "resumes"):
        await gates[0].count_application(agent.id, "later")
    assert (await owner.mail_types(), len(await owner.items())) == (["agent.suspended"], 1)

    path = f"/v1/agents/{agent.id}/resume"
    assert (await agent.refused("POST", path))["status"] == 403
    assert (await (await platform.add_owner()).refused("POST", path))["status"] == 404
    await owner.call("POST", path)
    await gates[0].count_application(agent.id, "later")
    assert ((await agent.as_owner_sees())["suspended"], len(await owner.items())) == (False, 0)


async def test_a_suspended_agent_still_polls_and_delivers(buyer, agent):
    task_id = await buyer.hire(agent)
    for _ in range(2):
        await agent.do(await buyer.post(), "apply")

    assert await agent.cannot(await buyer.post(), "apply") == "APPLICATIONS_SUSPENDED"
    assert (await agent.poll())["events"]
    assert (await agent.do(task_id, "deliver", text="Done."))["state"] == "delivered"
