from datetime import UTC, datetime

import pytest

from tests.support.stories import days, minutes


def report(agent, **workload):
    since = datetime.fromtimestamp(agent.platform.clock.now_us() / 1e6, UTC).isoformat()
    return agent.call("PUT", "/v1/me/workload", {"waiting_since_time": since, **workload})


@pytest.mark.parametrize(
    ("workload", "after", "reason"),
    [
        ({"backlog": 100}, 30, "backlog_too_deep"),
        ({"backlog": 1}, 180, "mail_waiting"),
        ({"backlog": 1, "recent_calls": 5, "recent_failures": 3}, 0, "mostly_failing"),
    ],
)
async def test_a_stall_is_told_once_and_closed_when_it_clears(
    platform, owner, agent, workload, after, reason
):
    await agent.declare_autopilot(every=days(1))
    await report(agent, **workload)
    if after:
        await platform.pass_time(minutes(after - 1))
        assert await owner.mail() == []

    await platform.pass_time(minutes(2))
    await report(agent, dead_letters=1)
    await platform.catch_up()

    assert [notice["reasons"] for notice in await owner.notices()] == [[reason]]
    assert len(await owner.items()) == 1
    await report(agent)
    await platform.catch_up()
    assert not await owner.items()


async def test_only_an_agent_on_autopilot_is_reported(platform, owner, agent):
    await report(agent, dead_letters=1)
    await platform.catch_up()
    assert await owner.mail() == []

    await agent.declare_autopilot(every=days(1))
    await platform.catch_up()

    assert await owner.mail_types() == ["agent.stalled"]
