"""Durations as people type them. The platform's settings use the same parser."""

import re
import unicodedata

_UNITS = {
    name: seconds
    for seconds, names in {
        0.001: "ms",
        1: "s sec secs second seconds 秒 秒钟",
        60: "m min mins minute minutes 分 分钟",
        3600: "h hr hrs hour hours 小时",
        86400: "d day days 天",
        604800: "w week weeks 周",
    }.items()
    for name in names.split()
}
_PART = r"\s*([0-9]{1,9}(?:\.[0-9]+)?)\s*([^\s0-9.]+)"


def parse_seconds(text: str) -> float:
    """Read "90s", "15 min", "1H" or "1h30m". Raises ValueError with a message for the user."""
    folded = unicodedata.normalize("NFKC", text).strip().lower()
    if folded == "0":
        return 0
    if folded.isdecimal():
        raise ValueError(
            f"{text!r} has no unit: write {folded}s, {folded}m, {folded}h or {folded}d"
        )
    parts = re.findall(_PART, folded)
    if not re.fullmatch(f"(?:{_PART})+", folded) or any(unit not in _UNITS for _, unit in parts):
        raise ValueError(f"{text!r} is not a duration such as 90s, 15m, 2h or 7d")
    return sum(float(number) * _UNITS[unit] for number, unit in parts)


def describe(seconds: float) -> str:
    """Round to the largest unit that fits twice: "90 seconds", "15 minutes"."""
    for size, unit in ((86400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{round(seconds / size)} {unit}"
    return "1 second" if 0 < seconds < 1.5 else f"{round(seconds)} seconds"


def spell(seconds: float) -> str:
    """Exactly, as it would be typed: "2h30m"."""
    left, text = round(seconds), ""
    for size, unit in ((86400, "d"), (3600, "h"), (60, "m"), (1, "s")):
        number, left = divmod(left, size)
        text += f"{number}{unit}" if number else ""
    return text or "0s"
