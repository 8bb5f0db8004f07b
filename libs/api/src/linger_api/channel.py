"""A connection to one service, with the service token, deadlines, retries and batching."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable
from operator import methodcaller
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health_pb2, health_pb2_grpc

from linger.status.v1.status_pb2 import GetStatusRequest, GetStatusResponse
from linger.status.v1.status_pb2_grpc import StatusServiceStub
from linger_runtime import tls, tracing
from linger_runtime.batcher import Batcher
from linger_runtime.refusals import Reason, Refusal
from linger_runtime.settings import NOWHERE, Settings

Item = TypeVar("Item")
Result = TypeVar("Result")
Request = TypeVar("Request", bound=Message)
Response = TypeVar("Response", bound=Message)

# An RPC that takes a list, as a function of one item that raises that item's refusal.
Batched = Callable[[Item], asyncio.Future[Result]]

_MAX_QUEUED = 100_000
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),  # The services bound their own answers.
    ("grpc.lb_policy_name", "round_robin"),
    # The token must not go to whatever proxy the environment names for the internet.
    ("grpc.enable_http_proxy", 0),
    # gRPC's own pauses grow to two minutes, long after a restarted service is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    # Notice a replica that stops answering without closing its socket.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Channel:
    """Every Linger call is safe to repeat, so any that fails for a passing cause is repeated."""

    def __init__(
        self,
        service: str,
        settings: Settings,
        *,
        timeout_s: float,
        retry_for_s: float,
        patience_s: float,
    ) -> None:
        address = getattr(settings, f"{service}_address")
        self.grpc = tls.channel(address, settings, _OPTIONS)
        self._peer = f"the {service} at {address}"
        self._absence = f"This platform runs no {service}." if address == NOWHERE else ""
        self._metadata = (("authorization", f"Bearer {settings.service_token.get_secret_value()}"),)
        self._timeout_s = timeout_s
        self._patience_s = patience_s
        self._retry_for_s = min(retry_for_s, timeout_s)

    async def call(
        self, rpc: "grpc.aio.UnaryUnaryMultiCallable[Request, Response]", request: Request
    ) -> Response:
        if self._absence:
            raise Refusal(Reason.NOT_FOUND, self._absence)
        clock = asyncio.get_running_loop().time
        start = clock()
        pause_s = 0.02
        parent = tracing.traceparent()
        metadata = (*self._metadata, ("traceparent", parent)) if parent else self._metadata
        while True:
            try:
                left_s = start + self._timeout_s - clock()
                return await rpc(request, timeout=left_s, metadata=metadata)
            except grpc.aio.AioRpcError as error:
                refusal = Refusal.from_rpc_error(error, self._peer)
            pause_s = min(pause_s * random.uniform(1.5, 2.5), 0.5)
            if not refusal.temporary or clock() + pause_s >= start + self._retry_for_s:
                raise refusal
            await asyncio.sleep(pause_s)

    async def walk(
        self,
        rpc: "grpc.aio.UnaryUnaryMultiCallable[Request, Any]",
        request_type: Callable[..., Request],
    ) -> None:
        """Repeat an RPC that does a page of work, until its answer has no cursor."""
        cursor = ""
        while cursor := (await self.call(rpc, request_type(cursor=cursor))).cursor:
            pass

    async def stream(
        self, rpc: "grpc.aio.UnaryStreamMultiCallable[Request, Response]", request: Request
    ) -> AsyncIterator[Response]:
        call = rpc(request, metadata=self._metadata)
        try:
            async for response in call:
                yield response
        except grpc.aio.AioRpcError as error:
            raise Refusal.from_rpc_error(error, self._peer) from None
        finally:
            call.cancel()

    def batched(
        self,
        rpc: "grpc.aio.UnaryUnaryMultiCallable[Request, Any]",
        request_type: type[Request],
        *,
        raising: bool = True,
    ) -> Batched[Any, Any]:
        """For an RPC whose request is one list, and whose response is a list of `results`."""
        [field] = request_type.DESCRIPTOR.fields

        async def send(items: list[Any]) -> list[Any]:
            results = (await self.call(rpc, request_type(**{field.name: items}))).results
            if not raising:
                return list(results)
            return [Refusal.from_proto(r.refusal) if r.HasField("refusal") else r for r in results]

        weigh: Callable[[Any], int] = methodcaller("ByteSize") if field.message_type else len
        submit = Batcher(
            send,
            name=request_type.__name__.removesuffix("Request"),
            peer=self._peer,
            timeout_s=self._timeout_s,
            max_queued=_MAX_QUEUED,
            patience_s=self._patience_s,
            weigh=weigh,
        ).submit
        # Text that cannot be sent must fail its own caller, and not a shared batch.
        return submit if field.message_type else lambda text: submit(text.encode())

    async def status(self) -> GetStatusResponse:
        return await self.call(StatusServiceStub(self.grpc).GetStatus, GetStatusRequest())

    async def is_serving(self) -> bool:
        stub: Any = health_pb2_grpc.HealthStub(self.grpc)
        try:
            answer = await self.call(stub.Check, health_pb2.HealthCheckRequest())
        except Refusal:
            return False
        return bool(answer.status == health_pb2.HealthCheckResponse.SERVING)
