"""Cron expressions, read as Debian's cron reads them."""

import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

_ANY_START = datetime(2000, 1, 1, tzinfo=UTC)
_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def parse(text: str) -> str:
    """The five fields. Raises ValueError with a message for the user."""
    expression = " ".join(unicodedata.normalize("NFKC", text[:500]).split())
    expression = _NAMED.get(expression.lower(), expression)
    # Schedulers disagree on what a sixth field means.
    fault = "it needs five fields: minute, hour, day of month, month and day of week"
    try:
        if expression.count(" ") == 4 and len(text) <= 500:
            next(CronSim(expression, _ANY_START))
            return expression
    except CronSimError as error:
        fault = str(error).lower()
    except (StopIteration, ValueError):
        fault = "no time matches it"
    raise ValueError(f"{text[:80]!r} is not a cron expression such as '0 3 * * *': {fault}")


def slots_after(expression: str, zone: str, moment: float) -> Iterator[float]:
    """All are in seconds since 1970."""
    slots = CronSim(expression, datetime.fromtimestamp(moment, ZoneInfo(zone)))
    # In the hour that happens twice, the next slot on the clock's face can be in the past.
    return (slot.timestamp() for slot in slots if slot.timestamp() > moment)


def next_after(expression: str, zone: str, moment: float) -> float:
    return next(slots_after(expression, zone, moment))


def is_crowded(expression: str) -> bool:
    """Whether it runs only on the hour or the half hour, when everybody's jobs do."""
    return CronSim(expression, _ANY_START).minutes <= {0, 30}
