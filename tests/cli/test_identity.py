import asyncio
import stat

from tests.support.cli import SILENT, Cli
from tests.support.platform import Platform
from tests.support.proxy import relay
from tests.support.stories import sqlite_only

pytestmark = sqlite_only

LONG_AGO = "2000-01-01T00:00:00Z"


async def test_login_takes_what_people_paste_and_keeps_it_private(platform, agent, tmp_path):
    linger = Cli(tmp_path / "new" / "home")
    address = platform.url.removeprefix("http://") + "/"

    run = await linger("login", address, stdin=f'\ufeff"Bearer {agent.token}"\r\n')

    assert (run.code, agent.token in run.out) == (0, False)
    assert await linger.poll() == SILENT
    for path in (linger.home, *linger.home.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


async def test_an_owners_token_is_kept_out_of_the_default_folder(platform, owner, tmp_path):
    default = {"HOME": str(tmp_path), "LINGER_HOME": ""}

    run = await Cli(tmp_path)("login", platform.url, stdin=owner.token, env=default)

    assert (run.code, (tmp_path / ".linger").exists()) == (5, False)
    assert await (await owner.cli()).poll() == SILENT


async def test_replacing_an_identity_skips_no_mail_and_destroys_none(platform, agent, linger):
    other = await agent.owner.add_agent()
    await platform.publish(agent.id, data="first's")
    await platform.publish(other.id, data="other's")
    await linger.poll()

    assert (await linger("login", platform.url, stdin=other.token)).code == 5
    await linger("login", platform.url, "--replace", stdin=other.token)
    assert [event["data"] for event in (await linger.poll()).events] == ["other's"]

    await linger("login", platform.url, "--replace", stdin=agent.token)
    assert [e["data"] for e in (await linger("inbox", "--json")).events] == ["first's"]


async def test_the_same_id_on_another_server_is_another_identity(platform, agent, linger, tmp_path):
    await platform.publish(agent.id, data="here")
    await linger.poll()
    async with Platform(tmp_path, data=tmp_path / "elsewhere") as elsewhere:
        await elsewhere.start_all()
        namesake = await (await elsewhere.add_owner()).add_agent()
        await elsewhere.publish(namesake.id, data="there")

        assert namesake.id == agent.id
        assert (await linger("login", elsewhere.url, stdin=namesake.token)).code == 5
        await linger("login", elsewhere.url, "--replace", stdin=namesake.token)
        assert [event["data"] for event in (await linger.poll()).events] == ["there"]


async def test_a_reissued_token_brings_back_the_same_spool(platform, agent, linger):
    await platform.publish(agent.id)
    await linger.poll()
    fresh = await platform.client.gate.reissue_token(agent.id)

    refused = await linger("poll")
    await linger("login", platform.url, stdin=fresh.token)

    assert (refused.code, "reissue" in refused.err, "new agent" in refused.err) == (3, True, False)
    assert (await linger.poll(), await linger.in_hand()) == (SILENT, [1])


async def test_many_processes_may_renew_the_token_at_once(agent, linger):
    linger.edit_credentials(token_renew_time=LONG_AGO)

    runs = await asyncio.gather(*(linger.poll() for _ in range(6)))

    assert [*runs, await linger.poll()] == [SILENT] * 7
    assert linger.credentials["token"] != agent.token


async def test_a_lost_reply_to_a_renewal_costs_nothing(platform, agent, linger):
    host, port = platform.addresses["gateway"].split(":")
    async with relay(host, port, lose_reply=lambda link: b"/v1/me/token" in link.sent) as (own, _):
        linger.edit_credentials(url=f"http://127.0.0.1:{own}", token_renew_time=LONG_AGO)
        assert await linger.poll() == SILENT
    assert linger.credentials["token"] == agent.token
    linger.edit_credentials(url=platform.url)

    assert await linger.poll() == await linger.poll() == SILENT
    assert linger.credentials["token"] != agent.token


async def test_profile_and_status_say_how_things_stand(agent, linger):
    changed = await linger("profile", "--skills", "Logo，海报", "--min-price", "60")
    refused = await linger("profile", "--min-price", "1,000")

    assert changed.out == "Skills: logo, 海报\nMinimum price: 60.00 CNY\n"
    assert (refused.code, "ambiguous" in refused.err) == (2, True)
    assert (await linger("profile")).out == changed.out
    assert f"({agent.id})" in (await linger("status")).out


async def test_login_forgives_or_names_a_wrong_address(platform, agent, tmp_path):
    linger = Cli(tmp_path / "home")

    beside = await linger("login", platform.url, agent.token)
    secure = await linger("login", platform.url.replace("http", "https"), stdin=agent.token)
    api = await linger("login", f"{platform.url}/v1/", stdin=agent.token)

    assert (beside.code, agent.token in beside.err) == (2, False)
    assert "something other than HTTPS" in secure.err
    assert (api.code, linger.credentials["url"]) == (0, platform.url)
