"""Renders a page, and carries out a form."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

import jinja2
import msgspec
from litestar import MediaType, Response

from linger.events.v1.item_pb2 import WAITING_ON_OWNER
from linger_gateway import problems, schemas
from linger_gateway.console import assets, languages
from linger_gateway.console.moments import Moments
from linger_gateway.console.visits import Visit
from linger_runtime.refusals import STATUSES, Refusal
from linger_runtime.settings import NOWHERE

Page = Response[str]

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


async def show(visit: Visit, template: str, source: str, **parts: Any) -> Page:
    """A page for an owner. Parts that are awaitable are fetched together.

    `source` is the path from which the page refreshes itself.
    """
    linger, owner_id = visit.linger, visit.user.id
    parts |= {"owner": linger.gate.get_account(owner_id), "cruise": linger.mailbox.cruise(owner_id)}
    pending = {name: part for name, part in parts.items() if isinstance(part, Awaitable)}
    parts |= zip(pending, await asyncio.gather(*pending.values()), strict=True)
    return render(
        visit,
        template,
        source=source,
        to_do=[item for item in parts["cruise"].items if item.waiting_on == WAITING_ON_OWNER],
        when=Moments(visit.language, parts["owner"].time_zone),
        **parts,
    )


def render(visit: Visit, template: str, **parts: Any) -> Page:
    shared = {
        "visit": visit,
        "url": visit.url_of,
        "owner": None,
        "to_do": [],
        "has_market": visit.app.state.settings.market_address != NOWHERE,
    }
    text = _environment(visit.language).get_template(template).render(shared | parts)
    return Response(
        text,
        status_code=STATUSES[visit.mistake.reason][1] if visit.mistake else 200,
        media_type=MediaType.HTML,
        headers=_HEADERS,
        cookies=visit.new_cookies(),
    )


async def submit(
    visit: Visit, action: Awaitable[Page], show_form: Callable[[], Awaitable[Page]]
) -> Page:
    """After a refusal the form is shown again, with what was typed."""
    try:
        return await action
    except Refusal as refusal:
        visit.mistake = problems.public_refusal(refusal).counted()
        return await show_form()


@cache
def _environment(locale: str) -> jinja2.Environment:
    environment: Any = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=["jinja2.ext.i18n"],
    )
    environment.install_gettext_translations(languages.translations(locale), newstyle=True)
    environment.globals |= {
        "html_language": languages.LANGUAGES[locale],
        "asset_version": assets.VERSION,
        "new_key": secrets.token_hex,
    }
    environment.filters["money"] = _money
    environment.filters["zip"] = zip
    return environment  # type: ignore[no-any-return]  # The extension adds methods as it loads.


def _money(money: schemas.Money | dict[str, str]) -> str:
    return "{amount} {currency}".format_map(msgspec.to_builtins(money))
