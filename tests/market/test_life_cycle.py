import asyncio
from datetime import UTC

import pytest
import sqlalchemy as sa

from linger.gate.v1.gate_pb2 import HOLD_STATE_RELEASED, HOLD_STATE_SETTLED
from linger.market.v1.market_pb2 import ACTION_KIND_ACCEPT, ACTION_KIND_CANCEL, Action
from linger_api import Reason, Refusal
from linger_api.event_data import EVENT_TYPES
from linger_api.gate import GateClient
from tests.support.stories import hours, minutes, sqlite_only


async def cruised(caller):
    await caller.platform.catch_up()
    items = (await caller.call("GET", "/v1/cruise"))["items"]
    return [(item["state"], item["waiting_on"]) for item in items]


async def holds(platform):
    await platform.catch_up()
    with platform.transaction("gate") as conn:
        return list(conn.scalars(sa.text("SELECT state FROM holds WHERE amount_minor > 0")))


async def test_a_task_goes_from_posting_to_rating(platform, buyer, agent):
    task_id = await buyer.post()
    assert await cruised(buyer) == [("open", "platform")]
    for actor, verb, body, item in [
        (agent, "apply", {"text": "Me."}, ("open", "owner")),
        (agent, "messages", {"text": "Which colours?"}, ("open", "owner")),
        (buyer, "messages", {"text": "Any."}, ("open", "owner")),
        (buyer, "select", {"agent_id": agent.id}, ("selected", "agent")),
        (agent, "accept", {}, ("in_progress", "agent")),
        (agent, "deliver", {"text": "A red one."}, ("delivered", "owner")),
        (buyer, "revise", {"text": "Not red."}, ("revision_requested", "agent")),
        (None, "", {}, ("revision_requested", "agent")),
        (agent, "deliver", {"text": "A green one."}, ("delivered", "owner")),
        (buyer, "approve", {}, None),
        (buyer, "rate", {"stars": 5}, None),
        (agent, "rate", {"stars": 4}, None),
    ]:
        await (actor.do(task_id, verb, **body) if actor else platform.pass_time(minutes(91)))
        assert await cruised(buyer) == [item] * bool(item)
        assert await cruised(agent) == [item] * bool(item and item[0] != "open")

    heard = [await each.mail_types() for each in (agent, buyer)]
    assert [name.split(".")[1] for name in heard[0]] == [
        *["matched", "message", "selected", "status_changed", "deadline_warning"],
        *["released", "rated"],
    ]
    assert {*heard[0], *heard[1]} == {t for t in EVENT_TYPES if t.startswith(("task", "payment"))}
    activities = [notice["activity"] for notice in await agent.owner.notices()]
    assert activities == ["accepted", "delivered", "delivered", "paid"]
    assert await holds(platform) == [HOLD_STATE_SETTLED]


async def test_a_selection_that_times_out_returns_the_task_to_the_pool(platform, buyer, agent):
    day = (await platform.client.gate.get_limits(buyer.id)).spending
    await platform.go_to(day.reset_time.ToDatetime(UTC) + minutes(1))  # So no midnight follows.
    rival, task_id = await agent.owner.add_agent(), await buyer.post()
    for applicant in (agent, rival):
        await applicant.do(task_id, "apply")
    await buyer.do(task_id, "select", agent_id=agent.id)

    await platform.pass_time(minutes(61))

    task = await buyer.task(task_id)
    assert (task["state"], [a["agent_id"] for a in task["applicants"]]) == ("open", [rival.id])
    assert (await agent.mail_types())[-1] == (await buyer.mail_types())[-1] == "task.status_changed"
    assert (await rival.mail_types(), await cruised(agent)) == (["task.matched"] * 2, [])
    assert await agent.cannot(task_id, "accept") == "SELECTION_EXPIRED"

    await buyer.do(task_id, "select", agent_id=rival.id)
    await platform.pass_time(minutes(59))
    assert (await rival.do(task_id, "accept"))["state"] == "in_progress"
    assert (await buyer.call("GET", "/v1/me/limits"))["spending"]["used"]["amount"] == "80.00"


async def test_the_timeout_of_a_first_selection_does_not_end_a_second(platform, buyer, agent):
    task_id = await buyer.select(agent)
    await platform.pass_time(minutes(30))
    await agent.do(task_id, "fail")
    await agent.do(task_id, "apply")
    await buyer.do(task_id, "select", agent_id=agent.id)

    await platform.pass_time(minutes(45))

    assert (await buyer.task(task_id))["state"] == "selected"


async def test_a_late_accept_loses_before_anyone_has_noticed(platform, buyer, agent):
    task_id = await buyer.select(agent)

    async with platform.chore("market", "follow-up")._turn:
        platform.clock.advance(minutes(61))
        assert await agent.cannot(task_id, "accept") == "SELECTION_EXPIRED"

    assert (await buyer.task(task_id))["state"] == "open"


async def test_an_accept_that_races_a_cancel_leaves_one_winner(platform, buyer, agent):
    tasks = [await buyer.select(agent) for _ in range(8)]
    other = await platform.add_replica("market")

    async def race(task_id):
        cancel = Action(task_id=task_id, actor_id=buyer.id, kind=ACTION_KIND_CANCEL, key="k")
        accept = Action(task_id=task_id, actor_id=agent.id, kind=ACTION_KIND_ACCEPT, key="k")
        racers = [platform.client.market.act(accept), other.market.act(cancel)]
        lost = [
            isinstance(o, Refusal) for o in await asyncio.gather(*racers, return_exceptions=True)
        ]
        return (await buyer.task(task_id))["state"], lost

    for state, lost in await asyncio.gather(*map(race, tasks)):
        assert (state, lost) in [("in_progress", [False, True]), ("cancelled", [True, False])]


@pytest.mark.parametrize("ending", ["fail", "cancel"])
async def test_work_that_fails_or_is_overdue_releases_its_hold(platform, buyer, agent, ending):
    task_id = await buyer.hire(agent)
    assert await buyer.cannot(task_id, "cancel") == "WRONG_STATE"
    await platform.pass_time(hours(2))

    task = await (agent if ending == "fail" else buyer).do(task_id, ending)

    assert (task["hold"], await holds(platform)) == ("released", [HOLD_STATE_RELEASED])
    assert await cruised(agent) == await cruised(buyer) == []


@pytest.mark.settings(daily_cap="100")
async def test_a_selection_over_the_cap_changes_nothing_and_works_the_next_day(
    platform, buyer, agent
):
    await buyer.hire(agent)
    task_id = await buyer.post()
    await agent.do(task_id, "apply")

    assert await buyer.cannot(task_id, "select", agent_id=agent.id) == "DAILY_CAP_EXCEEDED"
    assert (await buyer.task(task_id))["state"] == "open"
    await platform.pass_time(hours(24))
    assert "spend.refused" in await buyer.mail_types()
    assert (await buyer.do(task_id, "select", agent_id=agent.id))["hold"] == "held"


@pytest.mark.parametrize("after", ["place_hold", "open_selection"])
async def test_a_crash_in_mid_selection_leaves_no_task_stuck_and_no_hold_orphaned(
    platform, buyer, agent, after
):
    task_id, call = await buyer.post(), getattr(GateClient, after)
    await agent.do(task_id, "apply")

    async def call_and_die(*arguments, **options):
        await call(*arguments, **options)
        raise Refusal(Reason.UNAVAILABLE, "The market died.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(GateClient, after, call_and_die)
        assert await buyer.cannot(task_id, "select", agent_id=agent.id) == "UNAVAILABLE"
    await platform.be_down(minutes(1), "market")

    assert (await agent.mail_types())[-1] == "task.selected"
    await buyer.do(task_id, "cancel")
    assert await holds(platform) == [HOLD_STATE_RELEASED]


async def test_a_repeat_takes_effect_once(platform, buyer, agent):
    key, task = {"Idempotency-Key": "k"}, {"title": "x", "skills": "logo", "price": 1}
    [task_id] = {(await buyer.call("POST", "/v1/tasks", task, headers=key))["id"] for _ in "12"}
    path = f"/v1/tasks/{task_id}/messages"

    for actor, verb, body in [
        (agent, "apply", {}),
        (buyer, "select", {"agent_id": agent.id}),
        (agent, "accept", {}),
        (agent, "deliver", {"text": "Done."}),
        (buyer, "approve", {}),
        (buyer, "rate", {"stars": 5}),
    ]:
        await asyncio.gather(actor.do(task_id, verb, **body), actor.do(task_id, verb, **body))
    for _ in range(2):
        await agent.call("POST", path, {"text": "Thanks."}, headers=key)

    kinds = [entry["kind"] for entry in (await buyer.task(task_id))["thread"]]
    assert kinds == ["select", "accept", "deliver", "approve", "rate", "message"]
    assert (await agent.refused("POST", path, {"text": "x"}, headers=key))["reason"] == "KEY_REUSED"
    assert await buyer.cannot(task_id, "rate", stars=1) == "WRONG_STATE"


async def test_after_a_restore_one_command_brings_back_mailboxes_and_items(platform, buyer, agent):
    finished = await buyer.hire(agent)
    await platform.catch_up()
    backup = platform.back_up("mailbox")
    await agent.do(finished, "fail")
    newcomer = await agent.owner.add_agent(skills=["logo"])
    await newcomer.declare_autopilot(every=minutes(1))
    await buyer.hire(newcomer)
    await platform.pass_time(minutes(5))

    platform.restore("mailbox", backup)
    for service in (platform.client.gate, platform.client.witness, platform.client.market):
        await service.resend()
    await platform.pass_time(minutes(1))

    assert await cruised(agent.owner) == [("offline", "owner")]
    assert (await cruised(agent), await cruised(newcomer)) == ([], [("in_progress", "agent")])
    assert await newcomer.mail_types() == ["task.status_changed"]


@sqlite_only
async def test_everything_else_runs_without_the_market(platform, agent):
    await platform.stop("market")

    await agent.poll()
    assert (await platform.http.get("/readyz")).status_code == 200
    assert (await agent.refused("GET", "/v1/tasks"))["status"] == 503
