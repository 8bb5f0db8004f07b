"""Who is to blame when a handler fails: an event, or the handler itself.

A batch that fails blames nobody, and its events are tried alone later. An event that fails alone
is blamed, unless another event failed just before it. Then the handler is broken, and it is paused.
"""

import json
import time
from typing import Any

from linger_agent import workload
from linger_agent.handlers import Fault
from linger_agent.spool import MAX_ATTEMPTS, URGENT_TYPE, Event, Spool

PRESSING_TYPES = (URGENT_TYPE, "owner.message")

_MAX_PAUSE_S = 4 * 3600
_STATES = (
    "SELECT uid, alone, coalesce(json_extract(fault, '$.at'), 0) FROM events"
    " WHERE state = 'in_hand' AND end_at IS NULL"
)


class Triage:
    """For one run's name, whose lock is held."""

    def __init__(self, spool: Spool, name: str, delay_s: float) -> None:
        self._spool = spool
        self._name = name
        self._delay_s = delay_s
        # `worked`: its last call succeeded. `failed`: the event on which that failed alone.
        # `refund`: that failure was counted, though nothing had shown the handler to work.
        # `pauses`: how many in a row. `resume_at`: the end of the last.
        self._handler: dict[str, Any] = spool.recall(f"handler/{name}", {})

    def pause_left_s(self) -> float:
        left_s: float = self._handler.get("resume_at", 0) - time.time()
        return left_s if 0 < left_s <= _MAX_PAUSE_S else 0

    def end_rest_if_urgent(self) -> None:
        """New mail that cannot wait is worth one trial call."""
        fresh = "SELECT 1 FROM events WHERE state = 'in_hand' AND due_at = 0 AND type IN (?, ?)"
        if self.pause_left_s() and self._spool.one(fresh, *PRESSING_TYPES):
            self._save(**self._handler | {"resume_at": 0})

    def unsettled(self, events: list[Event]) -> list[Event]:
        in_hand = {uid for uid, *_ in self._spool.db.execute(_STATES).fetchall()}
        return [event for event in events if event["uid"] in in_hand]

    def next_group(self, waiting: list[Event], limit: int) -> list[Event]:
        states = {uid: state for uid, *state in self._spool.db.execute(_STATES).fetchall()}
        left = [event for event in waiting if event["uid"] in states]
        if self.pause_left_s():
            return []
        together = [event for event in left if not states[event["uid"]][0]]
        if together and not self._handler.get("pauses"):
            return together[:limit]
        return sorted(left, key=lambda event: states[event["uid"]][1])[:1]  # They take turns.

    def begin(self, group: list[Event]) -> None:
        """As if it will fail, since a run that is killed notes nothing afterwards."""
        with self._spool.transaction():
            self._spool.note_handed_over(group, time.time(), self._delay_s)
            self._spool.change(group, "alone = 1")

    def succeeded(self, group: list[Event]) -> None:
        with self._spool.transaction():
            workload.note_call(self._spool, failed=False)
            self._spool.change(group, "alone = 0, fault = NULL")
            if self._handler.get("pauses"):  # So their batch failed through no fault of theirs.
                self._spool.db.execute(
                    "UPDATE events SET alone = 0 WHERE state = 'in_hand' AND fault IS NULL"
                )
            self._save(worked=True)

    def failed(self, group: list[Event], fault: Fault) -> None:
        with self._spool.transaction():
            workload.note_call(self._spool, failed=True)
            if fault.kind == "not_started":  # It saw no event, and trying again costs nothing.
                self.withdraw(group)
            elif len(group) > 1:
                self._fail_batch(group, fault)
            else:
                self._fail_one(group[0], fault)

    def withdraw(self, group: list[Event]) -> None:
        """As if the call had not been made."""
        self._spool.change(group, "attempts = attempts - 1, due_at = 0, alone = fault IS NOT NULL")

    def _fail_batch(self, group: list[Event], fault: Fault) -> None:
        self._spool.change(group, "attempts = attempts - 1")
        if fault.kind == "rejected":
            return
        if self._handler.get("failed"):
            self._pause(None)
        else:
            self._save()

    def _fail_one(self, event: Event, fault: Fault) -> None:
        now = time.time()
        noted = json.dumps(fault._asdict() | {"run": self._name, "at": now})
        self._spool.change([event], "fault = ?", noted)
        another_failed = self._handler.get("failed") not in (None, event["uid"])
        if fault.kind == "rejected":
            self._spool.change([event], "state = 'dead', end_at = ?", now)
            self._save(worked=True)
        elif another_failed:
            self._spool.change([event], "attempts = attempts - 1")
            self._pause(event["uid"])
        elif event["attempt"] >= MAX_ATTEMPTS and fault.kind != "unsettled":
            self._spool.change([event], "state = 'dead', end_at = ?", now)
            self._save()
        else:
            self._save(failed=event["uid"], refund=not self._handler.get("worked"))

    def _pause(self, failed: str | None) -> None:
        if self._handler.get("refund"):
            self._spool.change(
                [{"uid": self._handler["failed"]}], "attempts = max(0, attempts - 1)"
            )
        pauses = self._handler.get("pauses", 0)
        pause_s = min(self._delay_s * 2 ** min(pauses, 30), _MAX_PAUSE_S)
        failed = failed or self._handler["failed"]
        self._save(failed=failed, pauses=pauses + 1, resume_at=time.time() + pause_s)

    def _save(self, **state: object) -> None:
        self._handler = state
        self._spool.remember(**{f"handler/{self._name}": state})
