import importlib
import subprocess

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from harness.system import System
from linger_launcher.services import SERVICES
from linger_runtime import outbox
from linger_runtime.migrating import migrate
from linger_runtime.settings import SetupError
from tests.support.stories import postgres_only, sqlite_only


@pytest.mark.parametrize("name", [name for name in SERVICES if name != "gateway"])
async def test_the_migrations_add_up_to_the_schema(stopped, name):
    storage = stopped.storage(name)
    schema = [importlib.import_module(f"linger_{name}.tables").metadata]
    schema += [outbox.metadata] if outbox.MIGRATIONS in storage.migrations else []

    migrate(*storage)

    storage.dialect.engine.dispose()
    with stopped.transaction(name) as conn:
        assert compare_metadata(MigrationContext.configure(conn), schema) == []


@postgres_only
def test_replicas_may_migrate_at_the_same_time(tmp_path, unused_database_url):
    system = System(tmp_path, database_url=unused_database_url)

    racers = [system.spawn("linger-server", "migrate") for _ in range(3)]

    for out, err in map(subprocess.Popen.communicate, racers):
        assert (err, "_mailbox is up to date" in out) == ("", True)


@sqlite_only
async def test_a_newer_releases_database_is_refused(stopped):
    await stopped.start("mailbox")
    with stopped.transaction("mailbox") as conn:
        conn.execute(sa.text("UPDATE alembic_version SET version_num = 'mailbox_9999'"))

    with pytest.raises(SetupError, match="newer release"):
        await stopped.restart("mailbox")
