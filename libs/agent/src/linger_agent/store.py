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
            exit INTEGER  -- NULL until the outcome is known.
        ) WITHOUT ROWID""",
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
