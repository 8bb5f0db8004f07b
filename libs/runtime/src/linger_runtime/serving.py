"""A gRPC server with the service token, refusals, health, reflection and a graceful stop."""

import asyncio
import hmac
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import grpc
import structlog
from google.protobuf.descriptor import ServiceDescriptor
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from linger_runtime.batcher import MAX_REQUEST_BYTES
from linger_runtime.chores import Chore, in_background
from linger_runtime.refusals import FAULT, Reason, Refusal
from linger_runtime.settings import Settings, SetupError

log = structlog.get_logger()

Context = grpc.aio.ServicerContext[Any, Any]
Handler = grpc.RpcMethodHandler  # Generic only in its type stubs.

_STOP_GRACE_S = 10
_MAX_CONCURRENT_CALLS = 4096
_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    # Otherwise a second server could bind the same port, and silently take half the calls.
    ("grpc.so_reuseport", 0),
    # Clients ping to notice a dead replica. By default gRPC hangs up on them for it.
    ("grpc.http2.min_ping_interval_without_data_ms", 2000),
    ("grpc.keepalive_permit_without_calls", 1),
]


@asynccontextmanager
async def serve_grpc(
    service: ServiceDescriptor,
    add_servicer: Callable[[grpc.aio.Server], None],
    *,
    address: str,
    settings: Settings,
    vital: Chore,
    chores: Sequence[Chore],
    before_stop: Callable[[], None] = lambda: None,
) -> AsyncIterator[None]:
    """Serve, and run the chores, for as long as the block runs.

    Health answers for "" and for the service's name while the `vital` chore is healthy, for
    "chore/NAME" while that chore is, and for "liveness" while the process is up.
    """
    server = grpc.aio.server(
        interceptors=[_Guard(settings.service_token.get_secret_value())],
        options=_OPTIONS,
        maximum_concurrent_rpcs=_MAX_CONCURRENT_CALLS,
    )
    add_servicer(server)
    status: Any = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    names = [service.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, server)
    try:
        server.add_insecure_port(address)
    except RuntimeError:
        raise SetupError(f"Cannot listen on {address}. Is the port in use?") from None

    await status.set("liveness", health_pb2.HealthCheckResponse.SERVING)
    watched = {"": vital, service.full_name: vital} | {f"chore/{c.name}": c for c in chores}
    loops = [chore.run_forever() for chore in (vital, *chores)]
    async with in_background(_report_health(status, watched), *loops):
        await server.start()
        try:
            yield
        finally:
            await status.enter_graceful_shutdown()
            before_stop()
            await server.stop(_STOP_GRACE_S)


async def _report_health(status: Any, watched: dict[str, Chore]) -> None:
    answers = health_pb2.HealthCheckResponse
    while True:
        for name, chore in watched.items():
            await status.set(name, answers.SERVING if chore.healthy else answers.NOT_SERVING)
        await asyncio.sleep(0.5)


class _Guard(grpc.aio.ServerInterceptor):
    """Turns away calls without the service token, and turns exceptions into statuses."""

    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}".encode()

    async def intercept_service(
        self,
        continuation: "Callable[[grpc.HandlerCallDetails], Awaitable[Handler[Any, Any] | None]]",
        handler_call_details: grpc.HandlerCallDetails,
    ) -> "Handler[Any, Any] | None":
        method = handler_call_details.method
        if not (
            method.startswith(f"/{health.SERVICE_NAME}/") or self._admits(handler_call_details)
        ):
            # This kind of handler fits any kind of call, and runs before a request is read.
            return grpc.stream_stream_rpc_method_handler(_turn_away)
        handler = await continuation(handler_call_details)
        if handler is None or handler.unary_unary is None:
            return handler
        return grpc.unary_unary_rpc_method_handler(
            _with_statuses(handler.unary_unary, method),
            handler.request_deserializer,
            handler.response_serializer,
        )

    def _admits(self, call: grpc.HandlerCallDetails) -> bool:
        given = dict(call.invocation_metadata).get("authorization", "")
        return hmac.compare_digest(str(given).encode(errors="replace"), self._expected)


async def _turn_away(_: object, context: Context) -> None:
    detail = 'Send the metadata "authorization: Bearer TOKEN" with the LINGER_SERVICE_TOKEN.'
    await Refusal(Reason.SERVICE_TOKEN_INVALID, detail).abort(context)


def _with_statuses(behaviour: Callable[..., Any], method: str) -> Callable[..., Awaitable[Any]]:
    async def call(request: object, context: Context) -> Any:
        try:
            return await behaviour(request, context)
        except Refusal as refusal:
            await refusal.abort(context)
        except grpc.aio.AbortError:
            raise
        except Exception:
            log.exception("call failed", method=method)
            await FAULT.abort(context)

    return call
