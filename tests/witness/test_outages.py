"""Our own downtime alarms nobody, and hides nobody."""

import pytest
import sqlalchemy as sa
from grpc_health.v1 import health_pb2, health_pb2_grpc

from harness.ports import free_port
from linger.witness.v1.witness_pb2 import ReportRequest
from linger_witness import sweeper
from tests.support.stories import hours, minutes, seconds, until


async def watched_agents(owner, *names):
    agents = [await owner.add_agent(name) for name in names]
    for agent in agents:
        await agent.declare_autopilot(every=minutes(15))
        await agent.poll()
    return agents


@pytest.mark.parametrize("down", [(), ("gateway",), ("gate",), ("mailbox",), ("witness",)], ids=str)
async def test_after_an_outage_only_the_agent_that_stays_away_is_reported(platform, owner, down):
    alive, _ = await watched_agents(owner, "alive", "dead")
    await platform.pass_time(minutes(29))  # A tick was skipped, and the next meets the outage.

    await platform.be_down(minutes(45), *down)
    await platform.pass_time(minutes(15))
    assert await owner.mail() == []
    await alive.poll()
    await platform.pass_time(minutes(3))

    assert [notice["agent_name"] for notice in await owner.notices()] == ["dead"]


async def test_frequent_restarts_do_not_hide_a_dead_agent(platform, owner):
    await watched_agents(owner, "dead")

    for _ in range(5):
        await platform.be_down(seconds(20), "witness", "gateway")
        await platform.pass_time(minutes(10))

    assert await owner.mail_types() == ["agent.offline"]


async def test_two_witnesses_that_restart_tell_of_each_change_once(platform, owner):
    async def restart_both():
        await platform.be_down(seconds(1), "witness")
        await platform.add_replica("witness")

    agents = await watched_agents(owner, "a", "b", "c")
    await platform.add_replica("witness")

    await platform.pass_time(hours(1))
    await restart_both()
    await platform.pass_time(hours(1))
    for agent in agents:
        await agent.poll()
    await restart_both()
    await platform.pass_time(minutes(1))

    assert await owner.mail_types() == ["agent.offline"] * 3 + ["agent.recovered"] * 3


async def test_polls_work_while_the_witness_is_down_and_count_afterwards(platform, agent):
    await platform.stop("witness")

    await agent.poll()
    assert (await platform.http.get("/readyz")).status_code == 200
    await platform.start("witness")

    async def is_known():
        return (await platform.client.witness.describe(agent.id)).state.HasField("last_active_time")

    await until(is_known)


async def test_a_gateway_that_sheds_polls_stops_the_counting_for_all(platform, owner):
    await watched_agents(owner, "shed")
    await platform.catch_up()

    async with platform.chore("gateway", "heartbeats")._turn:
        platform.clock.advance(hours(1))
        await platform.client.witness.report(ReportRequest(shedding=True))
    await platform.pass_time(minutes(40))

    assert await owner.mail() == []


async def test_a_database_that_fails_in_mid_sweep_shows_in_health_and_loses_no_notice(
    platform, owner, monkeypatch
):
    await watched_agents(owner, "dead")
    health = health_pb2_grpc.HealthStub(platform.client._channels["witness"].grpc)
    sweep = sweeper._sweep

    def sweep_and_lose_the_connection(conn, *arguments):
        sweep(conn, *arguments)
        if conn.dialect.name == "postgresql":
            conn.execute(sa.text("SELECT pg_terminate_backend(pg_backend_pid())"))
        conn.execute(sa.text("SELECT a_sudden_death"))

    async def sweeper_is(status):
        answer = await health.Check(health_pb2.HealthCheckRequest(service="chore/sweeper"))
        return answer.status == status

    monkeypatch.setattr(sweeper, "_sweep", sweep_and_lose_the_connection)
    await platform.pass_time(hours(1))
    await until(lambda: sweeper_is(health_pb2.HealthCheckResponse.NOT_SERVING))
    assert await owner.mail() == []
    monkeypatch.setattr(sweeper, "_sweep", sweep)

    await until(lambda: sweeper_is(health_pb2.HealthCheckResponse.SERVING))
    await platform.catch_up()
    assert await owner.mail_types() == ["agent.offline"]


async def test_a_gateway_that_cannot_reach_the_witness_stops_the_counting(platform, owner):
    def outages_end_us():
        with platform.transaction("witness") as conn:
            return conn.scalar(sa.text("SELECT max(end_us) FROM outages"))

    [agent] = await watched_agents(owner, "cut off")
    address, nowhere = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    await platform.start("gateway", address, witness_address=nowhere)
    start_us = platform.clock.now_us()

    await agent.call("GET", f"http://{address}/v1/events")

    await until(lambda: outages_end_us() > start_us + 1_000_000)


async def test_work_announced_while_the_witness_is_down_is_waited_for(platform, owner):
    [agent] = await watched_agents(owner, "busy")
    await platform.stop("witness")

    await agent.call("PUT", "/v1/me/busy", {"seconds": 7200})
    await platform.be_down(seconds(1), "witness")
    await platform.pass_time(hours(2))

    assert await owner.mail() == []
