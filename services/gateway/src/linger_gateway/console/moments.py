"""Times as an owner reads them, and the last 24 hours as a strip."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from babel.dates import format_datetime, format_timedelta
from babel.units import format_unit

from linger_gateway.schemas import Period

STRIP_WIDTH = 1440  # A unit for each minute.
_THINNEST = 8  # So that a short outage still shows on a phone.
_UNITS = {86_400: "day", 3600: "hour", 60: "minute", 1: "second"}
_PATTERNS = {"en": "d MMM y, HH:mm", "zh_CN": "y年M月d日 HH:mm"}


class Bar(NamedTuple):
    x: int
    width: int
    up: bool


class Strip(NamedTuple):
    bars: list[Bar]
    down_s: float


class Moments:
    def __init__(self, locale: str, zone: str) -> None:
        self.zone = zone
        self._locale = locale
        self._now = datetime.now(UTC)

    def clock(self, moment: datetime | str) -> str:
        moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        pattern = _PATTERNS[self._locale]
        return format_datetime(moment, pattern, ZoneInfo(self.zone), self._locale)

    def ago(self, moment: datetime) -> str:
        return _spell(min(-1, round((moment - self._now).total_seconds())), self._locale, True)

    def span(self, seconds: float) -> str:
        return _spell(round(seconds), self._locale, False)

    def exactly(self, seconds: int) -> str:
        """For a duration that somebody chose: in the largest unit that divides it."""
        size, unit = next(each for each in _UNITS.items() if seconds % each[0] == 0)
        return _count(seconds // size, unit, self._locale)

    def is_past(self, moment: datetime) -> bool:
        return moment <= self._now

    def strip(self, history: Iterable[Period]) -> Strip:
        """The bars that are down come last, so that they are drawn on top."""
        start, bars, down_s = self._now - timedelta(days=1), [], 0.0
        for period in history:
            end_s = (min(period.end_time or self._now, self._now) - start).total_seconds()
            start_s = min(max(0, (period.start_time - start).total_seconds()), end_s)
            if end_s > 0:
                width = max(_THINNEST, round(end_s / 60) - round(start_s / 60))
                bars.append(Bar(min(round(start_s / 60), STRIP_WIDTH - width), width, period.up))
                down_s += 0 if period.up else end_s - start_s
        return Strip(sorted(bars, key=lambda bar: not bar.up), down_s)


@lru_cache(4096)
def _spell(seconds: int, locale: str, with_direction: bool) -> str:
    return _spaced(
        format_timedelta(seconds, threshold=1.5, add_direction=with_direction, locale=locale)
    )


@lru_cache(4096)
def _count(number: int, unit: str, locale: str) -> str:
    return _spaced(format_unit(number, f"duration-{unit}", locale=locale))


def _spaced(text: str) -> str:
    """The Chinese pages set a space between a number and its unit, which Babel does not."""
    return re.sub(r"(?<=\d)(?=[^\d\s,.])", " ", text)
