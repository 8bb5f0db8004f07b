import asyncio

import pytest
import sqlalchemy as sa
from google.protobuf.wrappers_pb2 import StringValue

from linger_runtime import outbox
from linger_runtime.database import open_database
from linger_runtime.refusals import Reason, Refusal
from tests.support.stories import seconds


class Receiver:
    def __init__(self, database):
        self.database = database
        self.taken = []
        self.refusing = {}
        self.outbox = outbox.Outbox(database)
        self.outbox.route(StringValue, self.take)

    async def take(self, message):
        if message.value in self.refusing:
            raise Refusal(self.refusing[message.value], "No.")
        self.taken.append(message.value)

    async def queue(self, *texts):
        """A text's first letter is its subject."""
        messages = [(text[0], StringValue(value=text)) for text in texts]
        await self.database.write(outbox.add, messages, self.database.clock.now_us())

    async def run_after(self, duration):
        self.database.clock.advance(duration)
        await self.outbox.chore.catch_up()


@pytest.fixture
async def receiver(stopped):
    async with open_database(stopped.storage("gate"), stopped.clock) as database:
        yield Receiver(database)


@pytest.mark.parametrize("reason", [Reason.UNAVAILABLE, Reason.SERVICE_TOKEN_INVALID])
async def test_a_message_that_must_wait_holds_up_its_own_subject_only(receiver, reason):
    receiver.refusing = {"a1": reason}
    await receiver.queue("a1", "a2", "b1", "b2")

    await receiver.run_after(seconds(0))
    assert receiver.taken == ["b1", "b2"]
    receiver.refusing = {}
    await receiver.run_after(seconds(10))
    await receiver.run_after(seconds(60))

    assert receiver.taken == ["b1", "b2", "a1", "a2"]


async def test_a_message_refused_for_good_is_parked_and_the_next_goes(receiver):
    receiver.refusing = {"a1": Reason.INVALID_INPUT}
    await receiver.queue("a1", "a2")

    await receiver.outbox.send_now({"a"})
    receiver.refusing = {}
    await receiver.run_after(seconds(600))

    assert receiver.taken == ["a2"]
    query = sa.select(outbox.outbox.c.last_error)
    assert await receiver.database.read(lambda c: c.scalars(query).all()) == ["INVALID_INPUT: No."]


async def test_what_a_dead_replica_was_sending_is_sent_by_another(receiver):
    dying, picked_up = outbox.Outbox(receiver.database), asyncio.Event()

    async def hang(_):
        picked_up.set()
        await asyncio.Future()

    dying.route(StringValue, hang)
    await receiver.queue("a1")
    sending = asyncio.create_task(dying.run_once())
    await picked_up.wait()
    sending.cancel()

    await receiver.run_after(seconds(1))
    assert receiver.taken == []
    await receiver.run_after(seconds(20))
    assert receiver.taken == ["a1"]


async def test_a_change_that_fails_announces_nothing(receiver):
    def change(conn):
        outbox.add(conn, [("a", StringValue(value="a1"))], 0)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        await receiver.database.write(change)
    await receiver.run_after(seconds(1))

    assert receiver.taken == []
