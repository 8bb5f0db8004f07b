"""Probes, open to anyone."""

import asyncio

from litestar import route

from linger_gateway import schemas
from linger_gateway.heartbeats import NEEDED_FOR_POLLS
from linger_gateway.requests import Call
from linger_gateway.routing import Routes
from linger_runtime.refusals import Reason, Refusal

ROUTES = Routes()


@ROUTES.add(route("/healthz", http_method=["GET", "HEAD"], summary="Say that the process is up"))
async def check_liveness() -> schemas.Health:
    return schemas.Health()


@ROUTES.add(
    route("/readyz", http_method=["GET", "HEAD"], summary="Say whether polls can be served")
)
async def check_readiness(request: Call) -> schemas.Health:
    if request.app.state.draining.is_set():
        raise Refusal(Reason.UNAVAILABLE, "The gateway is stopping.")
    # Unlike a health check this needs the token, so a rollout with a wrong one gets no further.
    await asyncio.gather(*map(request.linger.status, NEEDED_FOR_POLLS))
    return schemas.Health()
