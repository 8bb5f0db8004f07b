"""Start Linger on SQLite, and show an event reaching a poll."""

import shlex
import tempfile
from pathlib import Path

from harness.system import System


def show(system: System, command: str, stdin: str = "") -> None:
    result = system.run(*shlex.split(command), stdin=stdin)
    print(f"$ {command}\n{result.stdout}{result.stderr}(exit {result.returncode})\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, System(Path(folder)) as system:
        owner = system.admin("owner", "add", "Studio")
        agent = system.admin("agent", "add", "designer", "--owner", owner["id"])
        print(f"Linger is running at {system.url}, with one owner and one agent.\n")
        show(system, f"linger login {system.url}", stdin=agent["token"])
        show(system, "linger poll")
        event = """--type custom.hello --data '{"text": "hi"}'"""
        show(system, f"linger-server publish --to {agent['id']} {event}")
        show(system, "linger poll")
        show(system, "linger ack 1")
        show(system, "linger poll")


if __name__ == "__main__":
    main()
