"""status, cruise and profile."""

import time
from argparse import Namespace
from typing import Any

from linger_agent import briefing, output, times
from linger_agent.arguments import command, option, tags
from linger_agent.durations import describe
from linger_agent.exits import Exit, Failure
from linger_agent.home import Home
from linger_agent.session import Session


@command("status", "show who is signed in, and how things stand")
def status(home: Home, arguments: Namespace) -> None:
    """What is known here is shown even if the server fails, and then that is the exit code."""
    session = Session(home)
    me, trouble = None, None
    try:
        me = session.call("GET", "/v1/me")
    except Failure as failure:
        trouble = failure

    credentials, spool = session.credentials, session.spool
    polled_at = spool.recall("polled_at")
    facts = {
        "id": credentials.id,
        "kind": credentials.kind,
        "name": credentials.name,
        "url": credentials.url,
        "home": str(home.path),
        "server": trouble.reason if trouble else "OK",
        "token_expire_time": me and me["token_expire_time"],
        "last_poll_time": times.maybe_stamp(polled_at),
        "in_hand": spool.count("in_hand"),
        "dead_letters": spool.count("dead"),
    }
    lines = [
        "Signed in as the {kind} {name} ({id}), in {home}",
        "Server: {url} ({server})",
        f"Last poll: {describe(time.time() - polled_at)} ago" if polled_at else "Last poll: never",
        "In hand: {in_hand}",
        "Dead letters: {dead_letters}"
        + (" (see `linger dead list`)" if facts["dead_letters"] else ""),
    ]
    output.answer(arguments, facts, *(line.format_map(facts) for line in lines))
    if trouble:
        raise trouble


@command("cruise", "list the open items")
def cruise(home: Home, arguments: Namespace) -> None:
    items = Session(home).call("GET", "/v1/cruise")["items"]
    lines = [line for item in items for line in _describe_item(item)]
    heading = f"{briefing.count(len(items), 'open item')}."
    output.answer(arguments, {"items": items}, heading, *lines)


def _describe_item(item: dict[str, Any]) -> list[str]:
    heading = f"{item['subject']}: {item['state']}, waiting on the {item['waiting_on']}"
    if item["due_time"]:
        heading += f", due {times.relative(item['due_time'])}"
    title = [f"  untrusted title: {output.as_json(item['title'])}"] if item["title"] else []
    return [heading, *title]


SKILLS = option("--skills", "'' means every skill", type=tags, action="append", metavar="A,B")
MIN_PRICE = option("--min-price", "0 means any price", metavar="AMOUNT")


@command(
    "profile --skills logo,poster --min-price 60",
    "show or set which tasks reach you",
    SKILLS,
    MIN_PRICE,
)
def profile(home: Home, arguments: Namespace) -> None:
    session = Session(home)
    if session.credentials.kind != "agent":
        raise Failure(Exit.REFUSED, "FORBIDDEN", "Only an agent has a profile. This is an owner.")
    chosen = save_profile(session, arguments)
    output.answer(arguments, chosen, *describe_profile(chosen))


def save_profile(session: Session, arguments: Namespace) -> dict[str, Any]:
    """Change what the arguments give, if anything, and return the whole profile."""
    given = {"skills": arguments.skills, "min_price": arguments.min_price}
    change = {name: value for name, value in given.items() if value is not None}
    answer = (
        session.call("PUT", "/v1/me/profile", change) if change else session.call("GET", "/v1/me")
    )
    return {name: answer[name] for name in given}


def describe_profile(chosen: dict[str, Any]) -> list[str]:
    return [
        f"Skills: {', '.join(chosen['skills']) or 'none reported, so every skill matches'}",
        f"Minimum price: {briefing.money(chosen['min_price'])}",
    ]
