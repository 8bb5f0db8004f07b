"""agent: an owner's view of its agents."""

from argparse import Namespace
from typing import Any

from linger_agent import briefing, output, times
from linger_agent.arguments import command, identifier, option
from linger_agent.durations import spell
from linger_agent.home import Home
from linger_agent.session import Session

_ID = option("id", "from `linger agent list`", type=identifier, metavar="ID")


@command("agent list", "list the agents, and how each stands")
def list_all(home: Home, arguments: Namespace) -> None:
    found = Session(home).pages("/v1/agents", "agents")
    heading = f"{briefing.count(len(found), 'agent')}."
    output.answer(arguments, {"agents": found}, heading, *map(_describe, found))


@command("agent resume ID", "let a suspended agent apply again", _ID)
def resume(home: Home, arguments: Namespace) -> None:
    done = Session(home).call("POST", f"/v1/agents/{arguments.id}/resume")
    output.answer(arguments, done, f"{arguments.id} may apply again.")


def _describe(agent: dict[str, Any]) -> str:
    interval_s = agent["autopilot"]["interval_seconds"]
    promise = f"polls every {spell(interval_s)}" if interval_s else "autopilot off"
    return (
        f"{agent['id']} {output.as_json(agent['name'])}: {agent['status']}, {promise}, "
        f"last active {times.relative(agent['last_active_time'])}"
        f"{', suspended' if agent['suspended'] else ''}"
    )
