"""runs: the journal."""

import statistics
from argparse import Namespace
from collections import Counter
from typing import Any

from linger_agent import journal, output
from linger_agent.arguments import command, count, flag, option
from linger_agent.home import Home


@command(
    "runs --stats",
    "show the latest rounds of `run` and `poll`",
    option("--limit", "how many (20)", type=count, default=20, metavar="N"),
    flag("--stats", "sum up the whole journal"),
)
def runs(home: Home, arguments: Namespace) -> None:
    entries = journal.read(home.path)
    if arguments.stats:
        figures = _stats(entries)
        lines = (f"{name.replace('_', ' ')}: {output.as_json(n)}" for name, n in figures.items())
        output.answer(arguments, figures, *lines)
    else:
        latest = entries[-arguments.limit :]
        output.answer(
            arguments, {"runs": latest}, *map(_describe, latest) if latest else ["None yet."]
        )


def _describe(entry: dict[str, Any]) -> str:
    line = (
        "{time} {command} {trigger}: exit {exit}, {events} events, {duration_seconds} s, "
        "{lock_wait_seconds} s for the lock"
    ).format_map(entry)
    named = f" ({entry['name']})" if entry["name"] else ""
    return line + named + (f", {output.as_json(entry['note'])}" if entry["note"] else "")


def _stats(entries: list[dict[str, Any]]) -> dict[str, Any]:
    def median(name: str, among: list[dict[str, Any]]) -> float | None:
        return round(statistics.median(each[name] for each in among), 3) if among else None

    woken = [entry for entry in entries if entry["wake_ups"]]
    return {
        "rounds": len(entries),
        "polls": sum(entry["exit"] not in (2, 75) for entry in entries),
        "wake_ups": sum(entry["wake_ups"] for entry in entries),
        "by_exit": Counter("killed" if e["exit"] is None else str(e["exit"]) for e in entries),
        "by_trigger": Counter(entry["trigger"] for entry in entries),
        "median_duration_seconds": median("duration_seconds", entries),
        "median_woken_duration_seconds": median("duration_seconds", woken),
        "median_lock_wait_seconds": median("lock_wait_seconds", entries),
    }
