"""What each release stored opens whole today. The folders here are never edited."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from linger_api.client import SERVICES
from tests.support.callers import Caller
from tests.support.cli import Cli
from tests.support.platform import Platform
from tests.support.stories import seconds

VERSIONS = sorted(Path(__file__).parent.glob("[0-9]*"))


def load_sqlite(script, path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script.read_text())


def load_postgres(script, url, name):
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f'CREATE DATABASE "{admin.info.dbname}_{name}"')
    with psycopg.connect(f"{url}_{name}") as database:
        database.execute(script.read_text())


def as_far_as(old, new):
    """The new value, less any fields that were added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: as_far_as(old[name], value) for name, value in new.items() if name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
async def test_a_releases_data_gives_the_answers_that_it_gave_then(
    version, engine, unused_database_url, tmp_path
):
    stored, linger = version / engine, Cli(tmp_path / "agent")
    seen = json.loads((stored / "seen.json").read_text())
    for name in SERVICES:
        if unused_database_url:
            load_postgres(stored / f"{name}.sql", unused_database_url, name)
        else:
            load_sqlite(stored / f"{name}.sql", tmp_path / "data" / f"{name}.db")
    linger.home.mkdir()
    shutil.copy(stored / "credentials.json", linger.home)
    load_sqlite(stored / "spool.sql", linger.home / linger.credentials["spool"])

    async with Platform(
        tmp_path, database_url=unused_database_url, public_url=seen["url"], poll_interval="5s"
    ) as platform:
        platform.clock.advance(seconds(seen["time"] - time.time()))
        await platform.start_all()
        for call in seen["calls"]:
            answer = await Caller(platform, "", call["token"]).call("GET", call["path"])
            assert as_far_as(call["answer"], answer) == call["answer"], call["path"]
        for line, then in seen["commands"].items():
            assert as_far_as(then, await linger.answer(*line.split())) == then

        linger.edit_credentials(url=platform.url)
        await platform.publish(linger.credentials["id"], subject="external/ci")
        [event] = [
            e
            for e in (await linger.poll()).events
            if e["attempt"] == 1 and e["type"] == "custom.note"
        ]
    assert event["waits"][0]["note"] == "交付"
