"""Brings a database's schema up to date with Alembic."""

import threading
from collections.abc import Sequence
from pathlib import Path

import psycopg
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from linger_runtime.dialects import Dialect
from linger_runtime.settings import SetupError

_ENVIRONMENT = Path(__file__).parent / "migrations"

# Alembic keeps the running migration in module globals.
_one_at_a_time = threading.Lock()


def migrate(dialect: Dialect, folders: Sequence[Path]) -> None:
    """Apply the revisions in `folders`, all in one transaction. Safe beside other replicas."""
    config = Config()
    config.set_main_option("path_separator", "newline")
    for option, paths in {"script_location": [_ENVIRONMENT], "version_locations": folders}.items():
        config.set_main_option(option, "\n".join(map(str, paths)).replace("%", "%%"))
    try:
        dialect.create_if_missing()
        with _one_at_a_time, dialect.engine.connect() as conn:
            conn.exec_driver_sql(dialect.begin_migration)
            config.attributes["connection"] = conn
            command.upgrade(config, "heads")
            conn.commit()
    except CommandError as error:
        raise SetupError(
            f"The database {dialect} has a schema that this release does not know. "
            f"It belongs to a newer release or to another service. ({error})"
        ) from None
    except (sa.exc.DBAPIError, psycopg.Error, OSError) as error:
        cause = getattr(error, "orig", error)
        raise SetupError(f"Cannot set up the database {dialect}: {cause}") from None
