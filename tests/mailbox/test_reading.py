import asyncio

import pytest
import sqlalchemy as sa

from linger.events.v1.event_pb2 import GAP_REASON_EXPIRED, GAP_REASON_RESET, Gap
from linger_api import Reason, Refusal
from linger_mailbox import retention
from tests.support.stories import days, refused

RESET = Gap(reason=GAP_REASON_RESET)


def expired(missed):
    return Gap(reason=GAP_REASON_EXPIRED, missed=missed)


def ids(page):
    return [event.id for event in page.events]


async def fill(platform, count, to="a", **options):
    await asyncio.gather(*(platform.publish(to, **options) for _ in range(count)))


async def test_pages_follow_each_other_and_reading_changes_nothing(platform, mailbox):
    await fill(platform, 5)

    first = await mailbox.read("a", limit=3)
    second = await mailbox.read("a", first.cursor, limit=3)
    last = await mailbox.read("a", second.cursor)

    assert (ids(first), first.has_more) == ([1, 2, 3], True)
    assert (ids(second), second.has_more) == ([4, 5], False)
    assert (ids(last), last.cursor) == ([], second.cursor)
    assert await mailbox.read("a", limit=3) == first


async def test_a_page_holds_100_unless_asked_and_never_over_1000(platform, mailbox):
    await fill(platform, 1001)

    assert len((await mailbox.read("a")).events) == 100
    assert len((await mailbox.read("a", limit=5000)).events) == 1000


async def test_a_page_of_large_events_ends_early(platform, mailbox):
    await fill(platform, 30, data="x" * 60_000)

    first = await mailbox.read("a")
    second = await mailbox.read("a", first.cursor)

    assert first.has_more
    assert ids(first) + ids(second) == list(range(1, 31))


async def test_a_bare_id_is_a_cursor(platform, mailbox):
    await fill(platform, 3)

    assert ids(await mailbox.read("a", "2")) == [3]
    assert (await mailbox.read("a", "9")).gap == RESET


async def test_a_mangled_cursor_is_named_and_spares_its_batch(platform, mailbox):
    await fill(platform, 1)
    good = (await mailbox.read("a")).cursor
    mangled = [good[:-1], "-1", "1.", "null", "9" * 30, "1\0"]

    *refusals, unknown, page = await asyncio.gather(
        *(mailbox.read("a", cursor) for cursor in mangled),
        mailbox.read("nobody"),
        mailbox.read("a"),
        return_exceptions=True,
    )

    assert {refusal.reason for refusal in refusals} == {Reason.INVALID_CURSOR}
    assert unknown.reason == Reason.MAILBOX_NOT_FOUND
    assert ids(page) == [1]
    with refused(Reason.INVALID_INPUT, "limit"):
        await mailbox.read("a", limit=-1)


@pytest.mark.parametrize("shared", [0, 2])
async def test_another_mailboxs_cursor_is_a_reset(platform, mailbox, shared):
    await fill(platform, shared, to=["a", "b"])
    theirs = (await mailbox.read("b")).cursor
    await fill(platform, 1)

    page = await mailbox.read("a", theirs)

    assert (page.gap, ids(page)) == (RESET, list(range(1, shared + 2)))


@pytest.mark.parametrize("since", [0, 2, 5])
async def test_a_restored_backup_is_a_reset_however_much_mail_follows(platform, mailbox, since):
    await fill(platform, 1)
    backup = platform.back_up("mailbox")
    await fill(platform, 2)
    cursor = (await mailbox.read("a")).cursor

    platform.restore("mailbox", backup)
    await fill(platform, since)

    page = await mailbox.read("a", cursor)
    assert (page.gap, ids(page)) == (RESET, list(range(1, since + 2)))
    assert not (await mailbox.read("a", page.cursor)).HasField("gap")


async def test_expired_mail_is_counted_exactly_and_ids_never_restart(platform, mailbox):
    await fill(platform, 5)
    cursor = (await mailbox.read("a", limit=2)).cursor

    await platform.pass_time(days(6))
    assert ids(await mailbox.read("a", cursor)) == [3, 4, 5]
    await platform.pass_time(days(2))
    told = await mailbox.read("a", cursor)
    await fill(platform, 1)
    after = await mailbox.read("a", told.cursor)

    assert (told.gap, ids(told)) == (expired(3), [])
    assert (after.HasField("gap"), ids(after)) == (False, [6])
    assert platform.count("mailbox", "events") == 1


async def test_a_quiet_agents_cursor_stays_good(platform, mailbox):
    await fill(platform, 2)
    read_all, never_had_any = await mailbox.read("a"), await mailbox.read("b")

    await platform.pass_time(days(400))
    await fill(platform, 1, to=["a", "b"])

    for name, before in (("a", read_all), ("b", never_had_any)):
        page = await mailbox.read(name, before.cursor)
        assert (page.HasField("gap"), len(page.events)) == (False, 1)


@pytest.mark.parametrize("step", ["_MARK_EXPIRED", "_DELETE_DELIVERIES", "_DELETE_EVENTS"])
async def test_a_clean_up_that_dies_halfway_leaves_the_count_exact(platform, mailbox, step):
    start = (await mailbox.read("a")).cursor
    await fill(platform, 4)
    await platform.pass_time(days(5))
    await fill(platform, 2)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retention, step, sa.text("SELECT a_sudden_death"))
        platform.clock.advance(days(3))
        cleaning = platform.chore("mailbox", "retention")
        with pytest.raises((sa.exc.DBAPIError, Refusal)):
            await cleaning.catch_up()
        halfway = await mailbox.read("a", start)
    await platform.catch_up()
    finished = await mailbox.read("a", start)

    assert ids(halfway) == list(range(halfway.gap.missed + 1, 7))
    assert (finished.gap, ids(finished)) == (expired(4), [5, 6])
    assert platform.count("mailbox", "deliveries") == platform.count("mailbox", "events") == 2


async def test_mail_can_be_paged_newest_first(platform):
    mailbox_id = await platform.client.mailbox.create_for_service("centre")
    for _ in range(5):
        await platform.publish(mailbox_id)
    mailbox = platform.client.mailbox

    *pages, forwards = await asyncio.gather(
        *(mailbox.latest(mailbox_id, before_id, 3) for before_id in (0, 3, 1)),
        mailbox.read(mailbox_id),
    )

    seen = [([event.id for event in page.events], page.has_more) for page in pages]
    assert (seen, len(forwards.events)) == ([([5, 4, 3], True), ([2, 1], False), ([], False)], 5)
