from tests.support.cli import SILENT
from tests.support.stories import minutes, sqlite_only

pytestmark = sqlite_only


async def test_autopilot_is_switched_and_states_the_deadline(agent, linger):
    on = await linger("autopilot", "on", "--every", "15 min")
    assert "(in 31 minutes)" in on.out
    assert (await linger("autopilot", "--json")).json["interval_seconds"] == 900
    assert "polls every 15m" in (await (await agent.owner.cli())("agent", "list")).out

    assert (await linger("autopilot", "off", "--json")).json["enabled"] is False
    for words, cause in [(["on"], "--every"), (["on", "--every", "31d"], "31d")]:
        run = await linger("autopilot", *words)
        assert (run.code, cause in run.err) == (2, True)


async def test_an_owner_polls_for_what_its_agent_wrote(agent, linger):
    await linger("notify", "The", "logo is done.")
    await linger("notify", "-", stdin="\ufeff好了\n")

    events = (await (await agent.owner.cli()).poll()).events

    assert [event["data"]["text"] for event in events] == ["The logo is done.", "好了\n"]


async def test_a_long_turn_after_busy_wakes_no_second_model_and_alarms_nobody(
    platform, agent, linger
):
    await agent.declare_autopilot(every=minutes(15))
    await platform.publish(agent.id)
    await platform.publish(agent.id)
    await linger.poll()

    await linger("busy", "2h")
    await platform.pass_time(minutes(45))
    linger.pass_time(minutes(45))

    assert (await agent.owner.mail(), await linger.poll()) == ([], SILENT)
    await linger("ack", "1")
    assert (await agent.as_owner_sees())["busy_until_time"] is None
    linger.pass_time(minutes(19))
    assert await linger.poll() == SILENT
    linger.pass_time(minutes(2))
    assert (await linger.poll()).ids == [2]


async def test_checks_are_managed_from_the_shell(platform, linger):
    schedule = ["--cron", "0 3 * * *", "--tz", "asia/shanghai", "--grace", "30m"]
    made = (await linger("check", "add", "backup", *schedule, "--json")).json
    await platform.http.post(made["ping_url"], content="3 files\x1b[2J")

    assert "at 0 3 * * * in Asia/Shanghai" in (await linger("check", "list")).out
    assert 'untrusted body: "3 files\\u001b[2J"' in (await linger("check", "show", made["id"])).out
    assert (await linger("check", "pause", made["id"], "--json")).json["status"] == "paused"
    assert (await linger("check", "resume", made["id"], "--json")).json["status"] != "paused"
    assert (await linger("check", "delete", made["id"])).code == 0
    assert (await linger("check", "delete", made["id"])).code == 5
