"""All that differs between SQLite and PostgreSQL, so that each store is written once."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import msgspec
import psycopg
import sqlalchemy as sa
from psycopg import sql
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeEngine

from linger_runtime.settings import SetupError

# Text that is compared byte by byte: the same order on both engines, and faster.
KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

# SQLite numbers rows by itself only in a column of exactly this type.
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class Dialect(Protocol):
    """One database, and how to talk to it. Drivers run in autocommit: we say BEGIN ourselves."""

    engine: sa.Engine
    writers: int
    readers: int
    begin_migration: str

    def begin(self, conn: sa.Connection, *, writing: bool) -> None: ...

    def create_if_missing(self) -> None: ...

    def now_us(self, conn: sa.Connection) -> int: ...

    def socket_of(self, conn: sa.Connection) -> int | None: ...


class Sqlite:
    writers = 1  # There can be only one, and queueing is fairer than SQLite's sleep and retry.
    readers = 3
    begin_migration = "BEGIN IMMEDIATE"

    def __init__(self, path: Path) -> None:
        self._path = path
        self.engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"isolation_level": None, "timeout": 30},
            pool_size=self.writers + self.readers,
            hide_parameters=True,
        )
        sa.event.listen(self.engine, "connect", self._configure)

    @staticmethod
    def _configure(connection: sqlite3.Connection, _: object) -> None:
        # FULL syncs every commit. On macOS only fullfsync reaches the disk itself.
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            "PRAGMA cache_size = -32000; PRAGMA temp_store = MEMORY"
        )

    def begin(self, conn: sa.Connection, *, writing: bool) -> None:
        conn.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    def create_if_missing(self) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise SetupError(f"Linger needs SQLite 3.35 or later, not {sqlite3.sqlite_version}.")
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(mode=0o600)

    def now_us(self, conn: sa.Connection) -> int:
        return time.time_ns() // 1000  # It runs in this process.

    def socket_of(self, conn: sa.Connection) -> None:
        return None

    def __str__(self) -> str:
        return str(self._path)


class Postgres:
    writers = 6
    readers = 4

    # Every statement looks rows up by key. The planner cannot know how many keys a batch has,
    # and would scan a whole table for them whenever its statistics say that the table is small.
    # The timeouts free the locks of a frozen replica.
    _SETTINGS = (
        "enable_seqscan = off",
        "enable_hashjoin = off",
        "enable_mergejoin = off",
        "jit = off",
        "statement_timeout = '60s'",
        "idle_in_transaction_session_timeout = '30s'",
    )
    # A plan that was made for a small table must not outlive that size.
    _PLAN_LIFE_S = 2
    # Replicas that start together take turns. The number is "linger" in ASCII.
    begin_migration = (
        f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({0x6C696E676572})"
    )

    def __init__(self, url: sa.URL, neighbour: str = "postgres") -> None:
        """`neighbour` is a database from which this one can be created."""
        self._url = url.set(drivername="postgresql+psycopg")
        self._neighbour = neighbour
        tunable = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 15_000}
        self.connect_args: dict[str, Any] = {
            **tunable,
            **postgresql.psycopg.dialect().create_connect_args(self._url)[1],  # type: ignore[no-untyped-call]
            "client_encoding": "utf8",
            "autocommit": True,
            "prepare_threshold": None,
        }
        self.engine = sa.create_engine(
            self._url,
            connect_args=self.connect_args,
            pool_size=self.writers + self.readers,
            pool_use_lifo=True,
            hide_parameters=True,
            use_native_hstore=False,
        )

    def begin(self, conn: sa.Connection, *, writing: bool) -> None:
        """A session of our own keeps settings and prepared statements. A pooler's keeps neither."""
        state, now = conn.info, time.monotonic()
        driver: Any = conn.connection.driver_connection
        if "is_own" not in state:
            # A pooler makes up the process id that it gives at the start of a connection.
            own_pid = conn.exec_driver_sql("SELECT pg_backend_pid()").scalar()
            if is_own := own_pid == driver.info.backend_pid:
                conn.exec_driver_sql(";".join(f"SET {each}" for each in self._SETTINGS))
                driver.prepare_threshold = 1
            state.update(is_own=is_own, planned_at=now)
        level = "READ COMMITTED" if writing else "REPEATABLE READ READ ONLY"
        steps = [f"BEGIN ISOLATION LEVEL {level}"]
        if not state["is_own"]:
            steps += (f"SET LOCAL {each}" for each in self._SETTINGS)
        elif now - state["planned_at"] > self._PLAN_LIFE_S:
            steps.append("DISCARD PLANS")
            state["planned_at"] = now
        conn.exec_driver_sql(";".join(steps))

    def create_if_missing(self) -> None:
        name = self._url.database or ""
        create = sql.SQL("CREATE DATABASE {} TEMPLATE template0 ENCODING 'UTF8'")
        # A failed connection has no error code, so whether the database exists cannot be read
        # from it. If none of these connects, the migration that follows reports why.
        for database in (name, self._neighbour, "postgres"):
            arguments: dict[str, Any] = self.connect_args | {"dbname": database}
            with suppress(psycopg.OperationalError), psycopg.connect(**arguments) as connection:
                if database != name:
                    with suppress(psycopg.errors.DuplicateDatabase, psycopg.errors.UniqueViolation):
                        connection.execute(create.format(sql.Identifier(name)))
                return

    def now_us(self, conn: sa.Connection) -> int:
        return int(conn.scalar(sa.text("SELECT extract(epoch FROM clock_timestamp()) * 1000000")))

    def socket_of(self, conn: sa.Connection) -> int | None:
        driver: Any = conn.connection.driver_connection
        return None if driver.closed else int(driver.fileno())

    def __str__(self) -> str:
        return self._url.set(drivername="postgresql", query={}).render_as_string()


def is_outage(error: sa.exc.DBAPIError) -> bool:
    """Whether the database is down, read-only, full or deadlocked, and the statement not wrong."""
    return (
        error.connection_invalidated
        or isinstance(error, sa.exc.OperationalError)
        or isinstance(error.orig, psycopg.errors.ReadOnlySqlTransaction)
    )


def expendable(conn: sa.Connection) -> list[str]:
    """The prefixes of a table that a crash of the database may empty, in return for speed."""
    return ["UNLOGGED"] if conn.dialect.name == "postgresql" else []


def rows(name: str, /, **columns: TypeEngine[Any] | type[TypeEngine[Any]]) -> sa.Subquery:
    """A table whose rows arrive as the one parameter `name`: a list of tuples.

    A statement that uses it is compiled once, and makes one round trip for any number of rows.
    Bytes arrive as base64 text.
    """
    elements = _Elements(sa.bindparam(name, type_=_Json())).table_valued("value", name="element")
    cells = (
        sa.cast(_Cell(elements.c.value, sa.literal_column(str(place))), kind).label(column)
        for place, (column, kind) in enumerate(columns.items())
    )
    return sa.select(*cells).subquery(name)


def insert_from(table: sa.Table) -> postgresql.Insert:
    """Insert the parameter "rows": tuples of all the table's columns, written in the order given.

    SQLite took ON CONFLICT from PostgreSQL, and SQLAlchemy compiles this one class for both.
    """
    source = rows("rows", **{column.name: column.type for column in table.c})
    # Without a WHERE, SQLite would read ON CONFLICT as the condition of a join.
    return postgresql.insert(table).from_select(table.c.keys(), sa.select(source).where(sa.true()))


def upsert_from(table: sa.Table, *counters: str) -> postgresql.Insert:
    """As `insert_from`, replacing rows that exist, but adding to `counters`. No key comes twice."""
    insert = insert_from(table)
    others = {c.name: insert.excluded[c.name] for c in table.c if not c.primary_key}
    sums = {name: table.c[name] + insert.excluded[name] for name in counters}
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=others | sums)


class greatest(FunctionElement[int]):  # noqa: N801
    """The largest argument. None may be NULL."""

    type = sa.BigInteger()
    inherit_cache = True


class least(FunctionElement[int]):  # noqa: N801
    """The smallest argument. None may be NULL."""

    type = sa.BigInteger()
    inherit_cache = True


class _Json(sa.TypeDecorator[Any]):
    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str:
        return msgspec.json.encode(value).decode()


class _Elements(FunctionElement[Any]):
    name = "elements"
    inherit_cache = True


class _Cell(FunctionElement[Any]):
    inherit_cache = True


def _spell(function: type[FunctionElement[Any]], **by_dialect: str) -> None:
    @compiles(function)
    def compile_function(element: FunctionElement[Any], compiler: SQLCompiler, **kw: Any) -> str:
        arguments = [compiler.process(argument, **kw) for argument in element.clauses]
        template = by_dialect.get(compiler.dialect.name, by_dialect["postgresql"])
        return template.format(*arguments, all=", ".join(arguments))


_spell(greatest, sqlite="max({all})", postgresql="greatest({all})")
_spell(least, sqlite="min({all})", postgresql="least({all})")
_spell(_Elements, sqlite="json_each({0})", postgresql="jsonb_array_elements(CAST({0} AS jsonb))")
_spell(_Cell, sqlite="json_extract({0}, '$[{1}]')", postgresql="({0} ->> {1})")
