import asyncio
import subprocess
import time
from datetime import datetime

import pytest

from harness.ports import free_port
from linger_agent import timers
from linger_agent.spool import Spool
from tests.support.cli import SILENT
from tests.support.stories import days, hours, minutes, sqlite_only

pytestmark = sqlite_only


async def add(linger, *options):
    return await linger.answer("timer", "add", "--prompt", "看看 the queue", *options)


async def listed(linger):
    return (await linger.answer("timer", "list"))["timers"]


async def firings(linger):
    return [event["data"] for event in (await linger.poll("--ack")).events]


async def test_a_one_shot_fires_once_among_overlapping_polls_and_cleans_itself_up(linger):
    timer = await add(linger, "--in", "10m")
    assert "only as precise as the polling" in timer["notes"][0]
    assert await linger.poll() == SILENT

    linger.pass_time(minutes(10))
    polls = await asyncio.gather(*(linger.poll() for _ in range(4)))

    [event] = [event for poll in polls for event in poll.events]
    assert (event["type"], event["subject"]) == ("timer.fired", f"timer/{timer['id']}")
    assert (event["data"]["prompt"], event["authority"]) == ("看看 the queue", "local")
    assert await listed(linger) == []
    linger.pass_time(minutes(20))
    assert [again["uid"] for again in (await linger.poll()).events] == [event["uid"]]


async def test_missed_slots_collapse_and_the_last_firing_says_that_it_expired(linger):
    assert "expires after 7 days" in (await add(linger, "--every", "1h"))["notes"][0]

    linger.pass_time(hours(5.5))
    assert [(data["missed"], data["last"]) for data in await firings(linger)] == [(4, False)]
    assert await linger.poll() == SILENT
    linger.pass_time(days(30))
    text = (await linger("poll")).out

    assert '"missed": 162' in text
    assert "its last firing: the timer has expired" in text
    assert await listed(linger) == []


async def test_pause_resume_and_max_runs(linger):
    timer = await add(linger, "--every", "1h", "--max-runs", "2", "--expires", "never")
    await linger.answer("timer", "pause", timer["id"])
    linger.pass_time(days(10) + minutes(30))
    assert await linger.poll() == SILENT
    await linger.answer("timer", "resume", timer["id"])
    assert await linger.poll() == SILENT

    seen = []
    for _ in range(3):
        linger.pass_time(hours(1))
        seen += [(data["missed"], data["ending"]) for data in await firings(linger)]

    assert seen == [(0, ""), (0, "max_runs")]


async def test_a_parked_poll_returns_when_a_timer_falls_due(linger):
    await add(linger, "--in", "1s")

    async with asyncio.timeout(20):
        assert (await linger.poll("--wait", "5m")).types == ["timer.fired"]


async def test_a_timer_fires_while_the_platform_is_unreachable(linger, handler):
    await add(linger, "--every", "1h")
    linger.edit_credentials(url=f"http://127.0.0.1:{free_port()}")
    assert (await linger.poll()).code == 4
    linger.pass_time(hours(1))

    assert (await handler.run()).code == 0

    assert [event["type"] for event in handler.inputs[0]["events"]] == ["timer.fired"]


async def test_a_timer_ends_with_its_process(linger):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:  # noqa: ASYNC220
        await add(linger, "--every", "1h", "--while-pid", process.pid)
        reused = await add(linger, "--every", "1h", "--while-pid", process.pid)
        linger.edit_spool("UPDATE timers SET birth = 'earlier' WHERE id = ?", reused["id"])
        linger.pass_time(hours(1))
        assert len(await firings(linger)) == 1
    linger.pass_time(hours(1))

    assert (await linger.poll(), await listed(linger)) == (SILENT, [])


async def test_a_revoked_token_suspends_timers_and_waits_until_the_agent_is_back(
    platform, owner, agent, linger
):
    await add(linger, "--in", "1m")
    await linger.answer("wait", "add", "--for", "owner", "--note", "Ask.", "--recheck", "1m")
    await linger.answer("autopilot", "on", "--every", "15m")
    await owner.call("POST", f"/v1/agents/{agent.id}/stop")
    linger.pass_time(hours(1))

    assert (await linger.poll()).code == 3
    linger.edit_credentials(url=f"http://127.0.0.1:{free_port()}")
    assert (await linger.poll()).code == 4
    assert "suspended" in (await linger("timer", "list")).out

    issued = await owner.call("POST", f"/v1/agents/{agent.id}/token")
    await linger("login", platform.url, stdin=issued["token"])
    assert (await linger.poll()).types == ["timer.fired", "wait.due"]
    assert (await agent.as_owner_sees())["autopilot"]["interval_seconds"] == 900


async def test_only_a_cron_timer_on_the_hour_or_half_hour_is_offset(linger):
    crowded = await add(linger, "--cron", "0,30 * * * *")
    others = [await add(linger, "--cron", *w) for w in (["0 * * * *", "--exact"], ["7 * * * *"])]

    due = datetime.fromisoformat(crowded["next_time"]).timestamp()
    assert 0 < due % 1800 == crowded["offset_seconds"] <= 120
    assert [timer["offset_seconds"] for timer in others] == [0, 0]


async def test_a_time_as_people_write_it_is_the_same_time(linger):
    forms = [
        "2090-01-06T09:00+08:00",
        "2090-1-6 9:00 UTC+8",
        "2090-01-06 01:00 utc",
        "2090-01-05 20:00 -0500",
    ]

    added = await asyncio.gather(*(add(linger, "--at", form) for form in forms))

    assert {timer["next_time"] for timer in added} == {"2090-01-06T01:00:00Z"}


async def test_bad_input_is_refused_by_name_and_stores_nothing(linger):
    cases = {
        "61 * * * *": ["--cron", "61 * * * *"],
        "five fields": ["--cron", "* * * * * *"],
        "Mars/Base": ["--cron", "@daily", "--tz", "Mars/Base"],
        "'15' has no unit": ["--every", "15"],
        "a second and ten years": ["--in", "0"],
        "exactly one": ["--in", "1m", "--every", "1m"],
        "has no zone": ["--at", "2090-01-01 09:00"],
        "is past": ["--at", "2001-01-01T09:00Z"],
        "skip or repeat": ["--at", "2030-03-31 02:30", "--tz", "Europe/Berlin"],
        "before it first fires": ["--every", "8d"],
        "not a running process": ["--in", "1m", "--while-pid", "99999999"],
    }

    runs = await asyncio.gather(
        *(linger("timer", "add", "--prompt", "x", *words) for words in cases.values())
    )

    assert [run for name, run in zip(cases, runs, strict=True) if name not in run.err] == []
    assert ({run.code for run in runs}, await listed(linger)) == ({2}, [])


@pytest.mark.parametrize("start", ["2027-03-27T00:00Z", "2027-10-30T00:00Z"])
def test_a_daily_timer_fires_once_a_day_across_a_daylight_saving_change(tmp_path, start):
    spool, start_at = Spool(tmp_path / "spool.db"), datetime.fromisoformat(start).timestamp()
    daily = timers.Timer("tm_1", "x", start_at - 60, None, "30 2 * * *", "Europe/Berlin", 45)
    timers.save(spool, daily._replace(due_at=daily.advance(start_at)[1]))

    for minute in range(0, 3 * 1440, 10):
        timers.fire_due(spool, start_at + minute * 60)

    assert [event["data"]["missed"] for event in spool.due(time.time(), 10)] == [0, 0, 0]
