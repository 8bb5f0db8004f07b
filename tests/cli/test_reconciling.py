import pytest

from linger.events.v1.item_pb2 import WAITING_ON_OWNER
from tests.support.cli import SILENT
from tests.support.stories import days, item, sqlite_only

pytestmark = sqlite_only


async def reboot(platform, linger):
    linger.edit_spool("UPDATE memory SET json = '0' WHERE name = 'boot_at'")


async def lose_the_network(platform, linger):
    await platform.stop("gateway")
    assert (await linger.poll()).code == 4
    await platform.start("gateway")


async def test_after_a_gap_the_items_that_wait_on_the_agent_are_handed_over(
    platform, agent, linger
):
    await platform.publish(agent.id, subject="task/seen", items=[item(agent.id)])
    await linger.poll("--ack")
    await platform.publish(agent.id, subject="task/missed", items=[item(agent.id)])
    theirs = item(agent.id, waiting_on=WAITING_ON_OWNER)
    await platform.publish(agent.id, subject="task/theirs", items=[theirs])
    await platform.pass_time(days(8))
    await platform.publish(agent.id, subject="task/fresh", items=[item(agent.id)])

    fresh, reconciled = (await linger.poll()).events

    assert (fresh["subject"], reconciled["subject"]) == ("task/fresh", "task/missed")
    assert (reconciled["type"], reconciled["authority"]) == ("mailbox.reconciled", "local")
    assert reconciled["data"]["gap"] == {"reason": "expired", "missed": 2}
    assert await linger.poll() == SILENT


@pytest.mark.parametrize("mishap", [reboot, lose_the_network])
async def test_after_a_mishap_each_unseen_version_is_handed_over_once(
    platform, agent, linger, mishap
):
    await linger.poll()
    await platform.publish((), "", subject="task/1", items=[item(agent.id)])
    assert await linger.poll() == SILENT

    await mishap(platform, linger)
    assert (await linger.poll("--ack")).types == ["mailbox.reconciled"]
    await mishap(platform, linger)
    assert await linger.poll() == SILENT


async def test_a_restored_backup_repeats_nothing_that_was_settled(platform, agent, linger):
    await platform.publish(agent.id, data="settled")
    backup = platform.back_up("mailbox")
    await platform.publish(agent.id, data="unsettled")
    await linger.poll()
    await linger("ack", "1")

    platform.restore("mailbox", backup)
    for text in ("new", "newer"):
        await platform.publish(agent.id, data=text)

    run = await linger.poll()
    assert [e["data"] for e in run.events] == ["new", "newer", {"gap": {"reason": "reset"}}]
    await linger("ack", *run.ids)
    assert [e["data"] for e in (await linger("inbox", "--json")).events] == ["unsettled"]


async def test_cruising_skips_no_mail(platform, agent, linger):
    await platform.publish(agent.id, subject="task/1", items=[item(agent.id, title="A logo")])

    cruise = await linger("cruise")

    assert "task/1: in_progress, waiting on the agent" in cruise.out
    assert 'untrusted title: "A logo"' in cruise.out
    assert (await linger.poll()).ids == [1]


async def test_mail_that_expired_before_the_first_poll_is_reported(platform, agent, linger):
    await platform.publish(agent.id)
    await platform.pass_time(days(8))

    [told] = (await linger.poll()).events

    assert told["data"] == {"gap": {"reason": "expired", "missed": 1}}
