"""The spool's SQLite file: its format, its transactions, and named values in it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linger_agent.exits import Exit, Failure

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
            add_at REAL NOT NULL,
            due_at REAL NOT NULL DEFAULT 0,  -- When it is to be handed over next. 0 until it was.
            end_at REAL,  -- When it left the hand.
            alone INTEGER NOT NULL DEFAULT 0,  -- A handler failed on a batch that held it.
            fault TEXT,  -- How a handler last failed on it alone, as JSON.
            json TEXT NOT NULL
        )""",
        "CREATE INDEX events_by_id ON events (id)",
        "CREATE INDEX events_by_state ON events (state, end_at, due_at)",
        "CREATE INDEX events_by_item ON events (subject, item_version) WHERE item_version > 0",
        """CREATE TABLE once (
            key TEXT PRIMARY KEY,
            start_at REAL NOT NULL,
            exit INTEGER,  -- NULL until the outcome is known.
            pid INTEGER,
            birth TEXT  -- Tells that process from a later one with the same id.
        ) WITHOUT ROWID""",
        """CREATE TABLE timers (
            id TEXT PRIMARY KEY,
            prompt TEXT NOT NULL,
            due_at REAL NOT NULL,
            every_s REAL,  -- With neither this nor cron, it fires once.
            cron TEXT,
            zone TEXT,
            offset_s INTEGER NOT NULL,
            expire_at REAL,
            max_runs INTEGER,
            pid INTEGER,
            birth TEXT,  -- Tells that process from a later one with the same id.
            runs INTEGER NOT NULL,
            paused INTEGER NOT NULL
        )""",
        "CREATE INDEX timers_by_due ON timers (due_at) WHERE NOT paused",
        "CREATE INDEX timers_by_expiry ON timers (expire_at) WHERE paused",
        "CREATE INDEX timers_by_process ON timers (pid, birth) WHERE pid IS NOT NULL",
        """CREATE TABLE waits (
            id TEXT PRIMARY KEY,
            target TEXT NOT NULL,
            note TEXT NOT NULL,
            add_at REAL NOT NULL,
            recheck_at REAL,  -- NULL once it has passed, or the wait has ended.
            end_at REAL,
            reason TEXT,  -- Why it ended.
            event_uid TEXT  -- The event that carries its note.
        )""",
        "CREATE INDEX waits_by_target ON waits (target) WHERE end_at IS NULL",
        "CREATE INDEX waits_by_recheck ON waits (recheck_at) WHERE recheck_at IS NOT NULL",
        "CREATE INDEX waits_by_event ON waits (event_uid) WHERE event_uid IS NOT NULL",
    ]
]


class Store:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            path.touch(mode=0o600)
        self.db = sqlite3.connect(path, timeout=20, isolation_level=None)
        if self._version() != len(_MIGRATIONS):
            self._migrate(path)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Joins the one under way, if there is one."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def recall(self, name: str, default: Any = None) -> Any:
        stored = self.one("SELECT json FROM memory WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def remember(self, **values: object) -> None:
        with self.transaction():
            pairs = [(name, json.dumps(value)) for name, value in values.items()]
            self.db.executemany("REPLACE INTO memory VALUES (?, ?)", pairs)

    def one(self, query: str, *values: object) -> Any:
        # Fetching everything ends the statement, and with it its lock on the file.
        found = self.db.execute(query, values).fetchall()
        return found[0][0] if found else None

    def _version(self) -> int:
        return int(self.one("PRAGMA user_version"))

    def _migrate(self, path: Path) -> None:
        with self.transaction():
            if self._version() > len(_MIGRATIONS):
                detail = f"{path} was written by a newer `linger`. Upgrade this one."
                raise Failure(Exit.FAULT, "SPOOL_TOO_NEW", detail)
            for statements in _MIGRATIONS[self._version() :]:
                for statement in statements:
                    self.db.execute(statement)
            self.db.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")
