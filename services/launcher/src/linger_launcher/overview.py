"""The operator's commands that only look: status, and the lists of owners and agents."""

import asyncio
import sys
from argparse import Namespace
from typing import Any

from linger.gate.v1.gate_pb2 import Account
from linger_agent import output
from linger_agent.exits import Exit
from linger_api import Client
from linger_api.client import SERVICES
from linger_api.event_data import to_plain
from linger_api.pages import all_pages
from linger_launcher.calls import call
from linger_runtime.refusals import Refusal
from linger_runtime.settings import NOWHERE, Settings

# A gateway reports twice a second.
_MOST_WITNESS_LAG_S = 10


def status(arguments: Namespace) -> None:
    settings = Settings.load()
    names = [name for name in SERVICES if getattr(settings, f"{name}_address") != NOWHERE]

    async def ask_all(linger: Client) -> list[dict[str, Any]]:
        return await asyncio.gather(*(_status_of(linger, name) for name in names))

    found = dict(zip(names, call(ask_all, settings), strict=True))
    found["gateway"] = _gateway_by(found["witness"])
    lines = (
        f"{name:8} {each['health']:10} {each['detail']}".rstrip()
        + "".join(f" {figure}={value:g}" for figure, value in each["figures"].items())
        for name, each in found.items()
    )
    output.answer(arguments, found, *lines)
    if all(found[name]["health"] == "down" for name in names):
        output.warn("linger-server: nothing answers. Start it with `linger-server up`.")
    if any(each["health"] != "ok" for each in found.values()):
        sys.exit(Exit.TRY_LATER)


async def _status_of(linger: Client, name: str) -> dict[str, Any]:
    try:
        said = await linger.status(name)
    except Refusal as refusal:
        return {"health": "down", "detail": refusal.detail, "figures": {}}
    failing = ", ".join(said.unhealthy_chores)
    return {
        "health": "unhealthy" if failing else "ok",
        "detail": said.version + (f", failing: {failing}" if failing else ""),
        "figures": {figure: round(said.figures[figure], 1) for figure in sorted(said.figures)},
    }


def _gateway_by(witness: dict[str, Any]) -> dict[str, Any]:
    """Its public address may be out of reach from here, and the witness hears from every one."""
    lag_s = witness["figures"].get("witness_lag_seconds")
    if lag_s is None:
        health, detail = "unknown", "Only the witness can tell."
    elif lag_s > _MOST_WITNESS_LAG_S:
        health, detail = "down", "None has told the witness that it can serve polls."
    else:
        health, detail = "ok", "by its reports to the witness"
    return {"health": health, "detail": detail, "figures": {}}


def list_owners(arguments: Namespace) -> None:
    owners = call(_owners)
    lines = (f"{each.id} {output.as_json(each.name)} {each.time_zone}" for each in owners)
    output.answer(arguments, {"owners": list(map(to_plain, owners))}, *lines)


def list_agents(arguments: Namespace) -> None:
    async def gather(linger: Client) -> list[dict[str, Any]]:
        chosen = arguments.owner and [await linger.gate.get_account(arguments.owner.strip())]
        return [
            a for owner in chosen or await _owners(linger) for a in await _agents(linger, owner)
        ]

    agents = call(gather)
    lines = (
        f"{each['id']} {output.as_json(each['name'])} of {each['owner_id']}: "
        + ", ".join([each["status"], *(flag for flag in ("suspended", "stopped") if each[flag])])
        for each in agents
    )
    output.answer(arguments, {"agents": agents}, *lines)


async def _owners(linger: Client) -> list[Account]:
    return await all_pages(lambda cursor: linger.gate.list_owners(cursor, 1000), "owners")


async def _agents(linger: Client, owner: Account) -> list[dict[str, Any]]:
    agents = await all_pages(lambda at: linger.gate.list_agents(owner.id, at, 1000), "agents")
    told = await asyncio.gather(*(linger.witness.describe(agent.id) for agent in agents))
    return [to_plain(a) | to_plain(each.state) for a, each in zip(agents, told, strict=True)]
