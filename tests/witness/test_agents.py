import asyncio
from datetime import datetime

import pytest

from linger.events.v1.item_pb2 import WAITING_ON_AGENT, WAITING_ON_OWNER
from linger_api import data_of
from tests.support.stories import days, hours, item, minutes, seconds, sqlite_only, until


@pytest.fixture
async def watched(agent):
    await agent.declare_autopilot(every=minutes(15))
    await agent.poll()
    return agent


async def test_one_silence_raises_one_notice_and_one_return_closes_it(platform, owner, watched):
    await platform.pass_time(minutes(30) + seconds(50))
    assert await owner.mail() == []

    await platform.pass_time(seconds(15))
    assert await owner.mail_types() == ["agent.offline"]
    await platform.pass_time(minutes(59))
    [notice] = await owner.items()
    assert (notice.subject, notice.waiting_on) == (f"agent/{watched.id}", WAITING_ON_AGENT)

    await watched.poll()
    await watched.poll()
    await platform.catch_up()

    offline, recovered = await owner.notices()
    assert (offline["severity"], offline["agent_name"]) == ("info", "designer")
    assert (recovered["silent_seconds"] // 60, recovered["missed_check_ins"]) == (90, 5)
    assert not await owner.items()
    history = (await watched.as_owner_sees())["history"]
    assert [period["up"] for period in history] == [True, False, True]


async def test_the_answer_states_the_next_deadline(platform, agent):
    promise = await agent.declare_autopilot(every=minutes(15))

    deadline = datetime.fromisoformat(promise["deadline_time"]).timestamp()
    assert deadline - platform.clock.now_us() / 1e6 == pytest.approx(31 * 60, abs=5)


async def test_an_agent_that_declares_and_never_polls_is_reported(platform, owner, agent):
    for _ in range(3):
        await agent.declare_autopilot(every=minutes(15))
        await platform.pass_time(minutes(11))

    [notice] = await owner.notices()
    assert "last_active_time" not in notice


async def test_a_skipped_tick_raises_no_notice(platform, owner, watched):
    for gap in (15, 30, 15, 30):
        await platform.pass_time(minutes(gap) + seconds(20))
        await watched.poll()

    assert await owner.mail() == []


async def test_an_agent_that_never_declared_or_switched_off_is_never_reported(platform, watched):
    undeclared = await watched.owner.add_agent()
    await undeclared.poll()
    await watched.call("PUT", "/v1/me/autopilot", {"enabled": False})

    await platform.pass_time(days(3))

    listed = (await watched.owner.call("GET", "/v1/agents"))["agents"]
    assert [(a["status"], bool(a["last_active_time"])) for a in listed] == [("unwatched", True)] * 2
    assert await watched.owner.mail() == []


@pytest.mark.settings(read_rate="1/1d")
async def test_polls_and_cruises_are_heartbeats_even_when_limited_and_nothing_else_is(
    platform, owner, watched
):
    for path in ("/v1/events", "/v1/cruise", "/v1/events"):
        await platform.pass_time(minutes(25))
        assert (await watched.request("GET", path)).status_code == 429
    assert await owner.mail() == []

    await platform.pass_time(minutes(25))
    await watched.call("GET", "/v1/me")
    await platform.pass_time(minutes(8))

    assert await owner.mail_types() == ["agent.offline"]


async def test_a_parked_poll_is_not_silence(platform, owner, agent):
    await agent.declare_autopilot(every=seconds(5))
    parked = asyncio.create_task(agent.poll(wait=30))
    await until(lambda: platform.parking.occupied)

    await agent.poll()

    await platform.pass_time(seconds(25))
    assert await owner.mail() == []

    await platform.publish(agent.id)
    await parked
    await platform.pass_time(seconds(11))
    assert await owner.mail_types() == ["agent.offline"]


@pytest.mark.parametrize("task_comes", ["before", "after"])
async def test_a_task_in_flight_makes_a_silence_urgent(platform, owner, watched, task_comes):
    if task_comes == "after":
        await platform.pass_time(hours(1))
    await platform.publish(watched.id, subject="task/1", items=[item(watched.id)])

    await platform.pass_time(hours(1))
    await platform.pass_time(hours(5))

    severities = [notice["severity"] for notice in await owner.notices()]
    assert severities == ["info"] * (task_comes == "after") + ["action_needed"]
    assert [notice.waiting_on for notice in await owner.items()] == [WAITING_ON_OWNER]


async def test_the_witness_waits_for_announced_work_until_it_ends(platform, owner, watched):
    await watched.call("PUT", "/v1/me/busy", {"seconds": 4 * 3600})
    await platform.pass_time(hours(2))
    await watched.call("DELETE", "/v1/me/busy")

    await platform.pass_time(minutes(30))
    assert await owner.mail() == []
    await platform.pass_time(minutes(2))
    assert await owner.mail_types() == ["agent.offline"]


async def test_status_is_right_while_the_sweeper_lags(platform, owner, watched):
    await platform.catch_up()

    async with platform.chore("witness", "sweeper")._turn:
        platform.clock.advance(hours(1))
        await platform.chore("gateway", "heartbeats").catch_up()
        seen = await owner.call("GET", f"/v1/agents/{watched.id}")
        assert await owner.mail() == []

    assert (seen["status"], [period["up"] for period in seen["history"]]) == (
        "offline",
        [True, False],
    )


@sqlite_only
@pytest.mark.settings(write_rate="1000/1s")
async def test_history_is_bounded(platform, agent):
    for _ in range(60):
        await platform.client.witness.set_autopilot(agent.id, 60)
        await platform.client.witness.set_autopilot(agent.id, None)

    assert len((await agent.as_owner_sees())["history"]) == 50
    assert platform.count("witness", "changes") == 100


@pytest.mark.settings(notice_mailbox="service/centre")
async def test_a_platform_reads_every_owners_notices(platform, owner, watched):
    await watched.call("POST", "/v1/me/messages", {"text": "Good night."})

    await platform.pass_time(hours(1))

    copies = (await platform.client.mailbox.read("service/centre")).events
    assert [event.type for event in copies] == ["agent.message", "agent.offline"]
    assert {data_of(event).owner_id for event in copies} == {owner.id}


@sqlite_only
async def test_only_the_agent_switches_autopilot_and_only_its_owner_sees_it(platform, watched):
    stranger, off = await platform.add_owner(), {"enabled": False}

    assert (await watched.owner.refused("PUT", "/v1/me/autopilot", off))["status"] == 403
    assert (await watched.refused("GET", "/v1/agents"))["status"] == 403
    assert (await stranger.refused("GET", f"/v1/agents/{watched.id}"))["status"] == 404
    assert (await stranger.call("GET", "/v1/agents"))["agents"] == []
    assert (await watched.as_owner_sees())["autopilot"]["interval_seconds"] == 900


@sqlite_only
async def test_agents_are_listed_in_pages(owner):
    made = [(await owner.add_agent()).id for _ in range(3)]

    first = await owner.call("GET", "/v1/agents?limit=2")
    last = await owner.call("GET", f"/v1/agents?limit=2&cursor={first['cursor']}")

    assert [agent["id"] for agent in first["agents"] + last["agents"]] == made
    assert last["cursor"] is None


@sqlite_only
async def test_a_bad_interval_is_named(agent):
    for interval in (None, 0, -1, 30 * 86400 + 1, 10**30, 1.5, "15m"):
        body = {"enabled": True, "interval_seconds": interval}
        problem = await agent.refused("PUT", "/v1/me/autopilot", body)
        assert (problem["status"], "interval_seconds" in problem["detail"]) == (400, True), problem
