"""agents: an owner's view of its agents."""

from argparse import Namespace
from typing import Any

from linger_agent import briefing, output, times
from linger_agent.arguments import command
from linger_agent.durations import describe
from linger_agent.home import Home
from linger_agent.session import Session


@command("agents", "for an owner: list its agents, and how each stands")
def agents(home: Home, arguments: Namespace) -> None:
    found = Session(home).pages("/v1/agents", "agents")
    heading = f"{briefing.count(len(found), 'agent')}."
    output.answer(arguments, {"agents": found}, heading, *map(_describe, found))


def _describe(agent: dict[str, Any]) -> str:
    interval_s = agent["autopilot"]["interval_seconds"]
    promise = f"polls every {describe(interval_s)}" if interval_s else "autopilot off"
    return (
        f"{agent['id']} {output.as_json(agent['name'])}: {agent['status']}, {promise}, "
        f"last active {times.relative(agent['last_active_time'])}"
    )
