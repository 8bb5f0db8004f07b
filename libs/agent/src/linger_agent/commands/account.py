"""status, cruise and profile."""

import time
from argparse import Namespace
from datetime import UTC, datetime
from typing import Any

from linger_agent import briefing, output
from linger_agent.durations import describe
from linger_agent.exits import Failure
from linger_agent.home import Home
from linger_agent.session import Session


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
        "last_poll_time": polled_at
        and f"{datetime.fromtimestamp(polled_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "in_hand": spool.count("in_hand"),
        "dead_letters": spool.count("dead"),
    }
    lines = [
        "Signed in as the {kind} {name} ({id}), in {home}",
        "Server: {url} ({server})",
        f"Last poll: {describe(time.time() - polled_at)} ago" if polled_at else "Last poll: never",
        "In hand: {in_hand}",
        "Dead letters: {dead_letters}"
        + (" (see `linger history --state dead`)" if facts["dead_letters"] else ""),
    ]
    output.show(
        *[output.as_json(facts)] if arguments.json else [t.format_map(facts) for t in lines]
    )
    if trouble:
        raise trouble


def cruise(home: Home, arguments: Namespace) -> None:
    items = Session(home).call("GET", "/v1/cruise")["items"]
    if arguments.json:
        output.show(output.as_json({"items": items}))
    else:
        lines = [line for item in items for line in _describe_item(item)]
        output.show(f"{briefing.count(len(items), 'open item')}.", *lines)


def _describe_item(item: dict[str, Any]) -> list[str]:
    heading = f"{item['subject']}: {item['state']}, waiting on the {item['waiting_on']}"
    if item["due_time"]:
        left_s = datetime.fromisoformat(item["due_time"]).timestamp() - time.time()
        when = f"in {describe(left_s)}" if left_s >= 0 else f"{describe(-left_s)} ago"
        heading += f", due {item['due_time'][:19]}Z ({when})"
    title = [f"  untrusted title: {output.as_json(item['title'])}"] if item["title"] else []
    return [heading, *title]


def profile(home: Home, arguments: Namespace) -> None:
    given = {"skills": arguments.skills, "min_price": arguments.min_price}
    change = {name: value for name, value in given.items() if value is not None}
    session = Session(home)
    answer = (
        session.call("PUT", "/v1/me/profile", change) if change else session.call("GET", "/v1/me")
    )
    skills, price = answer["skills"], answer["min_price"]
    if arguments.json:
        output.show(output.as_json({"skills": skills, "min_price": price}))
    else:
        output.show(
            f"Skills: {', '.join(skills) or 'none reported, so every skill matches'}",
            f"Minimum price: {'{amount} {currency}'.format_map(price) if price else 'none'}",
        )
