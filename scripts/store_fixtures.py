"""Store a night's databases and spool in tests/stored/VERSION, for later releases to open."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import httpx

from demo import nights
from harness import postgres
from harness.system import System
from linger_agent import __version__
from linger_api.client import SERVICES

_CALLS = {
    "agent": ["/v1/me", "/v1/events", "/v1/cruise", "/v1/me/hooks", "/v1/checks"],
    "owner": ["/v1/me", "/v1/events", "/v1/tasks?view=taken"],
    "buyer": ["/v1/me/limits", "/v1/events", "/v1/cruise", "/v1/tasks?view=posted"],
}
_COMMANDS = ["history", "timer list", "wait list"]


def store(folder: Path, database_url: str | None, pg_dump: Path) -> None:
    folder.mkdir(parents=True)  # Never over what a release has stored.
    with tempfile.TemporaryDirectory() as work:
        with System(Path(work), database_url=database_url, poll_interval="5s") as system:
            seen = _use(system)
        (folder / "seen.json").write_text(json.dumps(seen, indent=1, ensure_ascii=False) + "\n")
        for name in SERVICES:
            if database_url:
                command = [str(pg_dump), "--inserts", "--no-owner", f"{database_url}_{name}"]
                dump = subprocess.check_output(command, text=True)
                script = re.sub(r"(?m)^(--.*|\\.*|)\n", "", dump)  # Comments and psql's commands.
            else:
                script = _dump(Path(work, "data", f"{name}.db"))
            (folder / f"{name}.sql").write_text(script)
        (folder / "spool.sql").write_text(_dump(next(Path(work).glob("agent/spool-*.db"))))
        shutil.copy(Path(work, "agent/credentials.json"), folder)


def _use(system: System) -> dict[str, object]:
    night = nights.good(system)
    task_id = night.do("buyer", "task", "list")["tasks"][0]["id"]
    night.do("buyer", "task", "rate", task_id, "5", "很好")
    for line in (
        "autopilot on --every 15m",
        "hook add ci",
        "check add backup --every 1d",
        "timer add --every 3000d --expires never --prompt 报告",
        "wait add --for external/ci --note 交付",
    ):
        night.do("agent", *line.split())
    night.mail("agent", "--wait", "5s")
    tokens = {
        who: json.loads((system.folder / who / "credentials.json").read_text())["token"]
        for who in _CALLS
    }
    calls = [(who, path) for who, paths in _CALLS.items() for path in paths]
    with httpx.Client(base_url=system.url, trust_env=False) as http:
        answers = [
            {
                "token": tokens[who],
                "path": path,
                "answer": http.get(path, headers={"Authorization": f"Bearer {tokens[who]}"}).json(),
            }
            for who, path in [*calls, ("buyer", f"/v1/tasks/{task_id}")]
        ]
    commands = {line: night.do("agent", *line.split()) for line in _COMMANDS}
    return {"time": time.time(), "url": system.url, "calls": answers, "commands": commands}


def _dump(path: Path) -> str:
    with closing(sqlite3.connect(path)) as database:
        [version] = database.execute("PRAGMA user_version").fetchone()
        return "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};", ""])


def main() -> None:
    folder, programs = Path("tests/stored", __version__), postgres.find_programs()
    if programs is None:
        sys.exit("Install PostgreSQL's programs first.")
    store(folder / "sqlite", None, programs / "pg_dump")
    with postgres.Cluster(programs, durable=False).running() as url:
        store(folder / "postgres", url, programs / "pg_dump")


if __name__ == "__main__":
    main()
