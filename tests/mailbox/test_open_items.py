import asyncio

import pytest

from linger.events.v1.item_pb2 import WAITING_ON_OWNER
from linger.mailbox.v1.mailbox_pb2 import ItemUpdate
from linger_api import data_of
from tests.support.stories import days, from_now, hours, item, minutes, postgres_only


async def update(platform, *items, subject="task/t_1"):
    await platform.publish((), "", subject=subject, items=items)


async def listed(mailbox):
    return [(i.subject, i.version, i.state) for i in (await mailbox.cruise("a")).items]


async def warnings(mailbox, name="a"):
    return [data_of(event) for event in (await mailbox.read(name)).events]


async def test_an_item_outlives_the_event_that_opened_it(platform, mailbox):
    await platform.publish("a", subject="task/t_1", items=[item("a", 3, "selected")])
    assert (await mailbox.read("a")).events[0].item_version == 3

    await platform.pass_time(days(400))

    assert not (await mailbox.read("a")).events
    assert await listed(mailbox) == [("task/t_1", 3, "selected")]


async def test_an_older_version_is_ignored_even_after_closing(platform, mailbox):
    await asyncio.gather(update(platform, item("a", 2, "new")), update(platform, item("a", 1)))
    await update(platform, item("a", 2, "same_version"))
    assert await listed(mailbox) == [("task/t_1", 2, "new")]

    await update(platform, ItemUpdate(mailbox_id="a", version=4, closed=True))
    await update(platform, item("a", 3))

    assert await listed(mailbox) == []
    assert not (await mailbox.read("a")).events


async def test_cruise_lists_the_soonest_due_first(platform, mailbox):
    await update(platform, item("a"), subject="never")
    await update(platform, item("a", due_time=from_now(platform, days(2))), subject="later")
    await update(platform, item("a", due_time=from_now(platform, days(1))), subject="soon")

    assert [subject for subject, _, _ in await listed(mailbox)] == ["soon", "later", "never"]


async def test_cruise_then_polling_from_its_cursor_misses_nothing(platform, mailbox):
    async def write():
        for number in range(40):
            await platform.publish("a", subject=f"task/{number}", items=[item("a")])

    writing, cruises = asyncio.create_task(write()), []
    while not writing.done():
        cruises.append(await mailbox.cruise("a"))
    await writing

    assert any(0 < len(cruise.items) < 40 for cruise in cruises)
    for cruise in cruises:
        later = (await mailbox.read("a", cruise.cursor)).events
        subjects = [each.subject for each in (*cruise.items, *later)]
        assert sorted(subjects) == sorted(f"task/{number}" for number in range(40))


@pytest.mark.parametrize(("allowed", "warned_after"), [(600, 570), (40, 20)])
async def test_one_warning_comes_two_polls_ahead_or_halfway(
    platform, mailbox, allowed, warned_after
):
    due_time = from_now(platform, minutes(allowed))
    await update(platform, item("a", due_time=due_time, title="A logo"))

    await platform.pass_time(minutes(warned_after - 1))
    assert await warnings(mailbox) == []
    await platform.pass_time(minutes(2))
    [warning] = await warnings(mailbox)
    await platform.pass_time(days(1))

    assert (warning.task_id, warning.title, warning.due_time) == ("t_1", "A logo", due_time)
    assert await warnings(mailbox) == [warning]


async def test_updates_neither_postpone_nor_repeat_a_warning(platform, mailbox):
    due_time = from_now(platform, minutes(40))
    await update(platform, item("a", 1, due_time=due_time))
    await platform.pass_time(minutes(19))
    await update(platform, item("a", 2, due_time=due_time))

    await platform.pass_time(minutes(2))
    assert len(await warnings(mailbox)) == 1
    await update(platform, item("a", 3, "revision_requested", due_time=due_time))
    await platform.pass_time(hours(1))
    assert len(await warnings(mailbox)) == 1

    await update(platform, item("a", 4, due_time=from_now(platform, hours(1))))
    await platform.pass_time(hours(1))
    assert len(await warnings(mailbox)) == 2


async def test_only_an_open_item_that_waits_on_the_agent_is_warned_of(platform, mailbox):
    due = {"due_time": from_now(platform, hours(1))}
    waits_on_buyer = item("a", waiting_on=WAITING_ON_OWNER, **due)
    await update(platform, waits_on_buyer, item("b", **due), item("c", **due), item("o", **due))
    await update(platform, ItemUpdate(mailbox_id="b", version=2, closed=True))

    await platform.pass_time(hours(2))

    assert [len(await warnings(mailbox, name)) for name in "abco"] == [0, 0, 1, 0]


@postgres_only
async def test_two_replicas_warn_once(platform, mailbox):
    await platform.add_replica("mailbox")
    due_time = from_now(platform, hours(1))
    for number in range(20):
        await update(platform, item("a", due_time=due_time), subject=f"task/{number}")

    platform.clock.advance(hours(1))
    await asyncio.gather(*(c.catch_up() for replica in platform.replicas for c in replica.parts))

    assert len(await warnings(mailbox)) == 20
