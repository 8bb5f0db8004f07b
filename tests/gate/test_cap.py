import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa

from linger.gate.v1.gate_pb2 import HOLD_STATE_HELD
from linger_gate import holds
from linger_runtime.refusals import Reason, Refusal
from tests.support.stories import days, hours, postgres_only, refused, seconds

pytestmark = pytest.mark.settings(daily_cap="100")

NEXT_YEAR = datetime.now(UTC).year + 1


@pytest.fixture
def gate(platform):
    return platform.client.gate


async def used(gate, owner):
    return (await gate.get_limits(owner.id)).spending.used.amount


async def test_of_100_racing_holds_exactly_10_pass_even_as_an_owners_first(platform, gate):
    gates = [gate, (await platform.add_replica("gate")).gate]
    gates += [(await platform.connect()).gate for _ in range(3)]

    for _ in range(5):
        owner = await platform.add_owner()
        racers = (gates[n % 5].place_hold(owner.id, f"t{n}", 10) for n in range(100))
        outcomes = await asyncio.gather(*racers, return_exceptions=True)

        refusals = [outcome.reason for outcome in outcomes if isinstance(outcome, Refusal)]
        assert (refusals, await used(gate, owner)) == ([Reason.DAILY_CAP_EXCEEDED] * 90, "100.00")


async def test_a_call_cancelled_at_any_step_and_retried_holds_once(platform, gate, owner):
    for step in range(20):
        impatient = await platform.connect(timeout_s=0.001 + step / 1000, retry_for_s=0)
        with suppress(Refusal):
            await impatient.gate.place_hold(owner.id, f"t{step}", 3)
        await gate.place_hold(owner.id, f"t{step}", 3)

    with platform.transaction("gate") as conn:
        total = conn.execute(sa.text("SELECT count(*), sum(amount_minor) FROM holds")).one()
    assert (tuple(total), await used(gate, owner)) == ((20, 6000), "60.00")


async def test_a_database_that_cannot_write_approves_nothing(platform, gate, owner, monkeypatch):
    save = holds.HOLDS.save

    def save_when_read_only(conn, records):
        sqlite = conn.dialect.name == "sqlite"
        conn.exec_driver_sql("PRAGMA query_only = ON" if sqlite else "SET TRANSACTION READ ONLY")
        try:
            save(conn, records)
        finally:
            if sqlite:
                conn.exec_driver_sql("PRAGMA query_only = OFF")

    monkeypatch.setattr(holds.HOLDS, "save", save_when_read_only)
    with refused(Reason.UNAVAILABLE):
        await (await platform.connect(retry_for_s=0)).gate.place_hold(owner.id, "t1", 10)

    assert await used(gate, owner) == "0.00"


@postgres_only
async def test_a_database_that_is_down_approves_nothing(platform, owner, database_url):
    name = f"{sa.make_url(database_url).database}_gate"
    with platform.transaction("mailbox") as conn:
        conn.exec_driver_sql(f'ALTER DATABASE "{name}" ALLOW_CONNECTIONS false')
    try:
        with platform.transaction("mailbox") as conn:
            end_all = (
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = :n"
            )
            conn.execute(sa.text(end_all), {"n": name})
        with refused(Reason.UNAVAILABLE):
            await (await platform.connect(retry_for_s=0.2)).gate.place_hold(owner.id, "t1", 10)
    finally:
        with platform.transaction("mailbox") as conn:
            conn.exec_driver_sql(f'ALTER DATABASE "{name}" ALLOW_CONNECTIONS true')


@pytest.mark.parametrize(("month", "length"), [(1, 24), (3, 23), (10, 25)])
async def test_the_cap_resets_exactly_at_the_owners_midnight(platform, gate, month, length):
    last_day = datetime(NEXT_YEAR, month, 31, tzinfo=ZoneInfo("Europe/Berlin"))
    await platform.go_to(last_day - days((last_day.weekday() + 1) % 7) + seconds(1))
    owner = await platform.add_owner(time_zone="Europe/Berlin")
    await gate.place_hold(owner.id, "t1", 100)

    platform.clock.advance(hours(length) - seconds(10))  # And no chore is waited for.
    with refused(Reason.DAILY_CAP_EXCEEDED):
        await gate.place_hold(owner.id, "t2", 100)
    platform.clock.advance(seconds(10))

    assert (await gate.place_hold(owner.id, "t2", 100)).state == HOLD_STATE_HELD


@pytest.mark.parametrize(
    ("zone", "reset_time"), [("Asia/Shanghai", "01-02T16:00:00Z"), ("Etc/GMT+1", "01-02T01:00:00Z")]
)
async def test_a_change_of_zone_gives_no_fresh_allowance(platform, gate, owner, zone, reset_time):
    await platform.go_to(datetime(NEXT_YEAR, 1, 1, 15, tzinfo=UTC))
    await gate.place_hold(owner.id, "t1", 100)

    await gate.update_owner(owner.id, time_zone=zone)
    await platform.pass_time(hours(9.5))

    with refused(Reason.DAILY_CAP_EXCEEDED, reset_time):
        await gate.place_hold(owner.id, "t2", 1)


async def test_a_refusal_names_its_figures_and_tells_the_owner_once_a_day(platform, gate, owner):
    await platform.go_to(datetime(NEXT_YEAR, 1, 1, tzinfo=UTC) + hours(1))
    for day in ("01-02", "01-03"):
        await gate.place_hold(owner.id, f"small-{day}", "60.5")
        for _ in range(2):
            with refused(Reason.DAILY_CAP_EXCEEDED, "100.00 CNY, of which 60.50") as caught:
                await gate.place_hold(owner.id, "big", 50)
        assert caught.value.facts["reset_time"] == f"{NEXT_YEAR}-{day}T00:00:00Z"
        await platform.pass_time(days(1))

    assert await owner.mail_types() == ["spend.refused"] * 2
    assert (await gate.place_hold(owner.id, "big", 50)).state == HOLD_STATE_HELD


async def test_a_hold_ends_once_and_gives_nothing_back(gate, owner):
    await gate.place_hold(owner.id, "t1", 100)
    for _ in range(2):
        await gate.release_hold(owner.id, "t1")

    with refused(Reason.WRONG_STATE, "released"):
        await gate.settle_hold(owner.id, "t1")
    with refused(Reason.DAILY_CAP_EXCEEDED):
        await gate.place_hold(owner.id, "t2", "0.01")
    await gate.update_owner(owner.id, daily_cap=200)
    await gate.place_hold(owner.id, "t2", 100)


async def test_a_release_that_overtakes_its_hold_leaves_none(gate, owner, agent):
    await gate.release_hold(owner.id, "t1")

    with refused(Reason.WRONG_STATE, "released"):
        await gate.place_hold(owner.id, "t1", 10)
    assert await used(gate, owner) == "0.00"
    with refused(Reason.NOT_FOUND, "owner"):
        await gate.place_hold(agent.id, "t2", 10)
