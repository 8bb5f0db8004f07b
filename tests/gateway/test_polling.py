import asyncio
from datetime import datetime

import pytest

from tests.support.stories import days, item, postgres_only, sqlite_only, until

pytestmark = sqlite_only


async def parked(agent, **query):
    """A poll that is waiting for mail."""
    platform = agent.platform
    before = platform.parking.occupied
    polling = asyncio.create_task(agent.request("GET", "/v1/events", params={"wait": 30} | query))
    await until(lambda: platform.parking.occupied > before)
    await agent.poll()  # Calls go in order, so its first read is now over.
    return polling


async def promptly(polling):
    """Well before the poll's own deadline, at which it would read again in any case."""
    async with asyncio.timeout(15):
        return await polling


async def test_a_page_has_the_documented_shape(platform, agent):
    sent = await platform.publish(agent.id, data={"n": 1.10, "好": "🎨"}, subject="task/t_81")

    page = await agent.poll()

    [event] = page.pop("events")
    assert datetime.fromisoformat(event.pop("time")).tzname() == "UTC"
    assert event == {
        "id": 1,
        "uid": sent.uid,
        "type": "custom.note",
        "subject": "task/t_81",
        "source": "test",
        "authority": "platform",
        "data": {"n": 1.1, "好": "🎨"},
    }
    assert page == {"cursor": page["cursor"], "has_more": False, "gap": None}
    assert (await agent.poll(cursor=page["cursor"]))["events"] == []


async def test_a_caller_reads_only_its_own_mailbox(platform, agent):
    await platform.publish(agent.id)

    assert (await agent.owner.poll())["events"] == []
    assert (await agent.owner.poll(cursor="0", mailbox_id=agent.id))["events"] == []


async def test_a_gap_is_told_at_once(platform, agent):
    await platform.publish(agent.id)
    await platform.pass_time(days(8))

    assert (await promptly(agent.poll(cursor=0, wait=30)))["gap"] == {
        "reason": "expired",
        "missed": 1,
    }
    assert (await promptly(agent.poll(cursor=7, wait=30)))["gap"] == {"reason": "reset"}


async def test_every_parked_poll_returns_when_mail_comes(platform, agent):
    polls = [await parked(agent), await parked(agent)]

    await platform.publish(agent.id)

    for polling in polls:
        assert len((await promptly(polling)).json()["events"]) == 1
    assert platform.parking.occupied == 0


@postgres_only
async def test_mail_through_another_replica_wakes_a_parked_poll(platform, agent):
    other = await platform.add_replica("mailbox")
    polling = await parked(agent)

    await other.mailbox.publish("custom.x", key="k", to=agent.id)

    assert len((await promptly(polling)).json()["events"]) == 1


async def test_a_poll_reads_again_at_its_deadline_if_the_hint_was_lost(platform, agent):
    backup = platform.back_up("mailbox")
    await platform.publish(agent.id)
    with_mail = platform.back_up("mailbox")
    platform.restore("mailbox", backup)
    polling = await parked(agent, wait=2)

    platform.restore("mailbox", with_mail)

    assert len((await polling).json()["events"]) == 1


async def test_a_parked_poll_outlasts_a_restart_of_the_mailbox(platform, agent):
    polling = await parked(agent)

    await platform.restart("mailbox")
    await platform.publish(agent.id)

    assert len((await promptly(polling)).json()["events"]) == 1


async def test_a_token_revoked_while_parked_gets_no_mail(platform, agent):
    polling = await parked(agent)

    await platform.client.gate.reissue_token(agent.id)
    await platform.publish(agent.id)

    assert (await promptly(polling)).status_code == 401


async def test_a_stopping_gateway_answers_its_parked_polls(platform, agent):
    polling = await parked(agent)

    await platform.stop("gateway")

    assert (await promptly(polling)).json()["events"] == []


@pytest.mark.settings(parked_limit=1)
async def test_past_the_limit_a_poll_is_shed_unless_it_has_mail(platform, agent):
    polling = await parked(agent)

    shed = await agent.owner.request("GET", "/v1/events?wait=30")
    await platform.publish([agent.id, agent.owner.id])

    assert (shed.status_code, shed.json()["reason"]) == (503, "OVERLOADED")
    assert int(shed.headers["retry-after"]) > 0
    assert (await agent.owner.poll(wait=30))["events"]
    await polling


async def test_bad_queries_are_named_and_spare_their_neighbours(platform, agent):
    await platform.publish(agent.id)
    bad = ["cursor=x", "cursor=%00", "cursor=%ff", "wait=-1", "wait=nan", "wait=5s", "limit=0"]

    *problems, page = await asyncio.gather(
        *(agent.refused("GET", f"/v1/events?{query}") for query in bad),
        agent.poll(wait=999, limit=10**15, cursor=""),
    )

    for query, problem in zip(bad, problems, strict=True):
        assert (problem["status"], query.split("=")[0] in problem["detail"]) == (400, True), query
    assert len(page["events"]) == 1


async def test_cruise_lists_open_items_with_a_cursor(platform, agent):
    due = item(agent.id, 2, due_time={"seconds": 4_000_000_000}, title="A logo")
    await platform.publish(agent.id, subject="task/t_81", items=[due])

    cruise = await agent.call("GET", "/v1/cruise")

    assert cruise["items"][0] | {"update_time": None} == {
        "subject": "task/t_81",
        "version": 2,
        "state": "in_progress",
        "waiting_on": "agent",
        "due_time": "2096-10-02T07:06:40Z",
        "title": "A logo",
        "update_time": None,
    }
    assert cruise["cursor"] == (await agent.poll())["cursor"]


@pytest.mark.parametrize("service", ["mailbox", "gate"])
async def test_an_outage_is_a_503_that_names_no_address(platform, agent, service):
    assert (await platform.http.get("/readyz")).status_code == 200

    await platform.stop(service)

    problem = await agent.refused("GET", "/v1/events")
    assert (problem["status"], "127.0.0.1" in problem["detail"]) == (503, False)
    assert (await platform.http.get("/readyz")).status_code == 503
    assert (await platform.http.get("/healthz")).status_code == 200
