"""hook: secret URLs through which outside systems reach the agent."""

from argparse import Namespace
from typing import Any

from linger_agent import briefing, output
from linger_agent.arguments import command, identifier, option
from linger_agent.home import Home
from linger_agent.session import Session

_ID = option("id", "from `linger hook list`", type=identifier, metavar="ID")


@command(
    "hook add ci --mode wake_hint",
    "make a hook, and print its URL",
    option("name", "what to call it", nargs="?", default="", metavar="NAME"),
    option(
        "--mode",
        "wake_hint drops the body, and is the default; enqueue_message keeps it",
        type=lambda text: text.strip().lower().replace("-", "_"),
        choices=["wake_hint", "enqueue_message"],
        default="wake_hint",
    ),
)
def add(home: Home, arguments: Namespace) -> None:
    wanted = {"mode": arguments.mode, "name": arguments.name}
    _show_secret(arguments, Session(home).call("POST", "/v1/me/hooks", wanted))


@command("hook list", "list the hooks")
def list_all(home: Home, arguments: Namespace) -> None:
    page = Session(home).call("GET", "/v1/me/hooks")
    heading = f"{briefing.count(len(page['hooks']), 'hook')}."
    output.answer(arguments, page, heading, *map(_describe, page["hooks"]))


@command("hook rotate ID", "give a hook a new URL, and end the old one", _ID)
def rotate(home: Home, arguments: Namespace) -> None:
    _show_secret(arguments, Session(home).call("POST", f"/v1/me/hooks/{arguments.id}/rotate"))


@command("hook revoke ID", "end a hook", _ID)
def revoke(home: Home, arguments: Namespace) -> None:
    hook = Session(home).call("DELETE", f"/v1/me/hooks/{arguments.id}")
    output.answer(arguments, hook, f"Revoked {hook['id']}.")


def _describe(hook: dict[str, Any]) -> str:
    name = f" {output.as_json(hook['name'])}" if hook["name"] else ""
    return f"{hook['id']}{name}: {hook['mode']}, made {hook['create_time'][:19]}Z"


def _show_secret(arguments: Namespace, hook: dict[str, Any]) -> None:
    output.answer(
        arguments,
        hook,
        _describe(hook),
        f"URL: {hook['url']}",
        "It is a secret, and is shown only once. This makes an event about external/NAME:",
        f"  curl -fsS -X POST '{hook['url']}?subject=NAME'",
    )
