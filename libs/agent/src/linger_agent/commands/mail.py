"""poll, inbox, ack and history."""

import re
import time
from argparse import Namespace
from functools import partial

from linger_agent import briefing, environment, fetching, gates, output, workload
from linger_agent.arguments import command, count, flag, option, wait_seconds
from linger_agent.exits import Exit, Failure, usage
from linger_agent.home import Home
from linger_agent.session import Session
from linger_agent.spool import Event, Spool

# Text is for a model, whose attention is short. JSON is for a program.
_TEXT_LIMIT = 100
_JSON_LIMIT = 1000


@command(
    "poll --wait 30s",
    "fetch mail, and print what is due",
    option("--wait", "wait for mail (0)", type=wait_seconds, default=0, metavar="D"),
    flag("--ack", "settle events as they are printed"),
    option("--limit", "print at most N (100, or 1000 with --json)", type=count, metavar="N"),
    option(
        "--for", "print a runtime's verdict, and exit 0", dest="runtime", choices=gates.VERDICTS
    ),
)
def poll(home: Home, arguments: Namespace) -> Exit:
    retry_delay_s = environment.retry_delay_s()
    session = Session(home)
    if arguments.runtime and arguments.ack:
        raise usage("--for shows no event's content, so --ack would lose it.")
    hand_over = partial(_hand_over, session, arguments, retry_delay_s)
    handed = fetching.poll(session, arguments.wait, hand_over)
    return Exit.MAIL if handed else Exit.DONE


def _hand_over(session: Session, arguments: Namespace, retry_delay_s: float) -> bool:
    """Print, and only then note it: a poll that dies in between has handed nothing over."""
    spool = session.spool
    if not spool.count_due(time.time()):
        return False
    # Not the spool's own lock, which a reader of this output needs for `linger ack`.
    with session.home.lock("hand-over"):
        now = time.time()
        for_program = arguments.json or arguments.runtime
        events = spool.due(now, arguments.limit or (_JSON_LIMIT if for_program else _TEXT_LIMIT))
        if not events:
            return False
        if arguments.runtime:
            gates.wake(arguments.runtime, events)
        elif arguments.json:
            output.show(output.as_json({"events": events}))
        else:
            events = briefing.fit(events)
            more = spool.count_due(now) - len(events)
            output.show(*briefing.brief(events, session.home, settled=arguments.ack, more=more))
        arguments.round.woke(events)
        with spool.transaction():
            spool.note_handed_over(events, time.time(), retry_delay_s)
            if arguments.ack:
                spool.settle(events, time.time())
    if arguments.ack:
        session.end_busy()
    return True


@command("inbox", "show what is in hand, changing nothing")
def inbox(home: Home, arguments: Namespace) -> None:
    events = Session(home).spool.in_hand()
    if arguments.json:
        output.show(output.as_json({"events": events}))
    elif shown := briefing.fit(events):
        output.show(*briefing.brief(shown, home, more=len(events) - len(shown), again="inbox"))
    else:
        output.show("Nothing in hand.")


@command(
    "ack 41 42",
    "settle events, so that they do not return",
    option("ids", "an event's id or uid", nargs="*", metavar="ID"),
    flag("--all", "all that has been handed over"),
)
def ack(home: Home, arguments: Namespace) -> None:
    names = arguments.ids
    if bool(names) == arguments.all:
        raise usage("Name the ids of the events to settle, or give --all.")
    session = Session(home)
    spool = session.spool
    if arguments.all:
        events = [event for event in spool.in_hand() if event["attempt"] > 0]
    else:
        events = find(spool, names)
    spool.settle(events, time.time())
    session.end_busy()
    workload.report(session)
    left = spool.count("in_hand")
    output.answer(
        arguments,
        {"settled": [event["id"] for event in events], "in_hand": left},
        f"Settled {briefing.count(len(events), 'event')}. {left} still in hand.",
    )


def find(spool: Spool, words: list[str]) -> list[Event]:
    names = re.findall(r"[^\s,，#\[\]]+", " ".join(words))  # Ids also come as "1,2", "#1" or "[1]".
    found = {
        name: spool.find(int(name) if name.isdecimal() and len(name) < 19 else ascii(name)[1:-1])
        for name in names
    }
    if unknown := [name for name, event in found.items() if event is None]:
        detail = (
            f"There is no event {', '.join(unknown)}, so nothing was changed. See `linger inbox`."
        )
        raise Failure(Exit.REFUSED, "NOT_FOUND", detail)
    return list({event["uid"]: event for event in found.values() if event}.values())


@command(
    "history --state dead",
    "show the latest events",
    option("--limit", "how many (20)", type=count, default=20, metavar="N"),
    option("--state", "only these", choices=["in_hand", "settled", "dead"]),
)
def history(home: Home, arguments: Namespace) -> None:
    events = Session(home).spool.history(arguments.limit, arguments.state)
    lines = [line for event in events for line in briefing.describe(event)]
    output.answer(arguments, {"events": events}, *lines or ["No events."])
