"""How the witness's parts are wired up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from linger.mailbox.v1.mailbox_pb2 import Publication
from linger.witness.v1.witness_pb2 import DESCRIPTOR
from linger.witness.v1.witness_pb2_grpc import add_WitnessServiceServicer_to_server
from linger_api import Client
from linger_runtime.chores import Chore, in_background
from linger_runtime.clock import Clock
from linger_runtime.database import open_database
from linger_runtime.outbox import Outbox, outbox_figures
from linger_runtime.serving import serve_grpc
from linger_witness import timeline
from linger_witness.servicer import WitnessServicer
from linger_witness.settings import WitnessSettings
from linger_witness.sweeper import Sweeper, sweeper_figures


@asynccontextmanager
async def serve(
    settings: WitnessSettings, address: str, clock: Clock | None = None
) -> AsyncIterator[list[Chore]]:
    async with (
        open_database(settings.storage(), clock or Clock()) as database,
        Client("witness", settings, timeout_s=8, retry_for_s=0.5) as client,
    ):
        await database.write(timeline.start, database.clock.now_us())
        outbox = Outbox(database)
        outbox.route(Publication, client.mailbox.send)
        sweeper = Sweeper(database, client.mailbox, on_notices=outbox.chore.wake)
        chores = [
            Chore("mail", sweeper.heed_mail, every_s=0.25),
            Chore("sweeper", sweeper.run_once, every_s=0.25),
            Chore("stalls", sweeper.find_stalls, every_s=1),
            outbox.chore,
        ]
        servicer = WitnessServicer(database, client.gate, settings)
        async with (
            in_background(sweeper.follow_mail()),
            serve_grpc(
                DESCRIPTOR.services_by_name["WitnessService"],
                partial(add_WitnessServiceServicer_to_server, servicer),
                address=address,
                settings=settings,
                database=database,
                figures=[outbox_figures, sweeper_figures],
                chores=chores,
            ),
        ):
            yield chores
