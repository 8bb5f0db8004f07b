"""How the gate's parts are wired up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from linger.gate.v1.gate_pb2 import DESCRIPTOR
from linger.gate.v1.gate_pb2_grpc import add_GateServiceServicer_to_server
from linger.mailbox.v1.mailbox_pb2 import NewMailbox, Publication
from linger.witness.v1.witness_pb2 import StopWatchingRequest
from linger_api import Client
from linger_gate import selections
from linger_gate.servicer import GateServicer
from linger_gate.settings import GateSettings
from linger_runtime.chores import Chore
from linger_runtime.clock import Clock
from linger_runtime.database import open_database
from linger_runtime.outbox import Outbox, outbox_figures
from linger_runtime.serving import serve_grpc


@asynccontextmanager
async def serve(
    settings: GateSettings, address: str, clock: Clock | None = None
) -> AsyncIterator[list[Chore]]:
    async with (
        open_database(settings.storage(), clock or Clock()) as database,
        # A caller waits for the first try, and the outbox makes the later ones.
        Client("gate", settings, timeout_s=3, retry_for_s=0) as client,
    ):
        outbox = Outbox(database)
        outbox.route(NewMailbox, client.mailbox.create)
        outbox.route(Publication, client.mailbox.send)
        outbox.route(StopWatchingRequest, client.witness.stop_watching)
        expire = partial(database.write, selections.expire_overdue, database.clock)
        chores = [Chore("selections", expire, every_s=0.5), outbox.chore]
        async with serve_grpc(
            DESCRIPTOR.services_by_name["GateService"],
            partial(add_GateServiceServicer_to_server, GateServicer(database, outbox, settings)),
            address=address,
            settings=settings,
            database=database,
            figures=[outbox_figures],
            chores=chores,
        ):
            yield chores
