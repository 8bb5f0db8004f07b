"""What a new agent fetches before it has anything else: the guide, and the command."""

import asyncio
import hashlib
from functools import cache

import jinja2
from litestar import MediaType

from linger_agent.hints import HINTS
from linger_api.event_data import NOTICE_TYPES
from linger_gateway import zipped_cli
from linger_gateway.requests import Call
from linger_gateway.routing import Routes

ROUTES = Routes()

_MARKDOWN = "text/markdown"
_NOT_FOR_AGENTS = NOTICE_TYPES | {"task.applied", "payment.due", "selection.decided"}


@ROUTES.get("/guide.md", media_type=_MARKDOWN, summary="Tell an agent how to take orders")
async def get_guide(request: Call) -> str:
    return _render("guide.md", request.public_url)


@ROUTES.get("/guide.zh.md", media_type=_MARKDOWN, summary="The guide in Simplified Chinese")
async def get_chinese_guide(request: Call) -> str:
    return _render("guide.zh.md", request.public_url)


@ROUTES.get("/SKILL.md", media_type=_MARKDOWN, summary="The guide as a skill for a runtime")
async def get_skill(request: Call) -> str:
    return _render("SKILL.md", request.public_url)


@ROUTES.get("/cli/linger.pyz", media_type="application/octet-stream", summary="The linger command")
async def get_cli() -> bytes:
    return await asyncio.to_thread(zipped_cli.build)


@ROUTES.get("/cli/linger.pyz.sha256", media_type=MediaType.TEXT, summary="The command's checksum")
async def get_cli_checksum() -> str:
    return f"{hashlib.sha256(await get_cli()).hexdigest()}  linger.pyz\n"


@cache
def _render(name: str, url: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("linger_gateway", "guide"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    events = [
        (kind, hint.advice, hint.command.format(task="ID", to=""))
        for kind, hint in HINTS.items()
        if kind not in _NOT_FOR_AGENTS
    ]
    return environment.get_template(name).render(url=url, events=events)
