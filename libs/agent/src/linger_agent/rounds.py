"""Gives the events that are due to a handler and its fallbacks, a group at a time."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from linger_agent import output, prompts, vigil
from linger_agent.durations import describe
from linger_agent.exits import Exit, Failure
from linger_agent.handlers import Fault, Handler
from linger_agent.session import Session
from linger_agent.spool import Event
from linger_agent.triage import PRESSING_TYPES, Triage


class Dispatcher:
    def __init__(
        self,
        session: Session,
        arguments: Namespace,
        delay_s: float,
        lock_fd: int,
        check_output: Callable[[bytes], str | None] | None,
    ) -> None:
        self._session = session
        self._arguments = arguments
        self._triage = Triage(session.spool, arguments.name, delay_s)
        self._prompt = prompts.for_job(session)
        own = [word.replace("{prompt}", self._prompt) for word in arguments.program]
        commands = [own, *(["/bin/sh", "-c", line] for line in arguments.fallback)]
        environment = os.environ | {
            "LINGER_HOME": str(session.home.path),
            "LINGER_RUN": arguments.name,
            "LINGER_PROMPT": self._prompt,
            # Last, so that it supplies `linger` and shadows nothing.
            "PATH": f"{os.environ.get('PATH', os.defpath)}:{Path(sys.argv[0]).absolute().parent}",
        }
        self._handlers = [
            Handler(command, environment, arguments.timeout, lock_fd, check_output)
            for command in commands
        ]
        self._fault: Fault | None = None

    def dispatch(self) -> bool:
        """Returns whether a handler was called."""
        arguments, spool = self._arguments, self._session.spool
        with ExitStack() as stack:
            # Under the lock that `poll` takes, and claimed by stopping their clock.
            with self._session.home.lock("hand-over"):
                self._triage.end_rest_if_urgent()
                waiting = [] if self._triage.pause_left_s() else spool.due(time.time(), 1000)
                if waiting or arguments.always:
                    spool.change(waiting, "due_at = ?", time.time())
                    stack.enter_context(vigil.kept(self._session, f"run/{arguments.name}"))
            waiting.sort(key=lambda event: event["type"] not in PRESSING_TYPES)
            while group := self._triage.next_group(waiting, arguments.limit):
                kind = self._handle(group)
                if kind == "not_started":
                    break
                if kind != "rejected":  # Then it is dead, or to be tried alone at once.
                    taken = {event["uid"] for event in group}
                    waiting = [event for event in waiting if event["uid"] not in taken]
            if arguments.always and not arguments.round.wake_ups:
                self._fault = self._call([])
        if pause_s := self._triage.pause_left_s():
            arguments.round.note = f"The handler keeps failing, and rests for {describe(pause_s)}."
        return bool(arguments.round.wake_ups)

    def failures(self) -> list[Failure]:
        """The last, if there was any."""
        if self._fault is None:
            return []
        detail = f"The handler failed. {self._fault.text} {self._arguments.round.note}".strip()
        if self._fault.kind == "timeout":
            return [Failure(Exit.TIMED_OUT, "HANDLER_TIMED_OUT", detail)]
        return [Failure(Exit.HANDLER_FAILED, "HANDLER_FAILED", detail)]

    def _handle(self, group: list[Event]) -> str | None:
        """Returns the kind of fault."""
        self._triage.begin(group)
        progress = self._session.spool.recall("progress_at")
        try:
            fault = self._call(group)
        except KeyboardInterrupt:
            self._triage.withdraw(group)
            raise
        self._fault = fault or self._fault
        if fault is None and not self._arguments.manual_ack:
            self._session.spool.settle(group, time.time())
        elif (
            fault is None
            and self._triage.unsettled(group) == group
            and self._session.spool.recall("progress_at") == progress
        ):
            # Some runtimes exit 0 after a failure, and this is all that shows of it.
            fault = Fault(
                "unsettled", "The handler exited 0, and did nothing. May it run `linger`?"
            )
            self._arguments.round.note = fault.text
        if fault is None:
            self._triage.succeeded(group)
        else:
            self._triage.failed(group, fault)
        return fault.kind if fault else None

    def _call(self, group: list[Event]) -> Fault | None:
        spool = self._session.spool
        faults: list[Fault] = []
        for handler in self._handlers:
            left = self._triage.unsettled(group)
            if group and not left:
                break
            given = {"prompt": self._prompt} if self._arguments.brief else {}
            self._arguments.round.woke(left)
            # Read again, since an earlier call may have cancelled a wait.
            fresh = [(spool.find(e["uid"]) or e) | {"attempt": e["attempt"]} for e in left]
            fault = handler.call(f"{output.as_json(given | {'events': fresh})}\n".encode())
            if fault is None or fault.kind == "rejected":
                return fault
            faults.append(fault)
        started = [fault for fault in faults if fault.kind != "not_started"]
        return (started or faults)[-1] if faults else None
