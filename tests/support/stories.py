"""Small words that let a test read as a story."""

import asyncio
import inspect
from contextlib import contextmanager
from datetime import timedelta

import psutil
import pytest

from linger.events.v1.item_pb2 import WAITING_ON_AGENT
from linger.mailbox.v1.mailbox_pb2 import ItemUpdate
from linger_runtime.clock import microseconds, timestamp
from linger_runtime.refusals import Refusal

sqlite_only = pytest.mark.engines("sqlite")
postgres_only = pytest.mark.engines("postgres")


def seconds(number):
    return timedelta(seconds=number)


def minutes(number):
    return timedelta(minutes=number)


def hours(number):
    return timedelta(hours=number)


def days(number):
    return timedelta(days=number)


def from_now(platform, duration):
    return timestamp(platform.clock.now_us() + microseconds(duration))


def item(mailbox_id, version=1, state="in_progress", waiting_on=WAITING_ON_AGENT, **details):
    return ItemUpdate(
        mailbox_id=mailbox_id, version=version, state=state, waiting_on=waiting_on, **details
    )


async def send(agent, count=1, **options):
    await asyncio.gather(*(agent.platform.publish(agent.id, **options) for _ in range(count)))


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def refused(reason, naming=""):
    with pytest.raises(Refusal) as caught:
        yield caught
    assert caught.value.reason == reason, caught.value
    assert naming in caught.value.detail


async def until(condition, within_s=20):
    """For what happens in another thread or process, and sends no signal."""
    async with asyncio.timeout(within_s):
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(0.01)
