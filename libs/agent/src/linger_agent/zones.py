"""Time zones by name."""

import zoneinfo
from functools import cache


def zone_named(name: str) -> str:
    """The IANA name, however it was capitalized. Raises ValueError with a message for the user."""
    try:
        return _zones()[name.strip().lower().replace(" ", "_")]
    except KeyError:
        raise ValueError(f"{name[:80]!r} is not a time zone such as Asia/Shanghai or UTC") from None


@cache
def _zones() -> dict[str, str]:
    # "localtime" is a file beside the real zones, and means something else on each machine.
    return {name.lower(): name for name in zoneinfo.available_timezones() - {"localtime"}}
