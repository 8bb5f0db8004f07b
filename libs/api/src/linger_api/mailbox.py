"""The mailbox service, one item at a time. Concurrent calls share RPCs by themselves."""

from collections.abc import AsyncIterator, Awaitable, Iterable
from typing import Any

import msgspec
from google.protobuf.message import Message

from linger.mailbox.v1 import mailbox_pb2 as pb
from linger.mailbox.v1.mailbox_pb2_grpc import MailboxServiceStub
from linger_api import event_data
from linger_api.channel import Batched, Channel
from linger_api.money import Amount, as_money
from linger_runtime.fields import SERVICE_PREFIX


class MailboxClient:
    def __init__(self, channel: Channel, source: str) -> None:
        self._channel = channel
        self._source = source
        self._stub = stub = MailboxServiceStub(channel.grpc)
        self.create: Batched[pb.NewMailbox, pb.CreateMailboxResult] = channel.batched(
            stub.CreateMailboxes, pb.CreateMailboxesRequest
        )
        self.send: Batched[pb.Publication, pb.PublishResult] = channel.batched(
            stub.Publish, pb.PublishRequest
        )
        self._read: Batched[pb.MailboxRead, pb.ReadResult] = channel.batched(
            stub.Read, pb.ReadRequest
        )
        self._cruise: Batched[str, pb.CruiseResult] = channel.batched(stub.Cruise, pb.CruiseRequest)

    async def publish(
        self,
        event: Message | str,
        data: Any = None,
        *,
        key: str,
        to: str | Iterable[str] = (),
        skills: str | Iterable[str] | None = None,
        price: Amount | None = None,
        subject: str = "",
        hint: str = "",
        actor_id: str = "",
        items: Iterable[pb.ItemUpdate] = (),
    ) -> pb.PublishResult:
        """Store one event, and return once it is on disk.

        `event` is a message such as `TaskMatched(...)`, or a type's name with its JSON `data`.
        It goes to the mailboxes in `to`, and to the agents whom `skills` and `price` suit.
        `key` names the business fact: publishing it again has no effect.
        """
        if isinstance(event, Message):
            if data is not None:
                raise TypeError("Give a message, or a type's name and its data, but not both.")
            data, event = event_data.to_plain(event), event_data.type_of(event)
        publication = pb.Publication(
            source=self._source,
            key=key,
            type=event,
            data_json="" if data is None else msgspec.json.encode(data).decode(),
            subject=subject,
            hint=hint,
            to=listed(to),
            actor_id=actor_id,
            items=items,
        )
        if skills is not None or price is not None:
            publication.audience.CopyFrom(audience(skills or (), price))
        return await self.send(publication)

    async def update_items(
        self, subject: str, items: Iterable[pb.ItemUpdate], *, key: str
    ) -> pb.PublishResult:
        """Open, change or close items with no event."""
        return await self.publish("", key=key, subject=subject, items=items)

    def read(self, mailbox_id: str, cursor: str = "", limit: int = 0) -> Awaitable[pb.ReadResult]:
        """The events after `cursor`. It does not wait for any."""
        return self._read(pb.MailboxRead(mailbox_id=mailbox_id, cursor=cursor, limit=limit))

    def latest(
        self, mailbox_id: str, before_id: int = 0, limit: int = 0
    ) -> Awaitable[pb.ReadResult]:
        """Newest first, for showing to a person."""
        return self._read(pb.MailboxRead(mailbox_id=mailbox_id, before_id=before_id, limit=limit))

    def cruise(self, mailbox_id: str) -> Awaitable[pb.CruiseResult]:
        """The open items, with a cursor from which reading misses nothing."""
        return self._cruise(mailbox_id)

    async def create_for_service(self, name: str) -> str:
        """Make sure that a service has a mailbox, and return its id."""
        mailbox_id = SERVICE_PREFIX + name.removeprefix(SERVICE_PREFIX)
        await self.create(pb.NewMailbox(id=mailbox_id, kind=pb.MAILBOX_KIND_SERVICE))
        return mailbox_id

    async def get(self, mailbox_id: str) -> pb.Mailbox:
        request = pb.GetMailboxRequest(mailbox_id=mailbox_id)
        return (await self._channel.call(self._stub.GetMailbox, request)).mailbox

    async def update_profile(
        self,
        agent_id: str,
        *,
        skills: str | Iterable[str] | None = None,
        min_price: Amount | None = None,
    ) -> pb.Mailbox:
        """Change what is given. No skills, or a price of zero, lifts that filter."""
        request = pb.UpdateProfileRequest(
            mailbox_id=agent_id,
            skills=None if skills is None else pb.SkillList(skills=listed(skills)),
            min_price=as_money(min_price),
        )
        return (await self._channel.call(self._stub.UpdateProfile, request)).mailbox

    def watch_moves(self) -> AsyncIterator[pb.WatchMovesResponse]:
        """Hints on which mailboxes to read again, until the replica stops."""
        return self._channel.stream(self._stub.WatchMoves, pb.WatchMovesRequest())


def publication(source: str, data: Message | None, **fields: Any) -> pb.Publication:
    """For an outbox. With no `data` there is no event, and only items change."""
    if data is not None:
        fields["type"] = event_data.type_of(data)
        fields["data_json"] = msgspec.json.encode(event_data.to_plain(data)).decode()
    return pb.Publication(source=source, **fields)


def audience(skills: str | Iterable[str], price: Amount | None) -> pb.Audience:
    return pb.Audience(skills=listed(skills), price=as_money(price))


def listed(values: str | Iterable[str]) -> Iterable[str]:
    """A lone string as a list of one, rather than of its characters."""
    return [values] if isinstance(values, str) else values
