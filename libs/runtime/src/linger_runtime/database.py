"""A service's own database: where it is, and transactions on it that do not block the loop."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import sqlalchemy as sa
from pydantic import Field, SecretStr

from linger_runtime import dialects
from linger_runtime.chores import Chore, in_background
from linger_runtime.clock import Clock
from linger_runtime.dialects import Dialect, Postgres, Sqlite
from linger_runtime.migrating import migrate
from linger_runtime.refusals import Reason, Refusal
from linger_runtime.settings import Settings, SetupError, data_folder
from linger_runtime.watchdog import Watchdog

Args = TypeVarTuple("Args")
T = TypeVar("T")
R = TypeVar("R")

BEGIN_TIMEOUT_S = 5
TRANSACTION_TIMEOUT_S = 65  # Past the server's own limit on a statement.
_MAX_NAME_BYTES = 63  # PostgreSQL cuts longer names short, so two services could share one.


class Storage(NamedTuple):
    """A service's database, and the folders of the revisions that make its schema."""

    dialect: Dialect
    migrations: Sequence[Path]


class StorageSettings(Settings):
    """What a service with a database needs."""

    data: Path = Field(default_factory=data_folder)
    database_url: SecretStr | None = None

    @abstractmethod
    def storage(self) -> Storage: ...

    def locate(self, service: str, own_url: SecretStr | None) -> Dialect:
        """The service's own URL, else one derived from the shared URL, else a SQLite file."""
        if own_url:
            return Postgres(parse_url(own_url, f"LINGER_{service.upper()}_DATABASE_URL"))
        if not self.database_url:
            return Sqlite(self.data.expanduser() / f"{service}.db")
        shared = parse_url(self.database_url, "The database URL")
        stem = shared.database or "linger"
        name = f"{stem}_{service}"
        if len(name.encode()) > _MAX_NAME_BYTES:
            raise SetupError(f"The database name {name} is over {_MAX_NAME_BYTES} bytes.")
        return Postgres(shared.set(database=name), neighbour=stem)


def parse_url(url: SecretStr, setting: str) -> sa.URL:
    try:
        parsed = sa.make_url(url.get_secret_value().strip())
        # An @ in a password would leave the rest of it in the host's name, and so in messages.
        split_badly = "@" in f"{parsed.host}{parsed.database}"
        if parsed.get_backend_name() in ("postgres", "postgresql") and not split_badly:
            return parsed
    except (sa.exc.ArgumentError, ValueError):
        pass
    raise SetupError(
        f"{setting} must look like postgresql://USER:PASSWORD@HOST:PORT/NAME, with any @ in the "
        "password written as %40. "
        "Leave it out for SQLite, whose files go in LINGER_DATA."
    )


class Database:
    """Runs `work(conn, *args)` in a thread, as one transaction. `work` never commits."""

    def __init__(self, dialect: Dialect, clock: Clock) -> None:
        self.dialect = dialect
        self.clock = clock
        # Also the proof that the database answers.
        self.clock_chore = Chore("database", self._follow_clock, every_s=1)
        self.watchdog = Watchdog()
        self._writers = ThreadPoolExecutor(dialect.writers, "db-write")
        self._readers = ThreadPoolExecutor(dialect.readers, "db-read")

    async def write(self, work: Callable[[sa.Connection, *Args], R], *args: *Args) -> R:
        """If the caller is cancelled, a transaction that has started still runs to its end."""
        return await self._run(work, args, writing=True)

    async def read(self, work: Callable[[sa.Connection, *Args], R], *args: *Args) -> R:
        """Every statement sees the same snapshot."""
        return await self._run(work, args, writing=False)

    async def execute(self, statement: sa.Executable, parameters: dict[str, Any]) -> None:
        """One statement, which is its own transaction and so takes one round trip."""
        await self._run(lambda conn: conn.execute(statement, parameters).close(), (), writing=None)

    def writing(self, work: Callable[[sa.Connection, T], R]) -> Callable[[T], Awaitable[R]]:
        """`write`, as a function of the work's one argument."""
        return lambda argument: self.write(work, argument)

    def reading(self, work: Callable[[sa.Connection, T], R]) -> Callable[[T], Awaitable[R]]:
        """`read`, as a function of the work's one argument."""
        return lambda argument: self.read(work, argument)

    def close(self) -> None:
        self._writers.shutdown(cancel_futures=True)
        self._readers.shutdown(cancel_futures=True)
        self.dialect.engine.dispose()

    async def _run(
        self, work: Callable[..., R], args: tuple[Any, ...], *, writing: bool | None
    ) -> R:
        threads = self._writers if writing else self._readers

        def transaction() -> R:
            with (
                self.dialect.engine.connect() as conn,
                self.watchdog.watching(self.dialect.socket_of(conn)) as allow,
            ):
                allow(BEGIN_TIMEOUT_S)
                if writing is not None:
                    self.dialect.begin(conn, writing=writing)
                    allow(TRANSACTION_TIMEOUT_S)
                result = work(conn, *args)
                conn.commit()
                return result

        try:
            return await asyncio.get_running_loop().run_in_executor(
                threads, copy_context().run, transaction
            )
        except sa.exc.DBAPIError as error:
            if not dialects.is_outage(error):
                raise
            raise Refusal(Reason.UNAVAILABLE, f"The database failed: {error.orig}") from error

    async def _follow_clock(self) -> int:
        asked_us = self.clock.now_us()
        self.clock.follow(await self.read(self.dialect.now_us), asked_us=asked_us)
        return 0


@asynccontextmanager
async def open_database(storage: Storage, clock: Clock) -> AsyncIterator[Database]:
    """Create the database if need be, bring its schema up to date, and close it afterwards."""
    database = Database(storage.dialect, clock)
    watching = Chore("watchdog", database.watchdog.cut_overdue, every_s=0.5)
    async with in_background(watching.run_forever()):
        try:
            await asyncio.to_thread(migrate, *storage)
            await database.clock_chore.catch_up()
            yield database
        finally:
            await asyncio.to_thread(database.close)
