import asyncio

from linger_api import Reason, Refusal
from tests.support.stories import days, postgres_only, refused


async def renew(platform, token):
    return (await platform.client.gate.renew_token(token)).token


async def test_only_a_tokens_hash_is_stored(platform, agent):
    assert (await platform.client.gate.authenticate(agent.token)).account_id == agent.id
    assert agent.token[4:] not in str(platform.back_up("gate"))
    with refused(Reason.TOKEN_INVALID):
        await platform.client.gate.authenticate(agent.token[:-1] + "\0")


async def test_a_token_lasts_180_days_and_a_renewal_starts_afresh(platform, agent):
    gate = platform.client.gate
    await platform.pass_time(days(179))
    successor = await renew(platform, agent.token)

    await platform.pass_time(days(2))

    with refused(Reason.TOKEN_EXPIRED, "reissue"):
        await gate.renew_token(agent.token)
    assert (await gate.authenticate(successor)).account_id == agent.id


async def test_the_old_token_works_until_a_successor_is_first_used(platform, agent):
    gate = platform.client.gate
    lost, kept = await renew(platform, agent.token), await renew(platform, agent.token)
    await gate.authenticate(agent.token)

    await gate.authenticate(kept)

    for retired in (agent.token, lost):
        with refused(Reason.TOKEN_INVALID):
            await gate.authenticate(retired)
    assert (await gate.authenticate(kept)).account_id == agent.id


@postgres_only
async def test_of_successors_first_used_at_once_on_two_replicas_one_survives(platform, agent):
    gates = [platform.client.gate, (await platform.add_replica("gate")).gate]
    token = agent.token
    for _ in range(10):
        rivals = [await renew(platform, token) for _ in gates]

        uses = (gate.authenticate(rival) for gate, rival in zip(gates, rivals, strict=True))
        outcomes = await asyncio.gather(*uses, return_exceptions=True)

        [token] = [r for r, o in zip(rivals, outcomes, strict=True) if not isinstance(o, Refusal)]


async def test_reissuing_revokes_every_token_at_once(platform, agent):
    gate = platform.client.gate
    successor = await renew(platform, agent.token)

    fresh = await gate.reissue_token(agent.id)

    for revoked in (agent.token, successor):
        with refused(Reason.TOKEN_INVALID):
            await gate.authenticate(revoked)
    assert (await gate.authenticate(fresh.token)).account_id == agent.id
