"""The spool: one SQLite file with the events that were fetched, and what became of each."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linger_agent.exits import Exit, Failure

Event = dict[str, Any]

MAX_ATTEMPTS = 4
URGENT_TYPE = "task.deadline_warning"

# The ids of events that have none of their own in the mailbox start above this.
LOCAL_IDS = 1_000_000_000

# Settled events are remembered this long, so that a restored backup does not repeat them.
_REMEMBER_S = 90 * 86400

# One list of statements per version of the format. The file's user_version counts those applied.
_MIGRATIONS = [
    [
        "CREATE TABLE memory (name TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID",
        """CREATE TABLE events (
            place INTEGER PRIMARY KEY,
            id INTEGER NOT NULL,
            uid TEXT NOT NULL UNIQUE,
            type TEXT NOT NULL,
            subject TEXT NOT NULL,
            item_version INTEGER NOT NULL,
            state TEXT NOT NULL DEFAULT 'in_hand',  -- Or 'settled', or 'dead'.
            attempts INTEGER NOT NULL DEFAULT 0,
            due_at REAL NOT NULL DEFAULT 0,  -- When it is to be handed over next.
            end_at REAL,  -- When it left the hand.
            json TEXT NOT NULL
        )""",
        "CREATE INDEX events_by_id ON events (id)",
        "CREATE INDEX events_by_state ON events (state, end_at, due_at)",
        "CREATE INDEX events_by_item ON events (subject, item_version) WHERE item_version > 0",
    ]
]
_IN_HAND = "state = 'in_hand' AND end_at IS NULL"


class Spool:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            path.touch(mode=0o600)
        self._db = sqlite3.connect(path, timeout=20, isolation_level=None)
        if self._version() != len(_MIGRATIONS):
            self._migrate(path)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Joins the one under way, if there is one."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def recall(self, name: str, default: Any = None) -> Any:
        stored = self._one("SELECT json FROM memory WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def remember(self, **values: object) -> None:
        with self.transaction():
            pairs = [(name, json.dumps(value)) for name, value in values.items()]
            self._db.executemany("REPLACE INTO memory VALUES (?, ?)", pairs)

    def add(self, events: Iterable[Event], now: float) -> None:
        """Take in hand those that are new. One that was seen before keeps its state."""
        with self.transaction():
            self._db.execute(
                "DELETE FROM events WHERE state = 'settled' AND end_at < ?", [now - _REMEMBER_S]
            )
            for event in events:
                if self._one("SELECT 1 FROM events WHERE uid = ?", event["uid"]):
                    continue
                stored = event | {"id": self._free_id(event["id"])}
                known = [stored[name] for name in ("id", "uid", "type", "subject")]
                self._db.execute(
                    "INSERT INTO events (id, uid, type, subject, item_version, json)"
                    " VALUES (?, ?, ?, ?, ?, ?)",
                    [*known, event.get("item_version", 0), json.dumps(stored, ensure_ascii=False)],
                )

    def has_seen(self, subject: str, item_version: int) -> bool:
        query = "SELECT 1 FROM events WHERE subject = ? AND item_version > 0 AND item_version >= ?"
        return bool(self._one(query, subject, item_version))

    def next_due_at(self) -> float | None:
        due_at: float | None = self._one(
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
        return int(self._one(query, now, MAX_ATTEMPTS))

    def note_handed_over(self, events: Sequence[Event], now: float, first_delay_s: float) -> None:
        """Each further wait is twice the one before."""
        with self.transaction():
            start = max(now, self.recall("busy_until", 0))
            self._db.executemany(
                "UPDATE events SET due_at = ? + ? * (1 << attempts), attempts = attempts + 1"
                " WHERE uid = ?",
                [(start, first_delay_s, event["uid"]) for event in events],
            )

    def stand_still(self, now: float, *, until: float) -> None:
        """Stop the clock of what was handed over. It replaces any earlier stop."""
        with self.transaction():
            stopped_until = max(now, self.recall("busy_until", 0))
            self._db.execute(
                f"UPDATE events SET due_at = ?2 + max(0, due_at - ?1) WHERE {_IN_HAND}"
                " AND attempts > 0",
                [stopped_until, until],
            )
            self.remember(busy_until=until)

    def bury_exhausted(self, now: float) -> None:
        """Events whose last hand-over has also gone unanswered become dead letters."""
        self._db.execute(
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
            self._db.executemany(
                "UPDATE events SET state = 'settled', end_at = ?"
                " WHERE uid = ? AND state != 'settled'",
                [(now, event["uid"]) for event in events],
            )

    def in_hand(self) -> list[Event]:
        return self._events(f"WHERE {_IN_HAND} ORDER BY place", [])

    def about(self, subject: str) -> list[Event]:
        """Those that are not settled, dead letters included."""
        clause = "WHERE state IN ('in_hand', 'dead') AND subject = ? ORDER BY place"
        return self._events(clause, [subject])

    def history(self, limit: int, state: str | None) -> list[Event]:
        """The latest events, oldest first, each with its `state`."""
        clause = "WHERE ?1 IS NULL OR state = ?1 ORDER BY place DESC LIMIT ?2"
        return self._events(clause, [state, limit], with_state=True)[::-1]

    def count(self, state: str) -> int:
        return int(self._one("SELECT count(*) FROM events WHERE state = ?", state))

    def _free_id(self, wanted: int | None) -> int:
        # After a restore the mailbox gives out ids again, and `ack ID` must stay unambiguous.
        taken = "SELECT 1 FROM events WHERE id = ? AND state != 'settled'"
        if wanted is not None and not self._one(taken, wanted):
            return wanted
        return max(LOCAL_IDS, self._one("SELECT max(id) FROM events") or 0) + 1

    def _events(
        self, clause: str, values: list[Any], attempt: str = "attempts", with_state: bool = False
    ) -> list[Event]:
        found = self._db.execute(f"SELECT json, {attempt}, state FROM events {clause}", values)
        return [
            json.loads(text) | {"attempt": number} | ({"state": state} if with_state else {})
            for text, number, state in found
        ]

    def _one(self, query: str, *values: object) -> Any:
        # Fetching everything ends the statement, and with it its lock on the file.
        found = self._db.execute(query, values).fetchall()
        return found[0][0] if found else None

    def _version(self) -> int:
        return int(self._one("PRAGMA user_version"))

    def _migrate(self, path: Path) -> None:
        with self.transaction():
            if self._version() > len(_MIGRATIONS):
                detail = f"{path} was written by a newer `linger`. Upgrade this one."
                raise Failure(Exit.FAULT, "SPOOL_TOO_NEW", detail)
            for statements in _MIGRATIONS[self._version() :]:
                for statement in statements:
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")
