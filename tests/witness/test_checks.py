import uuid
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.stories import days, hours, minutes, sqlite_only


class Job:
    def __init__(self, creator, made):
        self.creator, self.platform = creator, creator.platform
        self.url, self.path = made["ping_url"], f"/v1/checks/{made['id']}"

    async def ping(self, suffix="", method="GET", **options):
        response = await self.platform.http.request(method, self.url + suffix, **options)
        return response.status_code, response.text

    async def shown(self):
        await self.platform.catch_up()
        return await self.creator.call("GET", self.path)


async def add_check(creator, **schedule):
    await creator.platform.catch_up()
    schedule = schedule or {"period_seconds": 3600, "grace_seconds": 300}
    return Job(creator, await creator.call("POST", "/v1/checks", {"name": "backup", **schedule}))


async def test_a_late_job_is_reported_once_and_so_is_its_return(platform, owner, agent):
    job = await add_check(agent)
    assert (await job.shown())["status"] == "new"
    assert await job.ping() == (200, "OK")

    await platform.pass_time(minutes(64))
    assert (await job.shown())["status"] == "up"
    await platform.pass_time(hours(5))
    assert ((await job.shown())["status"], len(await owner.items())) == ("down", 1)
    await job.ping()
    await platform.catch_up()

    down, up = await owner.notices()
    assert (down["reason"], down["severity"]) == ("late", "action_needed")
    assert (up["down_seconds"] // 60, len(await owner.items())) == (299, 0)


@pytest.mark.parametrize(
    ("suffixes", "reasons"),
    [
        (["/fail"], ["failed"]),
        (["/1", "/255"], ["failed"]),
        (["/start"], ["unfinished"]),
        (["/start", "/log"], ["unfinished"]),
        (["/start", "/0"], []),
        ([f"/start?rid={uuid.UUID(int=1)}", f"?rid={uuid.UUID(int=2)}"], ["unfinished"]),
        ([f"/start?rid={uuid.UUID(int=1)}", f"/?rid={uuid.UUID(int=1)}"], []),
    ],
)
async def test_a_job_can_say_how_it_is_doing(platform, owner, suffixes, reasons):
    job = await add_check(owner)

    for suffix in suffixes:
        assert await job.ping(suffix) == (200, "OK")
    await platform.pass_time(minutes(6))

    assert [notice["reason"] for notice in await owner.notices()] == reasons


async def test_pings_are_answered_as_healthchecks_answers_them(platform, owner):
    job = await add_check(owner)
    unknown = await platform.http.get(f"/ping/{uuid.uuid4()}")

    assert (unknown.status_code, unknown.text) == (404, "not found")
    assert unknown.headers["ping-body-limit"] == "10000"
    assert await job.ping("/256") == (400, "invalid url format")
    assert await job.ping("/" + "9" * 5000) == (400, "invalid url format")
    assert await job.ping("/done") == (404, "not found")
    assert await job.ping("?rid=7") == (400, "invalid uuid format")
    assert await job.ping(method="HEAD") == (200, "")
    assert await job.ping("/log", "POST", content=b"\xff\0" + b"x" * 2**21) == (200, "OK")
    log, success = (await job.shown())["pings"]
    assert (log["body"], success["kind"]) == ("\\xff\0" + "x" * 9998, "success")


@pytest.mark.settings(write_rate="30/1h")
async def test_a_flood_of_pings_is_limited_per_check_and_only_the_latest_are_kept(owner):
    flooding, sibling = await add_check(owner), await add_check(owner)

    statuses = [(await flooding.ping())[0] for _ in range(31)]

    assert (statuses, await sibling.ping()) == ([200] * 30 + [429], (200, "OK"))
    assert len((await flooding.shown())["pings"]) == 20


@pytest.mark.parametrize(("month", "hour"), [(3, 2), (10, 2), (10, 4)])
async def test_a_daily_job_crosses_a_daylight_saving_change_unreported(platform, month, hour):
    berlin, year = ZoneInfo("Europe/Berlin"), datetime.now(UTC).year + 1
    last_day = datetime(year, month, 31, hour, 30, tzinfo=berlin)
    change = last_day - days((last_day.weekday() + 1) % 7)
    await platform.go_to(change - days(1) - hours(1))
    owner = await platform.add_owner(time_zone="Europe/Berlin")
    job = await add_check(owner, cron=f"30 {hour} * * *", grace_seconds=60)

    # Cron runs a job from the skipped hour as that hour ends, and one from the repeated hour once.
    on_the_day = change.replace(hour=3, minute=0) if month == 3 else change
    for run in (change - days(1), on_the_day, change + days(1)):
        await platform.go_to(run)
        await job.ping()
    await platform.pass_time(hours(23))
    assert await owner.mail() == []

    await platform.pass_time(hours(2))
    assert await owner.mail_types() == ["check.down"]


async def test_a_slot_in_our_downtime_is_excused_and_the_next_is_not(platform, owner):
    await add_check(owner)
    await platform.pass_time(minutes(59))

    await platform.be_down(minutes(2), "gateway")
    await platform.pass_time(minutes(60))
    assert await owner.mail() == []

    await platform.pass_time(minutes(5))
    assert await owner.mail_types() == ["check.down"]


async def test_pausing_or_deleting_ends_the_watching_and_closes_the_notice(platform, owner):
    paused, deleted = await add_check(owner), await add_check(owner)
    await platform.pass_time(hours(2))

    await owner.call("POST", f"{paused.path}/pause")
    await owner.call("DELETE", deleted.path)
    await platform.pass_time(days(1))

    assert (await owner.mail_types(), len(await owner.items())) == (["check.down"] * 2, 0)
    assert [c["status"] for c in (await owner.call("GET", "/v1/checks"))["checks"]] == ["paused"]
    assert await deleted.ping() == (404, "not found")
    await paused.ping()
    assert (await paused.shown())["status"] == "up"


@sqlite_only
async def test_a_check_is_seen_by_its_creator_and_its_owner_alone(platform, owner, agent):
    job = await add_check(agent)

    assert len((await owner.call("GET", "/v1/checks"))["checks"]) == 1
    for other in (await owner.add_agent(), await platform.add_owner()):
        assert (await other.call("GET", "/v1/checks"))["checks"] == []
        for method, suffix in (("GET", ""), ("POST", "/pause"), ("DELETE", "")):
            assert (await other.refused(method, job.path + suffix))["status"] == 404


@pytest.mark.settings(check_limit=1)
async def test_a_replay_makes_no_second_check(owner):
    body, key = {"name": "backup", "cron": "@daily"}, {"Idempotency-Key": "k"}

    first = await owner.call("POST", "/v1/checks", body, headers=key)

    assert (await owner.call("POST", "/v1/checks", body, headers=key))["id"] == first["id"]
    assert (await owner.refused("POST", "/v1/checks", body))["reason"] == "CHECK_LIMIT_REACHED"


@sqlite_only
async def test_a_bad_schedule_is_named_and_stores_nothing(platform, owner):
    for schedule, cause in [
        ({}, "either period_seconds or cron"),
        ({"cron": "@daily", "period_seconds": 5}, "either period_seconds or cron"),
        ({"period_seconds": 0}, "period_seconds"),
        ({"period_seconds": 5, "grace_seconds": -1}, "grace_seconds"),
        ({"cron": "61 * * * *"}, "'61 * * * *'"),
        ({"cron": "0 0 30 2 *"}, "'0 0 30 2 *'"),
        ({"cron": "* * * * * *"}, "five fields"),
        ({"cron": "@daily", "time_zone": "Beijing"}, "'Beijing'"),
    ]:
        problem = await owner.refused("POST", "/v1/checks", {"name": "x", **schedule})
        assert (problem["status"], cause in problem["detail"]) == (400, True), problem
    assert platform.count("witness", "checks") == 0
