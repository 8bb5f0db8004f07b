"""How a service is doing, as gRPC health checks, as metrics and as an answer to GetStatus."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

import grpc
import sqlalchemy as sa
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from linger.status.v1 import status_pb2 as pb
from linger.status.v1.status_pb2_grpc import StatusServiceServicer
from linger_agent import __version__
from linger_runtime import metrics
from linger_runtime.chores import Chore
from linger_runtime.database import Database

# Reads some of `metrics.FIGURES`, given the time.
Figures = Callable[[sa.Connection, int], dict[str, float]]

_ANSWERS = health_pb2.HealthCheckResponse


class Health(StatusServiceServicer):
    """Health checks answer for "" and for the service's full name while its database does, for
    "chore/NAME" while that chore is healthy, and for "liveness" while the process is up.
    """

    def __init__(
        self,
        full_name: str,
        database: Database,
        chores: Sequence[Chore],
        figures: Sequence[Figures],
    ) -> None:
        self._full_name = full_name
        self._database = database
        self._figures = figures
        self.chores = [database.clock_chore, *chores, Chore("figures", self._export, every_s=5)]
        self._checks: list[Any] = []

    async def answer_on(self, server: grpc.aio.Server) -> Any:
        checks: Any = health.aio.HealthServicer()
        await checks.set("liveness", _ANSWERS.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
        self._checks.append(checks)
        return checks

    async def keep_current(self) -> None:
        watched = dict.fromkeys(("", self._full_name), self._database.clock_chore)
        watched |= {f"chore/{chore.name}": chore for chore in self.chores}
        while True:
            for checks in self._checks:
                for name, chore in watched.items():
                    await checks.set(
                        name, _ANSWERS.SERVING if chore.healthy else _ANSWERS.NOT_SERVING
                    )
            await asyncio.sleep(0.5)

    async def GetStatus(
        self, request: pb.GetStatusRequest, context: object
    ) -> pb.GetStatusResponse:
        return pb.GetStatusResponse(
            version=__version__,
            unhealthy_chores=[chore.name for chore in self.chores if not chore.healthy],
            figures=await self._database.read(self._read),
        )

    async def _export(self) -> int:
        service = self._full_name.split(".")[1]
        figures: dict[str, float] = {}
        try:
            figures = await self._database.read(self._read)
        finally:  # A figure that cannot be read must not live on, and hide another replica's.
            for name, gauge in metrics.FIGURES.items():
                if name in figures:
                    gauge.labels(service).set(figures[name])
                else:
                    gauge.remove(service)
        return 0

    def _read(self, conn: sa.Connection) -> dict[str, float]:
        now_us = self._database.clock.now_us()
        return {name: value for read in self._figures for name, value in read(conn, now_us).items()}
