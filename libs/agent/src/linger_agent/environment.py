"""The command's settings."""

import os

from linger_agent.durations import parse_seconds
from linger_agent.exits import usage


def retry_delay_s() -> float:
    """How long after its first hand-over an unsettled event is handed over again."""
    return _seconds("LINGER_RETRY_DELAY", 20 * 60)


def request_timeout_s() -> float:
    """How long a request may take in all, beyond the time that it asked to wait."""
    return _seconds("LINGER_REQUEST_TIMEOUT", 15)


def _seconds(name: str, default: float) -> float:
    text = os.environ.get(name)
    try:
        seconds = parse_seconds(text) if text else default
    except ValueError as error:
        raise usage(f"{name}: {error}.") from None
    if not 0 < seconds <= 365 * 86400:
        raise usage(f"{name} must be above zero, and at most a year.")
    return seconds
