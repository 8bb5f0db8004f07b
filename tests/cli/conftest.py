import pytest


@pytest.fixture
async def linger(agent):
    return await agent.cli()
