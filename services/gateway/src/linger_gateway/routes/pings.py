"""The Healthchecks ping protocol, whose answers are plain text."""

import uuid
from http import HTTPStatus
from typing import Annotated

from litestar import MediaType, Response, route
from litestar.params import FromPath, QueryParameter

from linger.witness.v1 import witness_pb2 as pb
from linger_api.witness import MAX_PING_BODY_BYTES
from linger_gateway import bodies, problems
from linger_gateway.requests import Call
from linger_gateway.routing import Routes

ROUTES = Routes()

_HEADERS = {"ping-body-limit": str(MAX_PING_BODY_BYTES), "access-control-allow-origin": "*"}
_KINDS = {
    "": pb.PING_KIND_SUCCESS,
    "start": pb.PING_KIND_START,
    "fail": pb.PING_KIND_FAILURE,
    "log": pb.PING_KIND_LOG,
}


def _answer(status: int, text: str, headers: dict[str, str] | None = None) -> Response[str]:
    return Response(
        text, status_code=status, media_type=MediaType.TEXT, headers=_HEADERS | (headers or {})
    )


def _refuse(_: object, error: Exception) -> Response[str]:
    status, headers, _ = problems.answer(error)
    return _answer(status, HTTPStatus(status).phrase.lower(), headers)


@ROUTES.add(
    route(
        ["/ping/{ping_uuid:str}", "/ping/{ping_uuid:str}/{signal:str}"],
        http_method=["GET", "HEAD", "POST"],
        media_type=MediaType.TEXT,
        request_max_body_size=None,
        exception_handlers={Exception: _refuse},
        summary="Say how a watched job is doing",
    )
)
async def ping(
    request: Call,
    ping_uuid: FromPath[str],
    signal: FromPath[str] = "",
    rid: Annotated[str, QueryParameter(description="A UUID that pairs a start with its end.")] = "",
) -> Response[str]:
    """No signal, or 0, is success. The others are start, fail, log, and an exit status to 255."""
    said = pb.Ping(ping_uuid=ping_uuid)
    if signal in _KINDS:
        said.kind = _KINDS[signal]
    elif not (signal.isascii() and signal.isdecimal()):
        return _answer(404, "not found")
    elif len(signal) > 9 or int(signal) > 255:
        return _answer(400, "invalid url format")
    else:
        said.exit_status = int(signal)
        said.kind = pb.PING_KIND_FAILURE if said.exit_status else pb.PING_KIND_SUCCESS
    try:
        said.run_id = rid and str(uuid.UUID(rid))
    except ValueError:
        return _answer(400, "invalid uuid format")
    if request.method == "POST":
        said.body = await bodies.start_of(request.receive, MAX_PING_BODY_BYTES)
    await request.linger.witness.ping(said)
    return _answer(200, "OK")
