import asyncio

from tests.support.cli import SILENT
from tests.support.stories import hours, minutes, sqlite_only

pytestmark = sqlite_only


async def wait_for(linger, target, note="Carry on.", *options):
    return await linger.answer("wait", "add", "--for", target, "--note", note, *options)


async def reasons(linger):
    return [wait["reason"] for wait in (await linger.answer("wait", "list", "--all"))["waits"]]


async def notes(linger):
    events = (await linger.poll("--ack")).events
    return [[wait["note"] for wait in event.get("waits", ())] for event in events]


async def curl(url):
    process = await asyncio.create_subprocess_exec(
        "curl", "-fsS", "--noproxy", "*", "-o", "/dev/null", "-d", "status=passed", url
    )
    assert await process.wait() == 0


async def test_an_agent_is_woken_by_its_ci_run_or_else_by_the_recheck(linger):
    url = (await linger.answer("hook", "add", "ci"))["url"]
    await wait_for(linger, "external/run-1", "If it passed, deliver.", "--recheck", "30m")
    assert [await linger("poll"), await linger("poll")] == [SILENT, SILENT]

    await curl(f"{url}?subject=run-1")
    woken = await linger("poll", "--ack")

    assert (woken.code, "external.wake external/run-1" in woken.out) == (1, True)
    assert 'you waited for this, and noted: "If it passed, deliver."' in woken.out
    assert "status=passed" not in woken.out

    await wait_for(linger, "external/run-2", "Look at run 2.", "--recheck", "30m")
    assert await linger("poll") == SILENT
    linger.pass_time(minutes(30))
    [event] = (await linger.poll("--ack")).events
    assert (event["type"], event["data"]["note"]) == ("wait.due", "Look at run 2.")

    linger.pass_time(hours(5))
    assert await linger("poll") == SILENT
    await curl(f"{url}?subject=run-2")
    assert await notes(linger) == [["Look at run 2."]]


async def test_hints_on_one_subject_are_handed_over_as_one(platform, agent, linger):
    url = (await agent.add_hook("wake_hint"))["url"]
    for subject in "aabab":
        await platform.http.post(url, params={"subject": subject})

    assert [e["subject"] for e in (await linger.poll()).events] == ["external/a", "external/b"]
    await platform.http.post(url, params={"subject": "a"})  # The model may have looked already.
    assert (await linger.poll()).ids == [6]


async def test_a_note_comes_once_and_only_the_owner_answers_a_wait_for_the_owner(
    platform, owner, agent, linger
):
    await wait_for(linger, "owner", "About the price.")
    await platform.publish(agent.id, subject="owner")
    for text in ("Take it.", "And be quick."):
        await owner.call("POST", f"/v1/agents/{agent.id}/messages", {"text": text})

    assert await notes(linger) == [[], ["About the price."], []]


async def test_a_signal_that_waits_in_the_mailbox_forestalls_the_recheck(platform, agent, linger):
    await wait_for(linger, "external/ci", "Go on.", "--recheck", "1m")
    await platform.publish(agent.id, subject="external/ci")
    linger.pass_time(hours(1))

    assert await notes(linger) == [["Go on."]]


async def test_adding_a_wait_says_so_if_its_event_is_already_in_hand(platform, agent, linger):
    await platform.publish(agent.id, subject="task/t_1")
    await platform.publish(agent.id, subject="task/t_2")
    await linger.poll("--limit", "1")

    shown, unshown = [await wait_for(linger, f"task/t_{n}", f"Note {n}") for n in (1, 2)]

    assert (shown["in_hand"], shown["state"]) == ([1], "open")
    assert (unshown["in_hand"], await notes(linger)) == ([2], [["Note 2"]])


async def test_a_cancelled_wait_or_timer_resumes_nothing(platform, agent, linger):
    timer = await linger.answer("timer", "add", "--every", "1h", "--prompt", "x")
    await wait_for(linger, f"timer/{timer['id']}", "x", "--recheck", "1m")
    wait = await wait_for(linger, "external/ci", "x", "--recheck", "1m")
    linger.pass_time(minutes(1))
    assert (await linger.poll()).types == ["wait.due", "wait.due"]

    await linger.answer("timer", "cancel", timer["id"])
    await linger.answer("wait", "cancel", wait["id"])
    linger.pass_time(hours(2))
    await platform.publish(agent.id, subject="external/ci")

    assert (await notes(linger), await reasons(linger)) == ([[]], ["timer_cancelled", "cancelled"])


async def test_a_finished_task_ends_its_waits(platform, buyer, agent, linger):
    failed, cancelled = await buyer.hire(agent), await buyer.select(agent)
    await buyer.do(cancelled, "cancel")
    await platform.catch_up()
    await linger.poll("--ack")
    for task_id in (failed, cancelled):
        await wait_for(linger, f"task/{task_id}", "x", "--recheck", "1h")

    await linger.answer("task", "fail", failed)
    linger.pass_time(hours(2))

    assert (await linger.poll(), await reasons(linger)) == (SILENT, ["task_finished"] * 2)


async def test_a_wait_that_nothing_could_answer_is_refused(linger):
    runs = [await linger("wait", "add", "--for", t, "--note", "x") for t in ("ci", "timer/tm_1")]

    assert ([run.code for run in runs], await reasons(linger)) == ([2, 5], [])
