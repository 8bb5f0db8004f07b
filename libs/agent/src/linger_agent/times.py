"""Moments: seconds since 1970 here, and RFC 3339 in UTC wherever they are shown or sent."""

import time
from datetime import UTC, datetime

from linger_agent.durations import describe


def stamp(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"


def moment_of(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def relative(text: str | None) -> str:
    """Such as "2027-01-04T02:00:00Z (in 15 minutes)"."""
    if text is None:
        return "never"
    left_s = moment_of(text) - time.time()
    when = f"in {describe(left_s)}" if left_s >= 0 else f"{describe(-left_s)} ago"
    return f"{text[:19]}Z ({when})"


def maybe_stamp(moment: float | None) -> str | None:
    return None if moment is None else stamp(moment)
