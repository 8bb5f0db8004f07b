"""The spool: the events that were fetched, and what became of each."""

import json
import time
from collections.abc import Iterable, Sequence
from typing import Any

from linger_agent import times
from linger_agent.store import Store

Event = dict[str, Any]

MAX_ATTEMPTS = 4
URGENT_TYPE = "task.deadline_warning"
_HINT_TYPE = "external.wake"

# The ids of events that have none of their own in the mailbox start above this.
LOCAL_IDS = 1_000_000_000

# Settled events are remembered this long, so that a restored backup does not repeat them.
REMEMBER_S = 90 * 86400

_IN_HAND = "state = 'in_hand' AND end_at IS NULL"
_NOTES = (
    "SELECT json_group_array(json_object('id', id, 'for', target, 'note', note)) FROM waits"
    " WHERE event_uid = events.uid"
)


def local_event(kind: str, subject: str, data: dict[str, Any], uid: str) -> Event:
    return {
        "id": None,
        "uid": uid,
        "type": kind,
        "time": times.stamp(time.time()),
        "subject": subject,
        "source": "linger",
        "authority": "local",
        "data": data,
    }


def target_of(event: Event) -> str | None:
    """The waits that it answers are those for this. A subject alone cannot pass for the owner."""
    if event["type"] == "owner.message":
        return "owner"
    return None if event["type"] == "wait.due" or event["subject"] == "owner" else event["subject"]


class Spool(Store):
    def add(self, events: Iterable[Event], now: float) -> None:
        """Take in hand those that are new. One that was seen before keeps its state."""
        with self.transaction():
            self.db.execute(
                "DELETE FROM events WHERE state = 'settled' AND end_at < ?", [now - REMEMBER_S]
            )
            unshown = f"SELECT subject FROM events WHERE {_IN_HAND} AND due_at = 0 AND type = ?"
            hinted = {subject for (subject,) in self.db.execute(unshown, [_HINT_TYPE])}
            for event in events:
                if self.one("SELECT 1 FROM events WHERE uid = ?", event["uid"]):
                    continue
                is_hint = event["type"] == _HINT_TYPE
                # One "look again" that has yet to be shown says as much as many.
                if is_hint and event["subject"] in hinted:
                    self._insert(event, now, "settled")
                    continue
                self._insert(event, now, "in_hand")
                self.end_waits(target_of(event), "signalled", now, event["uid"])
                if is_hint:
                    hinted.add(event["subject"])

    def end_waits(
        self, target: str | None, reason: str, now: float, event_uid: str | None = None
    ) -> None:
        query = "SELECT id FROM waits WHERE target = ? AND end_at IS NULL"
        with self.transaction():
            for (wait_id,) in self.db.execute(query, [target]).fetchall():
                self.end_wait(wait_id, reason, now, event_uid)

    def end_wait(self, wait_id: str, reason: str, now: float, event_uid: str | None = None) -> None:
        """Its `wait.due`, whose uid is the wait's id, has nothing left to ask."""
        with self.transaction():
            self.db.execute(
                "UPDATE waits SET end_at = ?, reason = ?, event_uid = ?, recheck_at = NULL"
                " WHERE id = ?",
                [now, reason, event_uid, wait_id],
            )
            self.withdraw([{"uid": wait_id}], now)

    def has_seen(self, subject: str, item_version: int) -> bool:
        query = "SELECT 1 FROM events WHERE subject = ? AND item_version > 0 AND item_version >= ?"
        return bool(self.one(query, subject, item_version))

    def next_due_at(self) -> float | None:
        due_at: float | None = self.one(
            f"SELECT due_at FROM events WHERE {_IN_HAND} AND attempts < ? ORDER BY due_at LIMIT 1",
            MAX_ATTEMPTS,
        )
        return due_at

    def due(self, now: float, limit: int) -> list[Event]:
        """What to hand over, oldest first. If not all fit, deadline warnings are among them."""
        return self._events(
            f"WHERE place IN (SELECT place FROM events WHERE {_IN_HAND} AND due_at <= ?"
            " AND attempts < ? ORDER BY type != ?, place LIMIT ?) ORDER BY place",
            [now, MAX_ATTEMPTS, URGENT_TYPE, limit],
            attempt="attempts + 1",
        )

    def count_due(self, now: float) -> int:
        query = f"SELECT count(*) FROM events WHERE {_IN_HAND} AND due_at <= ? AND attempts < ?"
        return int(self.one(query, now, MAX_ATTEMPTS))

    def note_handed_over(self, events: Sequence[Event], now: float, first_delay_s: float) -> None:
        """Each further wait is twice the one before."""
        with self.transaction():
            start = max([now, *self.stops().values()])
            self.db.executemany(
                "UPDATE events SET due_at = ? + ? * (1 << attempts), attempts = attempts + 1"
                " WHERE uid = ?",
                [(start, first_delay_s, event["uid"]) for event in events],
            )

    def stops(self) -> dict[str, float]:
        """Until when each cause, such as "busy" or a live run, stops the clock."""
        return dict(self.recall("stops", {}))

    def stand_still(self, cause: str, now: float, *, until: float | None) -> None:
        """Stop the clock of what was handed over, in place of any earlier stop for this cause."""
        with self.transaction():
            before = self.stops()
            after = {name: end for name, end in (before | {cause: until}).items() if end}
            self.db.execute(
                f"UPDATE events SET due_at = ?2 + max(0, due_at - ?1) WHERE {_IN_HAND}"
                " AND due_at > 0 AND ?1 != ?2",
                [max([now, *before.values()]), max([now, *after.values()])],
            )
            self.remember(stops=after)

    def change(self, events: Iterable[Event], assignments: str, *values: object) -> None:
        """Set columns of those that are still in hand."""
        with self.transaction():
            self.db.executemany(
                f"UPDATE events SET {assignments} WHERE uid = ? AND state = 'in_hand'",
                [(*values, event["uid"]) for event in events],
            )

    def bury_exhausted(self, now: float) -> None:
        """Events whose last hand-over has also gone unanswered become dead letters."""
        self.db.execute(
            f"UPDATE events SET state = 'dead', end_at = ?1 WHERE {_IN_HAND} AND due_at <= ?1"
            " AND attempts >= ?2",
            [now, MAX_ATTEMPTS],
        )

    def find(self, name: int | str) -> Event | None:
        """By id or by uid. Of several with one id, at most one is unsettled, and that is meant."""
        column = "id" if isinstance(name, int) else "uid"
        found = self._events(f"WHERE {column} = ? ORDER BY state = 'settled' LIMIT 1", [name])
        return found[0] if found else None

    def settle(self, events: Sequence[Event], now: float) -> None:
        with self.transaction():
            self.withdraw(events, now)
            if events:
                self.remember(settled_at=now)

    def note_progress(self) -> None:
        """Work that settles nothing, such as accepting a task, still shows that the model runs."""
        self.remember(progress_at=time.time())

    def withdraw(self, events: Iterable[Event], now: float) -> None:
        """Settle them, without counting it as work done."""
        self.db.executemany(
            "UPDATE events SET state = 'settled', end_at = ? WHERE uid = ? AND state != 'settled'",
            [(now, event["uid"]) for event in events],
        )

    def revive(self, events: Sequence[Event], now: float) -> None:
        """Take dead letters in hand again, as if they had just come."""
        with self.transaction():
            self.db.executemany(
                "UPDATE events SET state = 'in_hand', end_at = NULL, attempts = 0, due_at = 0,"
                " add_at = ?, alone = 1, fault = NULL WHERE uid = ?",
                [(now, event["uid"]) for event in events],
            )

    def dead_letters(self, limit: int = -1) -> list[Event]:
        """Newest first, each with how it died under `death`."""
        query = "SELECT json, attempts, add_at, end_at, fault FROM events WHERE state = 'dead'"
        found = self.db.execute(f"{query} ORDER BY end_at DESC, place DESC LIMIT ?", [limit])
        return [
            json.loads(text)
            | {"attempt": attempts}
            | {"death": _death(json.loads(fault or "{}"), attempts, add_at, end_at)}
            for text, attempts, add_at, end_at, fault in found.fetchall()
        ]

    def waiting_since(self) -> float | None:
        since: float | None = self.one(f"SELECT min(add_at) FROM events WHERE {_IN_HAND}")
        return since

    def in_hand(self) -> list[Event]:
        return self._events(f"WHERE {_IN_HAND} ORDER BY place", [])

    def about(self, subject: str) -> list[Event]:
        """Those that are not settled, dead letters included."""
        clause = "WHERE state IN ('in_hand', 'dead') AND subject = ? ORDER BY place"
        return self._events(clause, [subject])

    def ever_about(self, subject: str) -> list[Event]:
        return self._events("WHERE subject = ? ORDER BY place", [subject])

    def history(self, limit: int, state: str | None) -> list[Event]:
        """The latest events, oldest first, each with its `state`."""
        clause = "WHERE ?1 IS NULL OR state = ?1 ORDER BY place DESC LIMIT ?2"
        return self._events(clause, [state, limit], with_state=True)[::-1]

    def count(self, state: str) -> int:
        return int(self.one("SELECT count(*) FROM events WHERE state = ?", state))

    def _insert(self, event: Event, now: float, state: str) -> None:
        stored = event | {"id": self._free_id(event["id"])}
        self.db.execute(
            "INSERT INTO events (id, uid, type, subject, item_version, state, add_at, end_at, json)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                *(stored[name] for name in ("id", "uid", "type", "subject")),
                event.get("item_version", 0),
                state,
                now,
                None if state == "in_hand" else now,
                json.dumps(stored, ensure_ascii=False),
            ],
        )

    def _free_id(self, wanted: int | None) -> int:
        # After a restore the mailbox gives out ids again, and `ack ID` must stay unambiguous.
        taken = "SELECT 1 FROM events WHERE id = ? AND state != 'settled'"
        if wanted is not None and not self.one(taken, wanted):
            return wanted
        return max(LOCAL_IDS, self.one("SELECT max(id) FROM events") or 0) + 1

    def _events(
        self, clause: str, values: list[Any], attempt: str = "attempts", with_state: bool = False
    ) -> list[Event]:
        query = f"SELECT json, {attempt}, state, ({_NOTES}) FROM events {clause}"
        return [
            json.loads(text)
            | {"attempt": number}
            | ({"state": state} if with_state else {})
            | ({"waits": json.loads(notes)} if notes != "[]" else {})
            for text, number, state, notes in self.db.execute(query, values)
        ]


def _death(fault: dict[str, Any], attempts: int, add_at: float, end_at: float) -> dict[str, Any]:
    return {
        "error_class": fault.get("kind", "unsettled"),
        "error": fault.get("text", "It was handed over, and nobody settled it."),
        "run": fault.get("run"),
        "attempts": attempts,
        "fetch_time": times.stamp(add_at),
        "death_time": times.stamp(end_at),
    }
