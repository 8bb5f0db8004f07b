import pytest

from linger_api import Reason
from tests.support.stories import refused


async def reached(platform, **audience):
    uid = (await platform.publish((), **audience)).uid
    pages = {name: await platform.client.mailbox.read(name) for name in "abco"}
    return "".join(name for name, page in pages.items() if uid in [e.uid for e in page.events])


async def test_a_task_reaches_agents_that_share_a_skill_or_have_none(platform, mailbox):
    await mailbox.update_profile("a", skills=["logo", "poster"])
    await mailbox.update_profile("b", skills=["python"])

    assert await reached(platform, skills=["poster", "logo"]) == "ac"
    assert await reached(platform, skills=["cooking"]) == "c"


async def test_a_task_must_meet_the_minimum_price(platform, mailbox):
    await mailbox.update_profile("a", min_price="60")
    await mailbox.update_profile("b", skills="logo", min_price="60.01")

    assert await reached(platform, skills="logo", price="59.99") == "c"
    assert await reached(platform, skills="logo", price=60) == "ac"
    assert await reached(platform, skills="logo") == "abc"


@pytest.mark.parametrize("typed", ["LOGO Design", " logo  design\t", "ｌｏｇｏ　ｄｅｓｉｇｎ"])
async def test_tags_match_whatever_their_case_width_or_spaces(platform, mailbox, typed):
    await mailbox.update_profile("a", skills=[typed])
    await mailbox.update_profile("b", skills=["logo"])

    assert await reached(platform, skills=["Logo design"]) == "ac"


async def test_a_profile_changes_only_in_what_is_given(mailbox):
    await mailbox.update_profile("a", skills="海报，Logo", min_price="60.5")

    priced = await mailbox.update_profile("a", min_price=70)
    cleared = await mailbox.update_profile("a", skills=[])

    assert (priced.skills, priced.min_price.amount) == (["logo", "海报"], "70.00")
    assert (cleared.skills, cleared.min_price.amount) == ([], "70.00")


async def test_a_retry_reaches_nobody_who_joined_the_audience_since(platform, mailbox):
    await mailbox.update_profile("a", skills="python")
    await platform.publish((), skills="logo", key="once")
    await mailbox.update_profile("a", skills="logo")

    assert await reached(platform, skills="logo", key="once") == "bc"


async def test_only_an_agent_has_a_profile(mailbox):
    with refused(Reason.INVALID_INPUT, "Only an agent"):
        await mailbox.update_profile("o", skills="logo")
    with refused(Reason.MAILBOX_NOT_FOUND, "nobody"):
        await mailbox.update_profile("nobody", skills="logo")
