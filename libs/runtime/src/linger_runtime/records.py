"""A table whose rows are read into structs, changed in memory, and saved a batch at a time."""

import base64
from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeVar

import msgspec
import sqlalchemy as sa
from google.protobuf.message import Message

from linger_runtime.dialects import insert_from, rows, upsert_from

M = TypeVar("M", bound=Message)


class Record(msgspec.Struct, array_like=True, gc=False):
    """A row, with its table's columns in their order."""


def pack(message: Message) -> str:
    """For a text column, since rows travel as JSON."""
    return base64.b64encode(message.SerializeToString()).decode()


def unpack(text: str, kind: type[M]) -> M:
    return kind.FromString(base64.b64decode(text))


R = TypeVar("R", bound=Record)

# A primary key: its one value, or a tuple of them.
Key = str | tuple[Any, ...]


class Records(Generic[R]):
    def __init__(self, table: sa.Table, record: type[R]) -> None:
        self.table = table
        self._record = record
        key = list(table.primary_key)
        wanted = sa.select(rows("keys", **{column.name: column.type for column in key}))
        self._find = sa.select(table).where((sa.tuple_(*key) if key[1:] else key[0]).in_(wanted))
        self._lock = self._find.order_by(*key).with_for_update(key_share=True)
        self._add = insert_from(table).on_conflict_do_nothing().returning(key[0])
        self._save = upsert_from(table)

    def select(self, conn: sa.Connection, query: sa.Executable, **values: object) -> list[R]:
        return [self._record(*row) for row in conn.execute(query, values).all()]

    def find(self, conn: sa.Connection, keys: Iterable[Key]) -> list[R]:
        return self._by_key(conn, self._find, keys)

    def lock(self, conn: sa.Connection, keys: Iterable[Key]) -> list[R]:
        """Always in sorted order, so that writers cannot deadlock."""
        return self._by_key(conn, self._lock, keys)

    def after(self, conn: sa.Connection, cursor: str, limit: int) -> list[R]:
        """Lock the next page of a walk over the whole table, by `id`."""
        query = sa.select(self.table).where(self.table.c.id > cursor).order_by(self.table.c.id)
        return self.select(conn, query.limit(limit).with_for_update(key_share=True))

    def add(self, conn: sa.Connection, records: Iterable[R]) -> Sequence[Any]:
        """Insert those that are new, and return the first column of their keys."""
        ordered = sorted(records, key=lambda record: msgspec.structs.astuple(record)[0])
        return conn.scalars(self._add, {"rows": ordered}).all() if ordered else []

    def save(self, conn: sa.Connection, locked: Iterable[R]) -> None:
        if records := list(locked):
            conn.execute(self._save, {"rows": records})

    def _by_key(self, conn: sa.Connection, query: sa.Executable, keys: Iterable[Key]) -> list[R]:
        wanted = [(key,) if isinstance(key, str) else key for key in keys]
        return self.select(conn, query, keys=wanted) if wanted else []
