"""How a command ends. Schedulers branch on these codes, so 1 means mail and nothing else."""

from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    MAIL = 1
    USAGE = 2
    SIGNED_OUT = 3
    TRY_LATER = 4
    REFUSED = 5
    HANDLER_FAILED = 6
    FAULT = 70
    STILL_GOING = 75
    TIMED_OUT = 124
    INTERRUPTED = 130


class Failure(Exception):
    """Ends the command with this code. `reason` is stable, and `detail` says what to do."""

    def __init__(self, code: Exit, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.reason = reason
        self.detail = detail


def usage(detail: str) -> Failure:
    return Failure(Exit.USAGE, "USAGE", detail)


def exit_for_status(status: int) -> Exit:
    """The exit code for a refusal with this HTTP status."""
    if status == 401:
        return Exit.SIGNED_OUT
    if status == 429 or status >= 500:
        return Exit.TRY_LATER
    return Exit.USAGE if status in (400, 413) else Exit.REFUSED
