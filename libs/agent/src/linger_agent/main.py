"""The entry point. Python exits 1 on an uncaught exception, which here would mean mail."""

import sys
from itertools import takewhile

from linger_agent import output
from linger_agent.exits import Exit, Failure


def main() -> int:
    try:
        return _run()
    except Failure as failure:
        return _report(failure)
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except Exception as error:
        import traceback

        output.warn(*traceback.format_exc().splitlines())
        return _report(Failure(Exit.FAULT, "INTERNAL", f"A fault in linger: {error!r}"))


def _run() -> Exit:
    import sqlite3

    from linger_agent.arguments import parse
    from linger_agent.home import Home

    arguments = parse(sys.argv[1:])
    home = Home(arguments.home)
    try:
        return arguments.command(home, arguments) or Exit.DONE
    except (OSError, sqlite3.DatabaseError) as error:
        detail = f"Cannot use the state folder {home.path}: {error}."
        raise Failure(Exit.FAULT, "STATE_UNUSABLE", detail) from None


def _report(failure: Failure) -> Exit:
    in_json = "--json" in takewhile("--".__ne__, sys.argv)
    output.warn_of("linger", failure.reason, failure.detail, in_json=in_json)
    return failure.code
