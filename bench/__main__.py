"""Run the benchmarks, and print each figure beside its peer's."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import uvloop

from bench import command, console, polling, publishing, scale, survey, trading, waiting, witnessing
from bench.rig import Rig
from harness import postgres
from linger_runtime.process import raise_file_limit

BENCHMARKS = {
    "idle-polls": polling.idle_polls,
    "publishes": publishing.publishes,
    "hooks": publishing.hook_posts,
    "fan-out": publishing.fan_out,
    "latency": waiting.latency,
    "memory": waiting.parked_memory,
    "backlog": polling.backlog,
    "scale": scale.idle_polls,
    "same-second": waiting.same_second,
    "large-fan-out": publishing.large_fan_out,
    "metrics": polling.metrics,
    "notices": witnessing.notices,
    "sweeps": witnessing.sweeps,
    "polls-without-witness": witnessing.polls_without_witness,
    "pings": witnessing.pings,
    "holds": trading.holds,
    "tasks": trading.tasks,
    "console": console.agents_page,
    "survey": survey.survey,
    "command": command.idle_poll,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=...", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}")
    parser.add_argument("--sqlite", action="store_true", help="Linger on SQLite; peers stay put")
    parser.add_argument("--agents", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=int, default=4, help="of each round")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    if missing := [
        program for program in ("wrk", "ntfy", "redis-server") if not shutil.which(program)
    ]:
        sys.exit(f"Install {' and '.join(missing)} first.")

    raise_file_limit()
    server = postgres.find_server(durable=True)
    if server is None:
        sys.exit(f"There is {postgres.NONE_FOUND}.")
    with server as url, tempfile.TemporaryDirectory(prefix="linger-bench-") as folder:
        for name in options.names or BENCHMARKS:
            with postgres.scratch_databases(url) as own_url:
                uvloop.run(BENCHMARKS[name](Rig(Path(folder, name), own_url, options)))


if __name__ == "__main__":
    main()
