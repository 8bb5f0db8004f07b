"""`poll --for`: the verdicts that agent runtimes read. Neither takes exit 1 to mean work."""

from collections import Counter
from contextlib import suppress

from linger_agent import briefing, output
from linger_agent.exits import Failure
from linger_agent.hints import HINTS
from linger_agent.spool import Event

# The key of each runtime's verdict, in a last line of JSON.
VERDICTS = {"hermes": "wakeAgent", "openclaw": "fire"}


def wake(runtime: str, events: list[Event]) -> None:
    """Only ids, known types and counts: a stranger's text could pass for a verdict."""
    types = Counter(e["type"] if e["type"] in HINTS else "other" for e in events)
    counts = ", ".join(f"{number} {name}" for name, number in types.items())
    ids = " ".join(str(int(event["id"])) for event in events)
    summary = f"Linger has {briefing.count(len(events), 'event')} for you: {counts}. Ids: {ids}."
    output.show(output.as_json({VERDICTS[runtime]: True, "message": summary}))


def stay_idle(runtime: str) -> None:
    with suppress(Failure):
        output.show(output.as_json({VERDICTS[runtime]: False}))
