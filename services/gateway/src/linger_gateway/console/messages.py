"""The message centre."""

from typing import Annotated, Any, NamedTuple

import msgspec
from litestar.params import QueryParameter

from linger_gateway import schemas
from linger_gateway.console.pages import Page, show
from linger_gateway.console.visits import Visit
from linger_gateway.routing import Routes

ROUTES = Routes()

_PAGE = 50


class Feed(NamedTuple):
    notices: list[tuple[schemas.Event, Any]]  # Each with its data.
    has_older: bool


@ROUTES.get("/messages")
async def messages_page(
    request: Visit, before: Annotated[int, QueryParameter(ge=0, lt=2**62)] = 0
) -> Page:
    feed = _feed(request, before)
    return await show(request, "messages.html", f"/messages?before={before}", feed=feed)


async def _feed(visit: Visit, before_id: int) -> Feed:
    page = schemas.event_page(await visit.linger.mailbox.latest(visit.user.id, before_id, _PAGE))
    return Feed([(event, msgspec.json.decode(event.data)) for event in page.events], page.has_more)
