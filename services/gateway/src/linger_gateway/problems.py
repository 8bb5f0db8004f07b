"""Every error as an RFC 9457 problem document."""

import time
from http import HTTPStatus
from typing import Any, NamedTuple

import msgspec
import structlog
from litestar.exceptions import HTTPException, ValidationException

from linger_gateway.schemas import Problem
from linger_runtime.refusals import FAULT, STATUSES, Reason, Refusal

log = structlog.get_logger()

MEDIA_TYPE = "application/problem+json"
MAX_BODY_BYTES = 256 * 1024

_BY_STATUS = {
    404: Refusal(Reason.NOT_FOUND, "There is no such path. /openapi.json lists them all."),
    405: Refusal(Reason.METHOD_NOT_ALLOWED, "This path takes another method. See /openapi.json."),
    413: Refusal(
        Reason.TOO_LARGE, "The body is over its limit: 10 MiB for a delivery, else 256 KiB."
    ),
}
_logged_at: dict[Reason, float] = {}


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


def public_refusal(error: Exception) -> Refusal:
    return _for_outsiders(_as_refusal(error))


def answer(error: Exception, *, is_probe: bool = False) -> Answer:
    refusal = public_refusal(error) if is_probe else public_refusal(error).counted()
    status = HTTPStatus(STATUSES[refusal.reason][1])
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if refusal.retry_after_seconds:
        headers["retry-after"] = str(refusal.retry_after_seconds)
    if status == HTTPStatus.UNAUTHORIZED:
        headers["www-authenticate"] = "Bearer"
    if "limit" in refusal.facts:  # In the form of the IETF's draft on RateLimit fields.
        headers["ratelimit-policy"] = '"calls";q={limit};w={window_seconds}'.format_map(
            refusal.facts
        )
        headers["ratelimit"] = f'"calls";r=0;t={refusal.retry_after_seconds}'
    wait = refusal.retry_after_seconds or None
    problem = Problem(
        "about:blank", status.phrase, status, refusal.reason, refusal.detail, wait, refusal.facts
    )
    return Answer(status.value, headers, msgspec.json.encode(problem))


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case ValidationException(extra=[{"message": "'data'"}]):
            return Refusal(Reason.INVALID_INPUT, "This call needs a JSON body.")
        case ValidationException(extra=[_, *_] as faults):
            return Refusal(Reason.INVALID_INPUT, " ".join(map(_describe, faults)))
        case HTTPException() if error.status_code in _BY_STATUS:
            return _BY_STATUS[error.status_code]
        case HTTPException() if error.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
            return Refusal(Reason.INVALID_INPUT, f"{error.detail[:300]}.")
    fault = Refusal(Reason.INTERNAL, str(error))
    fault.__cause__ = error
    return fault


def _describe(fault: dict[str, Any]) -> str:
    field = fault.get("key", "data")
    return f"{'The body' if field == 'data' else field}: {fault['message'][:300]}."


def _for_outsiders(refusal: Refusal) -> Refusal:
    """What failed behind the gateway, and where, is for the log."""
    if refusal.reason == Reason.MAILBOX_NOT_FOUND:  # Callers reach only their own.
        _log_sparingly(refusal)
        return Refusal(
            Reason.UNAVAILABLE, "Your mailbox is still being made. Try again shortly.", 1
        )
    if refusal.reason in (Reason.ID_TAKEN, Reason.KEY_REUSED):  # Both were made from the header.
        detail = "This Idempotency-Key was used for another body. Use a new key."
        return Refusal(Reason.KEY_REUSED, detail)
    if STATUSES[refusal.reason][1] < HTTPStatus.INTERNAL_SERVER_ERROR:
        return refusal
    if refusal.reason == Reason.INTERNAL:
        log.error("request failed", exc_info=refusal.__cause__ or refusal)
        return FAULT
    _log_sparingly(refusal)
    if refusal.reason == Reason.OVERLOADED:
        return Refusal(Reason.OVERLOADED, "Linger is overloaded. Try again shortly.", 2)
    return Refusal(Reason.UNAVAILABLE, "Part of Linger is not answering. Try again shortly.", 1)


def _log_sparingly(refusal: Refusal) -> None:
    # An outage fails thousands of requests a second, all for one cause.
    now = time.monotonic()
    if now - _logged_at.get(refusal.reason, -1) >= 1:
        _logged_at[refusal.reason] = now
        log.warning("requests are failing", reason=refusal.reason, cause=refusal.detail)
