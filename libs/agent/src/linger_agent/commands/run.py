"""run: one round for an outside scheduler."""

import json
import re
import signal
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from linger_agent import environment, fetching, files, journal
from linger_agent.arguments import (
    PROGRAM,
    checked,
    command,
    count,
    duration,
    flag,
    option,
    wait_seconds,
)
from linger_agent.exits import Exit, Failure, usage
from linger_agent.home import Home
from linger_agent.session import Session

# Long enough for the keeper of a killed run to end its handler.
_LOCK_WAIT_S = 0.25


@checked
def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", text):
        raise ValueError(f"{text!r} is not a name of up to 64 letters, digits and ._-")
    return text


@command(
    "run --timeout 30m -- ./handler.sh",
    "poll, and start a handler only if there is mail",
    option(
        "--name", "only one run of a name goes at a time (default)", type=_name, default="default"
    ),
    option("--wait", "wait for mail (0)", type=wait_seconds, default=0, metavar="D"),
    option(
        "--timeout", "for each call of a handler (1h)", type=duration, default=3600, metavar="D"
    ),
    option("--fallback", "a shell line to try next", action="append", default=[], metavar="CMD"),
    option("--schema", "a JSON Schema that the output must meet", type=Path, metavar="FILE"),
    option("--limit", "events per call (100)", type=count, default=100, metavar="N"),
    flag("--manual-ack", "leave settling to the handler"),
    flag("--always", "start the handler even with no mail"),
    flag("--brief", "add a prompt for a model to the handler's input"),
    PROGRAM,
)
def run(home: Home, arguments: Namespace) -> None:
    name = arguments.round.name = arguments.name
    if not arguments.program or arguments.timeout <= 0:
        raise usage("Give the handler after --, and a --timeout above zero if any.")
    check_output = _output_checker(arguments.schema) if arguments.schema else None
    delay_s, session, start = environment.retry_delay_s(), Session(home), time.monotonic()
    with files.try_lock(home.path / f"run-{name}.lock", _LOCK_WAIT_S) as lock_fd:
        arguments.round.lock_wait_s = time.monotonic() - start
        if lock_fd is None:
            raise Failure(Exit.STILL_GOING, "STILL_GOING", f"The run {name!r} is still going.")
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, signal.default_int_handler)
        _clear_up_after_a_kill(session, name, lock_fd)
        _poll_and_dispatch(session, arguments, delay_s, lock_fd, check_output)


def _poll_and_dispatch(
    session: Session,
    arguments: Namespace,
    delay_s: float,
    lock_fd: int,
    check_output: Callable[[bytes], str | None] | None,
) -> None:
    failures: list[Failure] = []

    def hand_over() -> bool:
        if not (arguments.always or session.spool.count_due(time.time())):
            return False
        from linger_agent.rounds import Dispatcher  # An idle round has no time for its imports.

        dispatcher = Dispatcher(session, arguments, delay_s, lock_fd, check_output)
        called = dispatcher.dispatch()
        failures.extend(dispatcher.failures())
        return called

    fetching.poll(session, arguments.wait, hand_over)
    if failures:
        raise failures[0]


def _clear_up_after_a_kill(session: Session, name: str, lock_fd: int) -> None:
    if f"run/{name}" in session.spool.stops():
        from linger_agent import keeping

        keeping.end_named(lock_fd, is_ours=False)
        session.spool.stand_still(f"run/{name}", time.time(), until=None)
        killed = journal.Round()
        killed.name, killed.trigger, killed.note = name, "unknown", "An earlier run was killed."
        killed.record(session.home.path, "run", None)


def _output_checker(path: Path) -> Callable[[bytes], str | None]:
    import fastjsonschema

    def refuse(uri: str) -> NoReturn:
        raise ValueError(f"it refers to {uri}, and nothing is fetched")

    try:
        schema = json.loads(path.expanduser().read_bytes())
        handlers = dict.fromkeys(("", "http", "https", "file", "ftp", "data", "urn"), refuse)
        validate = fastjsonschema.compile(schema, handlers=handlers, use_default=False)
    except Exception as error:  # Compiling a malformed schema can raise almost anything.
        raise usage(f"--schema {path} is not a usable JSON Schema: {error}.") from None

    def check(printed: bytes) -> str | None:
        try:
            validate(json.loads(printed))
        except (ValueError, RecursionError) as error:
            return f"Its output does not meet the schema: {error}."
        return None

    return check
