import asyncio
from contextlib import aclosing

import psycopg
import sqlalchemy as sa

from harness.ports import free_port
from linger.mailbox.v1.mailbox_pb2 import MAILBOX_KIND_AGENT, NewMailbox
from linger_runtime import notifications
from tests.support.proxy import relay
from tests.support.stories import postgres_only, until


async def hear_of(moves, wanted):
    """Wait for hints that name these mailboxes. "Everything" does not count."""
    wanted = set(wanted)
    async with asyncio.timeout(20):
        while wanted:
            wanted -= set((await anext(moves)).mailbox_ids)


async def keep_publishing(platform):
    while True:
        await platform.publish("a")
        await asyncio.sleep(0.05)


async def hear_again(platform, moves):
    publishing = asyncio.create_task(keep_publishing(platform))
    try:
        await hear_of(moves, "a")
    finally:
        publishing.cancel()


async def test_a_watch_starts_with_everything_and_then_names_what_moved(platform, mailbox):
    async with aclosing(mailbox.watch_moves()) as moves:
        assert (await anext(moves)).everything
        await platform.publish(["a", "b"])
        await hear_of(moves, "ab")


@postgres_only
async def test_another_replica_hears_of_more_mailboxes_than_one_notify_holds(platform, mailbox):
    names = [f"an-agent-with-a-long-name-{number}" for number in range(600)]
    await asyncio.gather(
        *(mailbox.create(NewMailbox(id=n, kind=MAILBOX_KIND_AGENT)) for n in names)
    )
    other = await platform.add_replica("mailbox")

    async with aclosing(other.mailbox.watch_moves()) as moves:
        await hear_again(platform, moves)
        await platform.publish(names)
        await hear_of(moves, names)


@postgres_only
async def test_wake_ups_return_after_the_listener_is_terminated(platform, database_url):
    other = await platform.add_replica("mailbox")
    terminate = (
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
        " WHERE application_name = %s AND datname = current_database() || '_mailbox'"
    )

    async with aclosing(other.mailbox.watch_moves()) as moves:
        await anext(moves)
        await platform.publish("b")
        await hear_again(platform, moves)
        with psycopg.connect(database_url, autocommit=True) as admin:
            assert admin.execute(terminate, [notifications.LISTENER]).fetchall()
        while not (await anext(moves)).everything:  # Which has every parked poll read again.
            pass
        await hear_again(platform, moves)


@postgres_only
async def test_wake_ups_return_after_the_listener_goes_silent(platform, database_url, monkeypatch):
    monkeypatch.setattr(notifications, "SILENCE_S", 1.0)
    url, address = sa.make_url(database_url), f"127.0.0.1:{free_port()}"
    async with relay(url.host, url.port or 5432) as (port, links):
        relayed = url.set(host="127.0.0.1", port=port, query={"sslmode": "disable"})
        await platform.start("mailbox", address, database_url=relayed.render_as_string(False))
        other = await platform.connect(mailbox_address=address)

        def listeners():
            return [link for link in links if b"LISTEN" in link.sent]

        [listener] = await until(listeners)
        listener.deaf = True
        async with aclosing(other.mailbox.watch_moves()) as moves:
            await hear_again(platform, moves)

        assert len(listeners()) > 1
        await platform.stop("mailbox")
