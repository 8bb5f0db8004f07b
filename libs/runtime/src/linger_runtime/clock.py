"""Time, as whole microseconds since 1970. Names that hold it end in `_us`."""

import time
from datetime import timedelta

from google.protobuf.timestamp_pb2 import Timestamp

SECOND_US = 1_000_000
DAY_US = 86_400 * SECOND_US

# A reading of another clock is late by a round trip. Smaller differences are that noise.
_NOISE_US = 100_000


class Clock:
    """The database's clock, read without a query, so that replicas agree. Tests can move it."""

    def __init__(self) -> None:
        self._skew_us = 0
        self._advanced_us = 0

    def now_us(self) -> int:
        return time.time_ns() // 1000 + self._skew_us + self._advanced_us

    def follow(self, read_us: int, *, asked_us: int) -> None:
        """Agree with a reading of the database's clock that was asked for at `asked_us`."""
        reading_us = read_us + self._advanced_us
        now_us = self.now_us()
        if not asked_us - _NOISE_US <= reading_us <= now_us + _NOISE_US:
            self._skew_us += reading_us - now_us

    def advance(self, by: timedelta) -> None:
        self._advanced_us += microseconds(by)


def microseconds(duration: timedelta) -> int:
    return duration // timedelta(microseconds=1)


def timestamp(time_us: int) -> Timestamp:
    seconds, rest_us = divmod(time_us, SECOND_US)
    return Timestamp(seconds=seconds, nanos=rest_us * 1000)


def maybe_timestamp(time_us: int | None) -> Timestamp | None:
    return None if time_us is None else timestamp(time_us)


def next_version(version: int, now_us: int) -> int:
    """For an open item. From the clock, so that it keeps rising after its database is restored."""
    return max(version + 1, now_us)


def lag_s(since_us: int | None, now_us: int) -> float:
    return 0 if since_us is None else max(0, now_us - since_us) / SECOND_US
