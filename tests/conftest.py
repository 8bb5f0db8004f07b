"""A test that needs a database runs once on SQLite and once on PostgreSQL, unless marked."""

import os
from contextlib import ExitStack

import pytest
from hypothesis import settings

from harness import postgres
from tests.support.platform import Platform, empty_databases

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SERVER_URL = pytest.StashKey[str | None]()


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # All workers share the controller's server.
        config.stash[SERVER_URL] = config.workerinput["postgres"]
        return
    server = postgres.find_server(durable=False)
    if server is None and os.environ.get("CI"):
        raise pytest.UsageError(postgres.NONE_FOUND)
    stack = ExitStack()
    config.add_cleanup(stack.close)
    config.stash[SERVER_URL] = server and stack.enter_context(server)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["postgres"] = node.config.stash[SERVER_URL]


def pytest_terminal_summary(terminalreporter, config):
    if config.stash[SERVER_URL] is None:
        message = f"Every PostgreSQL test was skipped. There is {postgres.NONE_FOUND}."
        terminalreporter.write_line(message, yellow=True, bold=True)


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("engines")
        metafunc.parametrize("engine", only.args if only else ["sqlite", "postgres"])


@pytest.fixture(autouse=True)
def _away_from_the_users_own_linger(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("LINGER_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LINGER_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("LINGER_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def server_url(pytestconfig):
    return pytestconfig.stash[SERVER_URL] or pytest.skip(postgres.NONE_FOUND)


@pytest.fixture(scope="session")
def worker_url(server_url):
    with postgres.scratch_databases(server_url) as url:
        yield url


@pytest.fixture
def database_url(engine, request):
    """Databases with no rows, shared in turn by one worker's tests. None for SQLite."""
    if engine == "sqlite":
        return None
    url = request.getfixturevalue("worker_url")
    empty_databases(url)
    return url


@pytest.fixture
def unused_database_url(engine, request):
    """For a test that needs databases that do not exist yet. None for SQLite."""
    if engine == "sqlite":
        yield None
    else:
        with postgres.scratch_databases(request.getfixturevalue("server_url")) as url:
            yield url


@pytest.fixture
async def stopped(request, tmp_path, database_url):
    """A platform with no service running. The marker `settings` configures it."""
    chosen = {}
    for marker in reversed(list(request.node.iter_markers("settings"))):
        chosen |= marker.kwargs
    async with Platform(tmp_path, database_url=database_url, **chosen) as platform:
        yield platform


@pytest.fixture
async def platform(stopped):
    await stopped.start_all()
    return stopped


@pytest.fixture
async def owner(platform):
    return await platform.add_owner()


@pytest.fixture
async def buyer(platform):
    return await platform.add_owner("Tea shop")


@pytest.fixture
async def agent(owner):
    return await owner.add_agent()
