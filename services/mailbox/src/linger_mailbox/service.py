"""How the mailbox's parts are wired up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from linger.mailbox.v1.mailbox_pb2 import DESCRIPTOR, MAILBOX_KIND_SERVICE
from linger.mailbox.v1.mailbox_pb2_grpc import add_MailboxServiceServicer_to_server
from linger_mailbox import directory, relay
from linger_mailbox.deadlines import Deadlines
from linger_mailbox.moves import Moves
from linger_mailbox.publisher import Publisher
from linger_mailbox.retention import Retention
from linger_mailbox.servicer import MailboxServicer
from linger_mailbox.settings import MailboxSettings
from linger_runtime.chores import Chore, in_background
from linger_runtime.clock import Clock
from linger_runtime.database import open_database
from linger_runtime.dialects import Postgres
from linger_runtime.notifications import Notifications
from linger_runtime.serving import serve_grpc


@asynccontextmanager
async def serve(
    settings: MailboxSettings, address: str, clock: Clock | None = None
) -> AsyncIterator[list[Chore]]:
    async with open_database(settings.storage(), clock or Clock()) as database:
        if settings.notice_mailbox:
            wanted = directory.NewMailbox(settings.notice_mailbox, MAILBOX_KIND_SERVICE, [])
            await database.write(directory.create, [wanted])
        anywhere, here = Moves(), Moves()
        publisher = Publisher(database, [anywhere, here], settings)
        servicer = MailboxServicer(database, publisher, anywhere, settings.currency)
        # A short retention is kept as closely, in proportion, as the usual one.
        retention_every_s = min(60, max(0.2, settings.retention.total_seconds() / 10))
        retention = Retention(database, settings.retention)
        chores = [
            Chore("retention", retention.run_once, retention_every_s),
            Chore("deadlines", Deadlines(database, publisher).run_once, every_s=0.5),
        ]
        relaying = []
        if isinstance(database.dialect, Postgres):  # SQLite has one replica.
            direct = settings.listen_database() or database.dialect
            notifications = Notifications(database, direct, "linger_moves")
            chores.append(notifications.chore)
            relaying = [relay.send(notifications, here), relay.receive(notifications, anywhere)]

        async with (
            in_background(*relaying),
            serve_grpc(
                DESCRIPTOR.services_by_name["MailboxService"],
                partial(add_MailboxServiceServicer_to_server, servicer),
                address=address,
                settings=settings,
                database=database,
                figures=[retention.figures],
                chores=chores,
                before_stop=anywhere.close,
            ),
        ):
            yield chores
