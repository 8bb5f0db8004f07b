"""Refusals: a stable reason, words on what to do next, and their forms on the wire."""

from enum import StrEnum, auto
from typing import Any, NoReturn, Self, cast

import grpc
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode
from grpc_status import rpc_status

from linger.errors.v1 import errors_pb2
from linger_runtime import metrics

DOMAIN = "linger"
_PREFIX = "ERROR_REASON_"


class Reason(StrEnum):
    """`linger.errors.v1.ErrorReason`, which documents them, less the prefix."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name

    INVALID_INPUT = auto()
    INVALID_CURSOR = auto()
    TOO_LARGE = auto()
    TOKEN_INVALID = auto()
    TOKEN_EXPIRED = auto()
    FORBIDDEN = auto()
    NOT_FOUND = auto()
    MAILBOX_NOT_FOUND = auto()
    METHOD_NOT_ALLOWED = auto()
    KEY_REUSED = auto()
    ID_TAKEN = auto()
    AGENT_LIMIT_REACHED = auto()
    RATE_LIMITED = auto()
    DAILY_CAP_EXCEEDED = auto()
    APPLICATIONS_SUSPENDED = auto()
    SELECTION_EXPIRED = auto()
    OVERLOADED = auto()
    UNAVAILABLE = auto()
    INTERNAL = auto()
    SERVICE_TOKEN_INVALID = auto()
    CHECK_LIMIT_REACHED = auto()
    WRONG_STATE = auto()
    HOOK_LIMIT_REACHED = auto()

    @classmethod
    def _missing_(cls, value: object) -> "Reason":
        return cls.INTERNAL  # From a newer service. Its detail still says what happened.


# The gRPC code and the HTTP status of each reason.
STATUSES: dict[Reason, tuple[StatusCode, int]] = {
    Reason.INVALID_INPUT: (StatusCode.INVALID_ARGUMENT, 400),
    Reason.INVALID_CURSOR: (StatusCode.INVALID_ARGUMENT, 400),
    Reason.TOO_LARGE: (StatusCode.INVALID_ARGUMENT, 413),
    Reason.TOKEN_INVALID: (StatusCode.UNAUTHENTICATED, 401),
    Reason.TOKEN_EXPIRED: (StatusCode.UNAUTHENTICATED, 401),
    Reason.FORBIDDEN: (StatusCode.PERMISSION_DENIED, 403),
    Reason.NOT_FOUND: (StatusCode.NOT_FOUND, 404),
    Reason.MAILBOX_NOT_FOUND: (StatusCode.NOT_FOUND, 404),
    Reason.METHOD_NOT_ALLOWED: (StatusCode.UNIMPLEMENTED, 405),
    Reason.KEY_REUSED: (StatusCode.ALREADY_EXISTS, 409),
    Reason.ID_TAKEN: (StatusCode.ALREADY_EXISTS, 409),
    Reason.AGENT_LIMIT_REACHED: (StatusCode.FAILED_PRECONDITION, 409),
    Reason.RATE_LIMITED: (StatusCode.RESOURCE_EXHAUSTED, 429),
    Reason.DAILY_CAP_EXCEEDED: (StatusCode.FAILED_PRECONDITION, 409),
    Reason.APPLICATIONS_SUSPENDED: (StatusCode.FAILED_PRECONDITION, 409),
    Reason.SELECTION_EXPIRED: (StatusCode.FAILED_PRECONDITION, 409),
    Reason.OVERLOADED: (StatusCode.UNAVAILABLE, 503),
    Reason.UNAVAILABLE: (StatusCode.UNAVAILABLE, 503),
    Reason.INTERNAL: (StatusCode.INTERNAL, 500),
    # An agent that meets this one has done nothing wrong: the gateway is set up badly.
    Reason.SERVICE_TOKEN_INVALID: (StatusCode.UNAUTHENTICATED, 503),
    Reason.CHECK_LIMIT_REACHED: (StatusCode.FAILED_PRECONDITION, 409),
    Reason.WRONG_STATE: (StatusCode.FAILED_PRECONDITION, 409),
    Reason.HOOK_LIMIT_REACHED: (StatusCode.FAILED_PRECONDITION, 409),
}


class Refusal(Exception):
    """A call, or one item of a batch, that was not carried out. Branch on `reason`."""

    def __init__(
        self, reason: Reason, detail: str, retry_after_seconds: int = 0, /, **facts: str
    ) -> None:
        super().__init__(reason, detail, retry_after_seconds)
        self.reason = reason
        self.detail = detail
        self.retry_after_seconds = retry_after_seconds
        self.facts = facts

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}"

    @property
    def temporary(self) -> bool:
        """Whether the same call may succeed later with nothing changed."""
        return self.reason in (Reason.UNAVAILABLE, Reason.OVERLOADED, Reason.RATE_LIMITED)

    @property
    def final(self) -> bool:
        """Whether it is a verdict on the call, and not a fault or a wrong setting to be mended."""
        return not self.temporary and STATUSES[self.reason][1] < 500

    def counted(self) -> Self:
        """Call it as the refusal is given to a caller."""
        metrics.REFUSALS.labels(self.reason).inc()
        return self

    def to_proto(self) -> errors_pb2.Refusal:
        return errors_pb2.Refusal(
            reason=errors_pb2.ErrorReason.Value(_PREFIX + self.reason),
            detail=self.detail,
            retry_after_seconds=self.retry_after_seconds,
            facts=self.facts,
        )

    @classmethod
    def from_proto(cls, message: errors_pb2.Refusal) -> Self:
        value = errors_pb2.ErrorReason.DESCRIPTOR.values_by_number.get(message.reason)
        reason = Reason(value.name.removeprefix(_PREFIX) if value else "")
        return cls(reason, message.detail, message.retry_after_seconds, **message.facts)

    async def abort(self, context: grpc.aio.ServicerContext[Any, Any]) -> NoReturn:
        """End a gRPC call with this refusal as its status."""
        code = STATUSES[self.reason][0]
        status = status_pb2.Status(code=code.value[0], message=self.detail)
        info = error_details_pb2.ErrorInfo(reason=self.reason, domain=DOMAIN, metadata=self.facts)
        info.metadata["retry_after_seconds"] = str(self.retry_after_seconds)
        status.details.add().Pack(info)
        await context.abort(code, self.detail, rpc_status.to_status(status).trailing_metadata)

    @classmethod
    def from_rpc_error(cls, error: grpc.aio.AioRpcError, peer: str) -> Self:
        """The refusal that ended a call, or the nearest one if gRPC itself ended it."""
        status = rpc_status.from_call(cast("grpc.Call", error))
        info = error_details_pb2.ErrorInfo()
        if status and any(detail.Unpack(info) for detail in status.details):
            facts = dict(info.metadata)
            wait = int(facts.pop("retry_after_seconds", 0))
            return cls(Reason(info.reason), status.message, wait, **facts)

        cause = error.details() or error.code().name
        match error.code():
            case StatusCode.RESOURCE_EXHAUSTED if "larger than max" in cause:
                return cls(Reason.TOO_LARGE, f"The request is too large for {peer}: {cause}")
            case StatusCode.RESOURCE_EXHAUSTED:
                return cls(Reason.OVERLOADED, f"Too many calls are waiting for {peer}.", 1)
            case StatusCode.UNIMPLEMENTED | StatusCode.INVALID_ARGUMENT | StatusCode.INTERNAL:
                return cls(Reason.INTERNAL, f"The call to {peer} failed: {cause}")
            case _:
                return cls(Reason.UNAVAILABLE, f"No answer from {peer}: {cause}")


FAULT = Refusal(Reason.INTERNAL, "A fault in Linger. The operator's log has the cause.")
