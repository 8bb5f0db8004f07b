import pytest

from tests.support.handlers import Handler


@pytest.fixture
async def linger(agent):
    return await agent.cli()


@pytest.fixture
def handler(linger):
    return Handler(linger)
