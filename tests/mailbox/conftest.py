import pytest

from linger.mailbox.v1.mailbox_pb2 import MAILBOX_KIND_AGENT, MAILBOX_KIND_OWNER, NewMailbox


@pytest.fixture
async def platform(stopped):
    """The mailbox alone, with the agents a, b and c, and the owner o."""
    await stopped.start("mailbox")
    for name in "abco":
        kind = MAILBOX_KIND_OWNER if name == "o" else MAILBOX_KIND_AGENT
        await stopped.client.mailbox.create(NewMailbox(id=name, kind=kind))
    return stopped


@pytest.fixture
def mailbox(platform):
    return platform.client.mailbox
