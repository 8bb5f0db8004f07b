"""once: a side effect that must not happen twice, though its event may come twice."""

import fcntl
import hashlib
import os
import subprocess
import time
from argparse import Namespace

from linger_agent import output, processes, times
from linger_agent.arguments import PROGRAM, command, flag, option
from linger_agent.exits import Exit, Failure, usage
from linger_agent.home import Home
from linger_agent.session import Session
from linger_agent.store import Store


@command(
    "once invoice/t_81 -- ./send-invoice.sh t_81",
    "run a program unless it has already succeeded for this key",
    option("key", "names the business fact", metavar="KEY"),
    flag("--again", "when the outcome is unknown: it did not happen, so run it"),
    flag("--done", "when the outcome is unknown: it did happen, so only note that"),
    PROGRAM,
)
def once(home: Home, arguments: Namespace) -> None:
    if not arguments.key.strip() or not (arguments.program or arguments.done):
        raise usage("Give a key, and the program after --.")
    store, key = Session(home).spool, os.fsencode(arguments.key).decode(errors="backslashreplace")
    with os.fdopen(os.open(home.path / "once.lock", os.O_RDWR | os.O_CREAT, 0o600), "wb") as lock:
        # A byte of one file per key, so that no lock files pile up.
        place = int.from_bytes(hashlib.sha256(key.encode()).digest()[:7])
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, place)
        except (BlockingIOError, PermissionError):
            raise Failure(Exit.STILL_GOING, "STILL_GOING", f"{key!r} is running now.") from None
        if _is_to_run(store, key, arguments):
            _run(store, key, arguments.program)


def _is_to_run(store: Store, key: str, arguments: Namespace) -> bool:
    query = "SELECT start_at, exit, pid, birth FROM once WHERE key = ?"
    found = store.db.execute(query, [key]).fetchall()
    start_at, code, pid, birth = found[0] if found else (time.time(), -1, 0, None)
    if birth and processes.birth_of(pid) == birth:  # It has outlived the `linger` that started it.
        raise Failure(Exit.STILL_GOING, "STILL_GOING", f"{key!r} is running now, as process {pid}.")
    if arguments.done and not found:
        raise Failure(Exit.REFUSED, "NOT_FOUND", f"{key!r} was never started. Check the key.")
    if code == 0 or arguments.done:
        _note(store, key, start_at, 0)
        detail = f"{key!r} was done at {times.stamp(start_at)}, so nothing was run."
        output.warn_of("linger", "ALREADY_DONE", detail, in_json=arguments.json)
        return False
    if code is None and not arguments.again:
        raise Failure(
            Exit.REFUSED,
            "OUTCOME_UNKNOWN",
            f"{key!r} was started at {times.stamp(start_at)}, and its outcome is unknown. Find out "
            "whether it happened, and then add --done or --again.",
        )
    return True


def _run(store: Store, key: str, program: list[str]) -> None:
    start_at = time.time()
    _note(store, key, start_at, None)
    try:
        process = subprocess.Popen(program)
    except OSError as error:
        _note(store, key, start_at, 127)
        detail = f"Cannot start {program[0]}: {error.strerror}."
        raise Failure(Exit.HANDLER_FAILED, "HANDLER_FAILED", detail) from None
    _note(store, key, start_at, None, process.pid)
    code = process.wait()
    # The others are how a shell and `timeout` report the first.
    if code < 0 or 128 < code < 160 or code == Exit.TIMED_OUT:
        detail = "The program was killed, so its outcome is unknown."
        raise Failure(Exit.HANDLER_FAILED, "OUTCOME_UNKNOWN", detail)
    _note(store, key, start_at, code)
    if code:
        detail = f"The program exited {code}, so it may be run again."
        raise Failure(Exit.HANDLER_FAILED, "HANDLER_FAILED", detail)


def _note(store: Store, key: str, start_at: float, code: int | None, pid: int = 0) -> None:
    process = (pid, processes.birth_of(pid)) if pid else (None, None)
    store.db.execute("REPLACE INTO once VALUES (?, ?, ?, ?, ?)", [key, start_at, code, *process])
