import asyncio

import pytest

from linger_api import Reason, Refusal
from tests.support.stories import postgres_only, refused, seconds, until


async def test_a_platform_registers_its_own_accounts_idempotently(platform):
    gate = platform.client.gate

    async def register():
        owner = await gate.register_owner("auth0|17", name="工作室", time_zone="asia/shanghai")
        agent = await gate.register_agent("bot:4", owner_id="auth0|17", name="b", skills="Logo")
        return owner, agent

    owner, agent = await register()
    await platform.client.mailbox.update_profile("bot:4", skills="poster")

    assert await register() == (owner, agent)
    assert (owner.account.time_zone, owner.HasField("issued")) == ("Asia/Shanghai", False)
    assert await gate.get_account("bot:4") == agent.account
    assert (await platform.client.mailbox.get("bot:4")).skills == ["poster"]


async def test_bad_registrations_are_named_and_spare_their_batch(platform, agent):
    def register(agent_id="new", owner_id=agent.owner.id, name="n"):
        return platform.client.gate.register_agent(agent_id, owner_id=owner_id, name=name)

    *refusals, good = await asyncio.gather(
        register(agent.id),
        register(agent.owner.id),
        register(owner_id="nobody"),
        register(owner_id=agent.id),
        register("service/market"),
        register(name="a\0b"),
        register(),
        return_exceptions=True,
    )

    reasons = [Reason.ID_TAKEN] * 2 + [Reason.NOT_FOUND] * 2 + [Reason.INVALID_INPUT] * 2
    assert [refusal.reason for refusal in refusals] == reasons
    assert good.account.id == "new"
    with refused(Reason.INVALID_INPUT, "'Mars/Base'"):
        await platform.add_owner(time_zone="Mars/Base")


@postgres_only
@pytest.mark.settings(agent_limit=5)
async def test_the_limit_on_agents_holds_across_replicas(platform, owner):
    gates = [platform.client.gate, (await platform.add_replica("gate")).gate]

    outcomes = await asyncio.gather(
        *(gates[n % 2].register_agent(f"a{n}", owner_id=owner.id, name="n") for n in range(20)),
        return_exceptions=True,
    )

    reasons = [outcome.reason for outcome in outcomes if isinstance(outcome, Refusal)]
    assert reasons == [Reason.AGENT_LIMIT_REACHED] * 15


async def test_an_agent_made_while_the_mailbox_is_down_gets_its_mailbox_later(platform, owner):
    await platform.stop("mailbox")
    agent = await owner.add_agent(skills="logo")
    await platform.restart("gate")
    await platform.start("mailbox")

    async def is_made():
        await platform.pass_time(seconds(20))
        return platform.count("gate", "outbox") == 0

    await until(is_made)
    assert (await platform.client.mailbox.get(agent.id)).skills == ["logo"]
