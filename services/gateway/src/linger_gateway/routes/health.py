"""Probes, open to anyone."""

from litestar import get

from linger_gateway import schemas
from linger_gateway.requests import Call
from linger_runtime.refusals import Reason, Refusal


@get("/healthz", summary="Say that the gateway's process is up")
async def check_liveness() -> schemas.Health:
    return schemas.Health()


@get("/readyz", summary="Say whether polls can be served")
async def check_readiness(request: Call) -> schemas.Health:
    if request.app.state.parking.closed:
        raise Refusal(Reason.UNAVAILABLE, "The gateway is stopping.")
    if down := [name for name, ready in (await request.linger.health()).items() if not ready]:
        raise Refusal(Reason.UNAVAILABLE, f"Not ready: {', '.join(down)}.")
    return schemas.Health()


ROUTES = [check_liveness, check_readiness]
