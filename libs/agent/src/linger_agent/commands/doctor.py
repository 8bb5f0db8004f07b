"""doctor: checks the chain from the scheduler to the platform, and says what to fix."""

import json
import os
import time
from argparse import Namespace
from collections.abc import Iterator
from typing import Any, NamedTuple

from linger_agent import advice, journal, output, times
from linger_agent.arguments import command
from linger_agent.durations import describe, spell
from linger_agent.exits import Exit, Failure
from linger_agent.home import Home
from linger_agent.schedulers import SCHEDULERS
from linger_agent.session import Session


class Finding(NamedTuple):
    level: str  # ok, warning or problem.
    text: str


def _either(good: object, ok: str, otherwise: str, level: str = "problem") -> Finding:
    return Finding("ok", ok) if good else Finding(level, otherwise)


@command("doctor", "check everything from the scheduler to the platform")
def doctor(home: Home, arguments: Namespace) -> None:
    session, trouble = Session(home), None
    findings = list(_state(session))
    job = session.spool.recall("job") if session.credentials.kind == "agent" else None
    try:
        findings += _job(session, job) if job else ()
    except Failure as failure:
        findings.append(Finding("problem", failure.detail))
    try:
        for finding in _platform(session, job):
            findings.append(finding)
    except Failure as failure:
        trouble = failure
        findings.append(Finding("problem", failure.detail))
    lines = (f"{level:8}{text}" for level, text in findings)
    output.answer(arguments, {"findings": [each._asdict() for each in findings]}, *lines)
    if problems := sum(finding.level == "problem" for finding in findings):
        code = trouble.code if trouble else Exit.REFUSED
        raise Failure(code, "PROBLEMS_FOUND", f"Problems to fix: {problems}.")


def _state(session: Session) -> Iterator[Finding]:
    home, spool = session.home, session.spool
    spool.remember(examined_at=time.time())  # Which proves that it can be written.
    yield _either(
        not (home.path / "credentials.json").stat().st_mode & 0o077,
        f"Signed in as {session.credentials.id}, in {home.path}.",
        f"Others can read the token. Run: chmod 600 {home.path / 'credentials.json'}",
    )
    yield _either(
        not spool.count("dead"),
        "There are no dead letters.",
        f"There are dead letters. See: {home.command('dead list')}",
    )
    if fault := spool.one("SELECT fault FROM events WHERE state = 'in_hand' AND fault IS NOT NULL"):
        yield Finding("problem", f"The handler fails on mail in hand. {json.loads(fault)['text']}")
    elif spool.recall("calls", [False])[-1] and spool.count("in_hand"):
        yield Finding("problem", f"The handler's last call failed. See: {home.command('runs')}")
    entries = [entry for entry in journal.read(home.path) if entry["exit"] != Exit.STILL_GOING]
    if entries:
        last = entries[-1]
        yield _either(
            last["exit"] in (Exit.DONE, Exit.MAIL) and not last["note"],
            f"The last round went well, at {times.relative(last['time'])}.",
            f"The last round, at {last['time']}, exited {last['exit']}: {last['note']}",
        )


def _job(session: Session, job: dict[str, Any]) -> Iterator[Finding]:
    name, again = job["scheduler"], f"Run `linger setup {job['scheduler']}` again."
    scheduler = SCHEDULERS[name](session.credentials.id)
    yield _either(scheduler.is_installed(), f"{name} has the job.", f"{name} has no job. {again}")
    for handler in job["handler"][:1]:
        yield _either(
            os.access(handler, os.X_OK), f"{handler} can run.", f"{handler} is gone. {again}"
        )


def _platform(session: Session, job: dict[str, Any] | None) -> Iterator[Finding]:
    session.call("GET", "/v1/me")
    yield Finding("ok", f"{session.credentials.url} takes the token.")
    if session.credentials.kind != "agent":
        return
    promise = session.call("GET", "/v1/me/autopilot")
    interval_s = promise["interval_seconds"]
    if interval_s is None:
        yield Finding(
            "problem", "Autopilot is off, so nobody hears if polling stops. Run `linger setup`."
        )
    else:
        polled_at = session.spool.recall("polled_at")
        last = f"{describe(time.time() - polled_at)} ago" if polled_at else "still to come"
        yield _either(
            times.moment_of(promise["deadline_time"]) > time.time(),
            f"Autopilot is on, every {spell(interval_s)}. The last poll here: {last}.",
            f"The agent is offline. The last poll here: {last}. Is its scheduler running?",
        )
        if job is None:
            yield Finding("warning", "`linger setup` has made no job, so another must be polling.")
        elif job["every"] > interval_s:
            every = spell(job["every"])
            yield Finding(
                "problem", f"The job polls less often. Run: linger autopilot on --every {every}"
            )
    for warning in advice.warnings(session, interval_s, None):
        yield Finding("warning", warning)
