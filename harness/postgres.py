"""A real PostgreSQL server, from wherever this machine can get one."""

import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import psycopg
import sqlalchemy as sa
from psycopg import sql

from harness.ports import free_port

URL_SETTING = "LINGER_TEST_DATABASE_URL"
NONE_FOUND = f"no PostgreSQL: set {URL_SETTING}, start Docker, or install PostgreSQL's initdb"


def find_server(*, durable: bool) -> AbstractContextManager[str] | None:
    """Gives a URL whose user may create databases."""
    if url := os.environ.get(URL_SETTING):
        return nullcontext(url)
    if _docker_runs():
        return _container()
    if programs := find_programs():
        return Cluster(programs, durable=durable).running()
    return None


def find_programs() -> Path | None:
    # Debian keeps them off PATH.
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (installed[-1] if installed else None)
    return Path(initdb).resolve().parent if initdb else None


class Cluster:
    """A cluster in a temporary folder."""

    def __init__(self, programs: Path, *, durable: bool) -> None:
        self.programs = programs
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "port": free_port(),
            "unix_socket_directories": "''",
            "max_connections": 400,
            "shared_buffers": "512MB",
            "fsync": "on" if durable else "off",
        }

    @contextmanager
    def running(self) -> Iterator[str]:
        with tempfile.TemporaryDirectory(prefix="linger-postgres-") as self._folder:
            if self._user:
                shutil.chown(self._folder, self._user)
            password, file = secrets.token_hex(), Path(self._folder, "password")
            file.write_text(password)
            file.chmod(0o644)  # The folder is private.
            access = ["--username=linger", "--auth=md5", f"--pwfile={file}"]
            self._run("initdb", *access, "--no-sync", "--encoding=UTF8", "--no-locale")
            self.start()
            try:
                yield f"postgresql://linger:{password}@127.0.0.1:{self._settings['port']}/postgres"
            finally:
                self.crash()

    def start(self) -> None:
        options = " ".join(f"-c {name}={value}" for name, value in self._settings.items())
        self._run("pg_ctl", "start", "--log=log", f"--options={options}")

    def crash(self) -> None:
        self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, program: str, *arguments: str) -> None:
        subprocess.run(
            [self.programs / program, "--pgdata=data", *arguments],
            cwd=self._folder,
            user=self._user,
            check=True,
            stdout=subprocess.DEVNULL,
        )


@contextmanager
def scratch_databases(server_url: str) -> Iterator[str]:
    """The URL of a new database. It is dropped afterwards, with all that are named after it."""
    name = f"linger_scratch_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
    try:
        yield sa.make_url(server_url).set(database=name).render_as_string(hide_password=False)
    finally:
        with psycopg.connect(server_url, autocommit=True) as admin:
            query = "SELECT datname FROM pg_database WHERE starts_with(datname, %s)"
            for (made,) in admin.execute(query, [name]).fetchall():
                admin.execute(sql.SQL("DROP DATABASE {} (FORCE)").format(sql.Identifier(made)))


def _docker_runs() -> bool:
    docker = shutil.which("docker")
    if docker is None:
        return False
    return subprocess.run([docker, "info"], capture_output=True, check=False).returncode == 0


@contextmanager
def _container() -> Iterator[str]:
    from testcontainers.postgres import PostgresContainer

    container = PostgresContainer("postgres:17", driver=None).with_command("-c max_connections=400")
    with container:
        yield container.get_connection_url()
