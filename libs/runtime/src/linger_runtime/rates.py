"""A rate limit: a bucket that holds so many calls, and refills evenly over a period."""

import math
import re
from typing import Annotated, NamedTuple, Self

from pydantic import BeforeValidator
from pydantic_settings import NoDecode

from linger_agent.durations import describe, parse_seconds
from linger_runtime.clock import SECOND_US
from linger_runtime.refusals import Reason, Refusal


class Rate(NamedTuple):
    calls: int
    step_us: int  # How long one call takes to come back.

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read "60/1m" or "60/m"."""
        match = re.fullmatch(r"\s*([0-9]{1,12})\s*/\s*([0-9.]*)(.+)", text)
        if match is None or int(match[1]) == 0:
            raise ValueError(f"{text!r} is not a rate such as 60/1m")
        period_us = parse_seconds((match[2] or "1") + match[3]) * SECOND_US
        if not 0 < period_us < 2**53:
            raise ValueError(f"{text!r} has a period that is zero or too long")
        return cls(int(match[1]), max(1, int(period_us) // int(match[1])))

    @property
    def period_us(self) -> int:
        return self.calls * self.step_us

    def charge(self, full_us: int, now_us: int) -> int | Refusal:
        """For a bucket that is whole again at `full_us`: when it will be, after one more call."""
        empty_us = now_us + self.period_us
        after_us = min(max(full_us, now_us), empty_us) + self.step_us
        return after_us if after_us <= empty_us else self.refusal(after_us - empty_us)

    def refusal(self, wait_us: int) -> Refusal:
        wait_s = max(1, math.ceil(wait_us / SECOND_US))
        limit = f"{self.calls} in {describe(self.period_us / SECOND_US)}"
        window_s = str(max(1, round(self.period_us / SECOND_US)))
        detail = f"Too many calls: the limit is {limit}. Try again in {describe(wait_s)}."
        return Refusal(
            Reason.RATE_LIMITED, detail, wait_s, limit=str(self.calls), window_seconds=window_s
        )


def _parse(value: object) -> object:
    return Rate.parse(value) if isinstance(value, str) else value


RateSetting = Annotated[Rate, NoDecode, BeforeValidator(_parse)]

READ_RATE = Rate.parse("60/1m")
WRITE_RATE = Rate.parse("120/1m")
