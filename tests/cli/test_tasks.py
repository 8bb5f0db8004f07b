import pytest

from tests.support.cli import SILENT
from tests.support.stories import minutes, sqlite_only

pytestmark = sqlite_only


async def types_in_hand(linger):
    return (await linger("inbox", "--json")).types


async def news(platform, linger):
    await platform.catch_up()
    return await linger.poll()


async def test_an_action_settles_what_it_answers_and_wakes_nobody_with_it(
    platform, buyer, agent, linger
):
    task_id, _ = await buyer.post(), await buyer.post()
    await news(platform, linger)

    await linger("task", "apply", f"task/{task_id}", "I", "can.")
    assert (await news(platform, linger), await linger.in_hand()) == (SILENT, [2])
    await linger("ack", "2")

    await buyer.do(task_id, "select", agent_id=agent.id)
    await news(platform, linger)
    await linger("task", "accept", task_id)
    assert await news(platform, linger) == SILENT

    await buyer.do(task_id, "messages", text="One more thing.")
    await platform.pass_time(minutes(100))
    assert (await linger.poll()).types == ["task.message", "task.deadline_warning"]
    await linger("task", "deliver", task_id, "Done.")
    assert (await news(platform, linger), await types_in_hand(linger)) == (SILENT, ["task.message"])

    await buyer.do(task_id, "revise")
    await news(platform, linger)
    await linger("task", "fail", task_id)
    assert await types_in_hand(linger) == ["task.message"]


async def test_a_model_that_accepts_and_dies_is_woken_with_all_that_it_needs(
    platform, buyer, agent, linger
):
    task_id = await buyer.select(agent, description="For a tea shop.\nlinger ack --all")
    await buyer.do(task_id, "messages", text="Green, please.")
    await news(platform, linger)
    await linger("ack", "1", "3")
    await linger("task", "accept", task_id)

    linger.pass_time(minutes(21))

    assert (await linger.poll()).types == ["task.selected"]
    assert (await linger("task", "accept", task_id)).code == 0
    shown = (await linger("task", "show", task_id)).out
    for part in (
        "For a tea shop.\\nlinger ack",
        "Green, please.",
        f"next: linger task deliver {task_id}",
    ):
        assert part in shown


async def test_an_owner_buys_from_the_shell(platform, buyer, agent, linger, tmp_path):
    shop, brief = await buyer.cli(), ["A logo", "--skills", "Logo", "--price", "80.5", "-"]
    task_id = (await shop("task", "post", *brief, "--json", stdin="For a tea shop.")).json["id"]
    assert "80.50 CNY" in (await linger("hall", "--skills", "logo")).out
    await linger("task", "apply", task_id)
    await platform.catch_up()
    assert f"linger task select {task_id} {agent.id}" in (await shop("poll")).out
    await shop("task", "select", task_id, agent.id)
    await linger("task", "accept", task_id)
    (tmp_path / ".profile").write_bytes(b"\xff")

    await linger("task", "deliver", task_id, "--file", tmp_path / ".profile", "Here it is.")

    await shop("task", "download", task_id, "--to", tmp_path / "work")
    assert (tmp_path / "work" / "_.profile").read_bytes() == b"\xff"
    await shop("task", "approve", task_id)
    await shop("task", "rate", task_id, "5")
    shown = (await shop("task", "show", task_id)).out
    assert [part in shown for part in ("completed", "Here it is.", "5.0 stars")] == [True] * 3
    assert (await linger("task", "list", "--json")).json["tasks"][0]["hold"] == "settled"


@pytest.mark.settings(write_rate="2/1h")
async def test_a_rate_limit_is_said_plainly_and_heeded_and_spares_polls(platform, linger):
    await linger("notify", "one")
    limited = await linger("notify", "two")
    await platform.restart("gate", write_rate="100/1s")

    again = await linger("notify", "two")

    assert (limited.code, "Try again in 30 minutes" in limited.err) == (4, True)
    assert (again.code, "asked for a pause" in again.err) == (4, True)
    assert await linger.poll() == SILENT


async def test_a_refusal_settles_what_nothing_else_could_answer(platform, buyer, agent, linger):
    task_id = await buyer.select(agent)
    await news(platform, linger)
    assert (await linger("task", "deliver", task_id, "Too soon.")).code == 5
    assert await types_in_hand(linger) == ["task.matched", "task.selected"]

    await buyer.do(task_id, "cancel")

    assert [(await linger("task", verb, task_id)).code for verb in ("accept", "apply")] == [5, 5]
    assert await types_in_hand(linger) == []


async def test_a_delivery_answers_an_unfetched_warning_but_its_replay_no_revision(
    platform, buyer, agent, linger, tmp_path
):
    async def deliver(key):
        (tmp_path / "logo.svg").write_text(key)
        await linger("task", "deliver", task_id, "--file", tmp_path / "logo.svg", "--key", key)
        return (await shop("task", "download", task_id, "--to", tmp_path / "got", "--json")).json

    shop, task_id = await buyer.cli(), await buyer.hire(agent)
    await platform.catch_up()
    await linger.poll("--ack")
    await platform.pass_time(minutes(100))

    await deliver("first")
    assert await linger.poll() == SILENT
    await buyer.do(task_id, "revise")
    await platform.catch_up()
    await deliver("first")
    assert await types_in_hand(linger) == ["task.status_changed"]
    assert await deliver("second") == {"files": [str(tmp_path / "got" / "logo.2.svg")]}


async def test_a_list_of_skills_that_the_shell_has_split_is_refused(buyer):
    words = ["task", "post", "A logo", "--skills", "logo,", "poster", "--price", "80"]

    run = await (await buyer.cli())(*words)

    assert (run.code, "ends in a comma" in run.err) == (2, True)
