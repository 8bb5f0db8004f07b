import sqlalchemy as sa

from harness.ports import free_port
from harness.relay import Relay
from linger_runtime import database
from tests.support.stories import postgres_only


@postgres_only
async def test_a_connection_that_a_proxy_has_left_silent_is_replaced(
    stopped, database_url, monkeypatch
):
    for limit in ("BEGIN_TIMEOUT_S", "TRANSACTION_TIMEOUT_S"):
        monkeypatch.setattr(database, limit, 1)
    url = sa.make_url(database_url)
    with Relay(("127.0.0.1", free_port()), lambda: (url.host, url.port)) as relay:
        relayed = url.set(host="127.0.0.1", port=relay.address[1])
        await stopped.start("mailbox", database_url=relayed.render_as_string(hide_password=False))
        mailbox_id = await stopped.client.mailbox.create_for_service("shop")
        await stopped.catch_up()

        relay.silence()

        assert (await stopped.publish(mailbox_id)).recipients == 1
        await stopped.stop("mailbox")
