import asyncio

import pytest

from linger.gate.v1.gate_pb2 import QUOTA_READ, QUOTA_WRITE
from linger_api import Reason, Refusal
from tests.support.stories import hours, postgres_only, refused, seconds

pytestmark = pytest.mark.settings(read_rate="10/10h")


async def passing(gate, agent, calls, quota=QUOTA_READ):
    attempts = (gate.authenticate(agent.token, quota) for _ in range(calls))
    outcomes = await asyncio.gather(*attempts, return_exceptions=True)
    return sum(not isinstance(outcome, Refusal) for outcome in outcomes)


async def test_a_flood_spares_its_sibling_and_waiting_it_out_succeeds(platform, agent):
    gate, sibling = platform.client.gate, await agent.owner.add_agent()

    assert await asyncio.gather(passing(gate, agent, 500), passing(gate, sibling, 3)) == [10, 3]
    with refused(Reason.RATE_LIMITED, "10 in 10 hours") as caught:
        await gate.authenticate(agent.token, QUOTA_READ)
    assert await passing(gate, agent, 1, QUOTA_WRITE) == 1

    await platform.pass_time(seconds(caught.value.retry_after_seconds))
    assert await passing(gate, agent, 5) == 1


async def test_quota_that_is_not_used_does_not_pile_up(platform, agent):
    await passing(platform.client.gate, agent, 1)

    await platform.pass_time(hours(1000))

    assert await passing(platform.client.gate, agent, 50) == 10


@postgres_only
async def test_the_limit_holds_across_replicas(platform, agent, monkeypatch):
    # A replica that reads a running clock first and charges last refuses a moment early.
    now_us = platform.clock.now_us()
    monkeypatch.setattr(platform.clock, "now_us", lambda: now_us)
    gates = [platform.client.gate, (await platform.add_replica("gate")).gate]

    assert sum(await asyncio.gather(*(passing(gate, agent, 8) for gate in gates))) == 10


@pytest.mark.settings(read_rate="1/1m")
async def test_a_refusal_says_over_http_when_to_come_back(agent):
    await agent.poll()

    headers = (await agent.request("GET", "/v1/tasks")).headers

    assert headers["ratelimit-policy"] == '"calls";q=1;w=60'
    assert headers["ratelimit"] == f'"calls";r=0;t={headers["retry-after"]}'
