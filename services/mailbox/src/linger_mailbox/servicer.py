"""The mailbox's RPCs: protobuf in, protobuf out."""

from collections.abc import AsyncIterator

from linger.mailbox.v1 import mailbox_pb2 as pb
from linger.mailbox.v1.mailbox_pb2_grpc import MailboxServiceServicer
from linger_api import money, skills
from linger_mailbox import directory, open_items, reading
from linger_mailbox.moves import Moves
from linger_mailbox.publisher import Publisher
from linger_runtime import fields
from linger_runtime.batches import answer_each
from linger_runtime.database import Database


class MailboxServicer(MailboxServiceServicer):
    def __init__(
        self, database: Database, publisher: Publisher, moves: Moves, currency: str
    ) -> None:
        self._database = database
        self._publisher = publisher
        self._moves = moves
        self._currency = currency

    async def CreateMailboxes(
        self, request: pb.CreateMailboxesRequest, context: object
    ) -> pb.CreateMailboxesResponse:
        create = self._database.writing(directory.create)
        results = await answer_each(
            request.mailboxes, directory.check_new, create, pb.CreateMailboxResult
        )
        return pb.CreateMailboxesResponse(results=results)

    async def GetMailbox(
        self, request: pb.GetMailboxRequest, context: object
    ) -> pb.GetMailboxResponse:
        return pb.GetMailboxResponse(mailbox=await self._describe(_checked_id(request.mailbox_id)))

    async def UpdateProfile(
        self, request: pb.UpdateProfileRequest, context: object
    ) -> pb.UpdateProfileResponse:
        mailbox_id = _checked_id(request.mailbox_id)
        tags = skills.fold(request.skills.skills) if request.HasField("skills") else None
        min_price_minor = None
        if request.HasField("min_price"):
            min_price_minor = money.to_minor(request.min_price, self._currency, "min_price")
        await self._database.write(directory.update_profile, mailbox_id, tags, min_price_minor)
        return pb.UpdateProfileResponse(mailbox=await self._describe(mailbox_id))

    async def Publish(self, request: pb.PublishRequest, context: object) -> pb.PublishResponse:
        results = await answer_each(
            request.publications, self._publisher.check, self._publisher.publish, pb.PublishResult
        )
        return pb.PublishResponse(results=results)

    async def Read(self, request: pb.ReadRequest, context: object) -> pb.ReadResponse:
        read = self._database.reading(reading.read)
        results = await answer_each(request.reads, reading.check, read, pb.ReadResult)
        return pb.ReadResponse(results=results)

    async def Cruise(self, request: pb.CruiseRequest, context: object) -> pb.CruiseResponse:
        cruise = self._database.reading(open_items.cruise)
        results = await answer_each(request.mailbox_ids, _checked_id, cruise, pb.CruiseResult)
        return pb.CruiseResponse(results=results)

    async def WatchMoves(
        self, request: pb.WatchMovesRequest, context: object
    ) -> AsyncIterator[pb.WatchMovesResponse]:
        async for moved in self._moves.watch():
            yield moved

    async def _describe(self, mailbox_id: str) -> pb.Mailbox:
        return await self._database.read(directory.describe, mailbox_id, self._currency)


def _checked_id(mailbox_id: str) -> str:
    return fields.mailbox_id(mailbox_id, "mailbox_id")
