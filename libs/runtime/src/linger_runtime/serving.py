"""A gRPC server with the service token, refusals, health, reflection and a graceful stop."""

import asyncio
import hmac
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from typing import Any

import grpc
import structlog
from google.protobuf.descriptor import ServiceDescriptor
from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection
from opentelemetry.trace import SpanKind

from linger.status.v1.status_pb2_grpc import add_StatusServiceServicer_to_server
from linger_runtime import metrics, tls, tracing
from linger_runtime.batcher import MAX_REQUEST_BYTES
from linger_runtime.chores import Chore, in_background
from linger_runtime.database import Database
from linger_runtime.health import Figures, Health
from linger_runtime.refusals import FAULT, Reason, Refusal
from linger_runtime.settings import Settings

log = structlog.get_logger()

Context = grpc.aio.ServicerContext[Any, Any]
Handler = grpc.RpcMethodHandler  # Generic only in its type stubs.

_STATUS = "linger.status.v1.StatusService"
_STOP_GRACE_S = 10
_MAX_CONCURRENT_CALLS = 4096
_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    # Otherwise a second server could bind the same port, and silently take half the calls.
    ("grpc.so_reuseport", 0),
    # Clients ping to notice a dead replica. By default gRPC hangs up on them for it.
    ("grpc.http2.min_ping_interval_without_data_ms", 2000),
    ("grpc.keepalive_permit_without_calls", 1),
    # Clients look the name up again only when a connection ends. So this is how they find a new
    # replica. Calls under way are left to finish.
    ("grpc.max_connection_age_ms", 30_000),
]


@asynccontextmanager
async def serve_grpc(
    service: ServiceDescriptor,
    add_servicer: Callable[[grpc.aio.Server], None],
    *,
    address: str,
    settings: Settings,
    database: Database,
    chores: Sequence[Chore],
    figures: Sequence[Figures],
    before_stop: Callable[[], None] = lambda: None,
) -> AsyncIterator[None]:
    """Serve, and run the chores, for as long as the block runs."""
    server = grpc.aio.server(
        interceptors=[_Guard(settings)],
        options=_OPTIONS,
        maximum_concurrent_rpcs=_MAX_CONCURRENT_CALLS,
    )
    add_servicer(server)
    state = Health(service.full_name, database, chores, figures)
    checks = await state.answer_on(server)
    add_StatusServiceServicer_to_server(state, server)
    names = [service.full_name, _STATUS, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, server)
    tls.listen(server, address, settings)

    async with (
        _probes(state, address, settings.probe_port) as probe_checks,
        in_background(state.keep_current(), *(chore.run_forever() for chore in state.chores)),
    ):
        await server.start()
        try:
            yield
        finally:
            if probe_checks:
                await probe_checks.enter_graceful_shutdown()
            await asyncio.sleep(settings.drain_s)
            await checks.enter_graceful_shutdown()
            before_stop()
            await server.stop(_STOP_GRACE_S)


@asynccontextmanager
async def _probes(state: Health, address: str, port: int | None) -> AsyncIterator[Any]:
    """Health alone, on a port of its own: the kubelet's probes cannot speak TLS."""
    if port is None:
        yield None
        return
    server = grpc.aio.server(options=_OPTIONS)
    checks = await state.answer_on(server)
    tls.listen(server, f"{address.rpartition(':')[0]}:{port}", None)
    await server.start()
    try:
        yield checks
    finally:
        await server.stop(None)


class _Guard(grpc.aio.ServerInterceptor):
    """Turns away calls without the service token, and turns exceptions into statuses."""

    def __init__(self, settings: Settings) -> None:
        tokens = filter(None, (settings.service_token, settings.other_service_token))
        self._expected = [f"Bearer {token.get_secret_value()}".encode() for token in tokens]

    async def intercept_service(
        self,
        continuation: "Callable[[grpc.HandlerCallDetails], Awaitable[Handler[Any, Any] | None]]",
        handler_call_details: grpc.HandlerCallDetails,
    ) -> "Handler[Any, Any] | None":
        method, metadata = (
            handler_call_details.method,
            dict(handler_call_details.invocation_metadata),
        )
        if not (method.startswith(f"/{health.SERVICE_NAME}/") or self._admits(metadata)):
            # This kind of handler fits any kind of call, and runs before a request is read.
            return grpc.stream_stream_rpc_method_handler(_turn_away)
        handler = await continuation(handler_call_details)
        if handler is None or handler.unary_unary is None:
            return handler
        return grpc.unary_unary_rpc_method_handler(
            _observed(handler.unary_unary, method[1:], str(metadata.get("traceparent", ""))),
            handler.request_deserializer,
            handler.response_serializer,
        )

    def _admits(self, metadata: Mapping[str, object]) -> bool:
        given = str(metadata.get("authorization", "")).encode(errors="replace")
        return any(hmac.compare_digest(given, expected) for expected in self._expected)


async def _turn_away(_: object, context: Context) -> None:
    detail = 'Send the metadata "authorization: Bearer TOKEN" with the LINGER_SERVICE_TOKEN.'
    await Refusal(Reason.SERVICE_TOKEN_INVALID, detail).counted().abort(context)


def _observed(
    behaviour: Callable[..., Any], method: str, parent: str
) -> Callable[..., Awaitable[Any]]:
    async def answer(request: object, context: Context) -> Any:
        try:
            return await behaviour(request, context)
        except (Refusal, grpc.aio.AbortError):
            raise
        except Exception:
            log.exception("call failed", method=method)
            raise Refusal(FAULT.reason, FAULT.detail) from None

    async def call(request: object, context: Context) -> Any:
        start = time.perf_counter()
        try:
            with tracing.span_from(parent, method, SpanKind.SERVER) if parent else nullcontext():
                return await answer(request, context)
        except Refusal as refusal:
            await refusal.counted().abort(context)
        finally:
            metrics.RPC.labels(method.rpartition("/")[2]).observe(time.perf_counter() - start)

    return call
