"""Waits: notes on what the agent expects. The spool gives each to the event that answers it."""

from typing import NamedTuple

from linger_agent.spool import REMEMBER_S, Event, Spool, local_event, target_of

FINISHED_STATES = ("completed", "failed", "cancelled")


class Wait(NamedTuple):
    id: str
    target: str
    note: str
    add_at: float
    recheck_at: float | None = None
    end_at: float | None = None
    reason: str | None = None
    event_uid: str | None = None


def select(spool: Spool, condition: str, *values: object) -> list[Wait]:
    query = f"SELECT * FROM waits WHERE {condition}"
    found = (Wait(*row) for row in spool.db.execute(query, values).fetchall())
    return sorted(found, key=lambda wait: wait.add_at)


def add(spool: Spool, wait: Wait) -> tuple[Wait, list[Event]]:
    """Returns the wait as it then stands, and the matching events that are in hand.

    One that was handed over already does not end the wait: an agent holds a task's selection for
    as long as it works, and may well wait for the buyer meanwhile.
    """
    now = wait.add_at
    with spool.transaction():
        spool.db.execute("DELETE FROM waits WHERE end_at < ?", [now - REMEMBER_S])
        spool.db.execute(f"INSERT INTO waits VALUES ({', '.join('?' * len(wait))})", wait)
        spool.note_progress()
        matching = [event for event in spool.in_hand() if target_of(event) == wait.target]
        if unshown := [event for event in matching if not event["attempt"]]:
            spool.end_wait(wait.id, "signalled", now, unshown[0]["uid"])
        elif wait.target.startswith("task/") and any(
            map(_ends_task, spool.ever_about(wait.target))
        ):
            spool.end_wait(wait.id, "task_finished", now)
        return select(spool, "id = ?", wait.id)[0], matching


def recheck_due(spool: Spool, now: float) -> None:
    """Each asks once. The wait stays open, so a late signal still comes with its note."""
    if due := select(spool, "recheck_at <= ?", now):
        spool.db.execute("UPDATE waits SET recheck_at = NULL WHERE recheck_at <= ?", [now])
        asks = (
            local_event("wait.due", wait.target, {"wait_id": wait.id, "note": wait.note}, wait.id)
            for wait in due
        )
        spool.add(asks, now)


def _ends_task(event: Event) -> bool:
    if event["type"] == "task.status_changed":
        return event["data"].get("state") in FINISHED_STATES
    return bool(event["type"] == "payment.released")
