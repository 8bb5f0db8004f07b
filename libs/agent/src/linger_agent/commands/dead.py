"""dead: events that were given up on. Only a person's or a model's decision brings one back."""

import time
from argparse import Namespace

from linger_agent import briefing, output, workload
from linger_agent.arguments import command, flag, option
from linger_agent.commands.mail import find
from linger_agent.exits import Exit, Failure, usage
from linger_agent.home import Home
from linger_agent.session import Session
from linger_agent.spool import Event, Spool

_WHICH = (option("ids", "from `linger dead list`", nargs="*", metavar="ID"), flag("--all", "all"))


@command("dead list", "list the dead letters, newest first")
def list_all(home: Home, arguments: Namespace) -> None:
    letters = Session(home).spool.dead_letters()
    lines = (
        f"[{each['id']}] {each['type']} {each['subject']}: {each['death']['error_class']}, "
        f"at {each['death']['death_time']}"
        for each in letters
    )
    output.answer(
        arguments, {"events": letters}, f"{briefing.count(len(letters), 'dead letter')}.", *lines
    )


@command("dead show 41", "show dead letters with their errors", *_WHICH)
def show(home: Home, arguments: Namespace) -> None:
    letters = _chosen(Session(home).spool, arguments)
    lines = [
        line
        for each in letters
        for line in (*briefing.describe(each), f"  death: {output.as_json(each['death'])}")
    ]
    output.answer(arguments, {"events": letters}, *lines)


@command("dead retry 41", "have dead letters handed over again", *_WHICH)
def retry(home: Home, arguments: Namespace) -> None:
    session = Session(home)
    letters = _chosen(session.spool, arguments)
    session.spool.revive(letters, time.time())
    _finish(session, arguments, letters, "retried")


@command("dead drop 41", "give dead letters up for good", *_WHICH)
def drop(home: Home, arguments: Namespace) -> None:
    session = Session(home)
    letters = _chosen(session.spool, arguments)
    with session.spool.transaction():
        session.spool.withdraw(letters, time.time())
    _finish(session, arguments, letters, "dropped")


def _chosen(spool: Spool, arguments: Namespace) -> list[Event]:
    if bool(arguments.ids) == arguments.all:
        raise usage("Name the ids of dead letters, or give --all.")
    dead = {letter["uid"]: letter for letter in spool.dead_letters()}
    named = find(spool, arguments.ids)
    if alive := [str(event["id"]) for event in named if event["uid"] not in dead]:
        raise Failure(Exit.REFUSED, "NOT_FOUND", f"Not a dead letter: {', '.join(alive)}.")
    return list(dead.values()) if arguments.all else [dead[event["uid"]] for event in named]


def _finish(session: Session, arguments: Namespace, letters: list[Event], deed: str) -> None:
    workload.report(session)
    text = f"{deed.capitalize()} {briefing.count(len(letters), 'dead letter')}."
    output.answer(arguments, {deed: [letter["id"] for letter in letters]}, text)
