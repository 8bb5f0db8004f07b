"""The entry point. Python exits 1 on an uncaught exception, which here would mean mail."""

import sys
from itertools import takewhile

from linger_agent import output
from linger_agent.exits import Exit, Failure


def main() -> int:
    try:
        return _main(sys.argv[1:])
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except Exception as error:
        return _report(_fault(error))


def _main(words: list[str]) -> Exit:
    import sqlite3

    from linger_agent import arguments, gates, journal
    from linger_agent.home import Home

    # Read ahead of the parser, since wrong arguments are journalled too, and must wake no model.
    name, runtime = arguments.first_name(words), arguments.peek(words, "--for")
    home = Home(arguments.peek(words, "--home"), arguments.peek(words, "--as"))
    this_round = journal.Round()
    try:
        try:
            given = arguments.parse(words)
            given.round = this_round
            code = given.command(home, given) or Exit.DONE
        except (OSError, sqlite3.DatabaseError) as error:
            detail = f"Cannot use the state folder {home.path}: {error}."
            raise Failure(Exit.FAULT, "STATE_UNUSABLE", detail) from None
    except KeyboardInterrupt:
        code = Exit.INTERRUPTED
    except Exception as error:
        failure = error if isinstance(error, Failure) else _fault(error)
        code, this_round.note = _report(failure), failure.detail
    if name in journal.COMMANDS:
        this_round.record(home.path, name, code)
    if name == "poll" and runtime in gates.VERDICTS:
        if not this_round.wake_ups:
            gates.stay_idle(runtime)
        return Exit.DONE
    return code


def _fault(error: Exception) -> Failure:
    import traceback

    output.warn(*traceback.format_exc().splitlines())
    return Failure(Exit.FAULT, "INTERNAL", f"A fault in linger: {error!r}")


def _report(failure: Failure) -> Exit:
    in_json = "--json" in takewhile("--".__ne__, sys.argv)
    output.warn_of("linger", failure.reason, failure.detail, in_json=in_json)
    return failure.code
