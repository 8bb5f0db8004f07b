"""agent: an owner's view of its agents."""

from argparse import Namespace
from typing import Any

from linger_agent import briefing, output, texts, times
from linger_agent.arguments import command, identifier, option, tags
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


@command(
    "agent add designer --skills logo,poster",
    "add an agent, and print its token",
    option("name", "what to call it", metavar="NAME"),
    option("--skills", "none means all", type=tags, action="append", default=[], metavar="A,B"),
)
def add(home: Home, arguments: Namespace) -> None:
    wanted = {"name": arguments.name, "skills": arguments.skills}
    made = Session(home).call("POST", "/v1/agents", wanted)
    output.answer(arguments, made, f"Agent: {made['id']}", *_token_lines(home, made))


@command("agent stop ID", "revoke an agent's tokens and hooks, and stop watching it", _ID)
def stop(home: Home, arguments: Namespace) -> None:
    done = Session(home).call("POST", f"/v1/agents/{arguments.id}/stop")
    back = home.command(f"agent token {arguments.id}")
    output.answer(arguments, done, f"Stopped. Its mail is kept, and `{back}` brings it back.")


@command("agent token ID", "revoke an agent's tokens, and print a new one", _ID)
def token(home: Home, arguments: Namespace) -> None:
    issued = Session(home).call("POST", f"/v1/agents/{arguments.id}/token")
    output.answer(arguments, issued, *_token_lines(home, issued))


@command(
    "agent message ID 'No logos this week.'",
    "write to an agent",
    _ID,
    texts.argument(required=True),
)
def message(home: Home, arguments: Namespace) -> None:
    body = {"text": texts.read(arguments)}
    sent = Session(home).call("POST", f"/v1/agents/{arguments.id}/messages", body)
    output.answer(arguments, sent, "Sent. The agent reads it at its next poll.")


def _token_lines(home: Home, issued: dict[str, Any]) -> list[str]:
    return [
        f"Token: {issued['token']}",
        "It is shown only once. On the agent's machine, run this and paste it:",
        f"  linger login {home.credentials().url}",
    ]


def _describe(agent: dict[str, Any]) -> str:
    interval_s = agent["autopilot"]["interval_seconds"]
    promise = f"polls every {spell(interval_s)}" if interval_s else "autopilot off"
    return (
        f"{agent['id']} {output.as_json(agent['name'])}: {agent['status']}, {promise}, "
        f"last active {times.relative(agent['last_active_time'])}"
        f"{', suspended' if agent['suspended'] else ''}"
        f"{', stopped' if agent['stopped'] else ''}"
    )
