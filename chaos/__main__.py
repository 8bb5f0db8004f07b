"""Run Linger under a seeded schedule of faults, and check every guarantee afterwards."""

import argparse
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
import uvloop

from chaos import play, trade
from chaos.checkers import CHECKERS
from chaos.faults import Server
from harness import otlp, postgres
from harness.pods import Pods, Template
from harness.ports import free_port
from harness.relay import Relay
from linger_api.client import SERVICES

_NO_LIMIT = "1000000/1s"


def main() -> None:
    parser = argparse.ArgumentParser(prog="make chaos ARGS=...", description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000, help="at least")
    parser.add_argument("--faults", type=int, default=200, help="at least")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sqlite", action="store_true", help="with one replica of each service")
    options = parser.parse_args()

    with (
        tempfile.TemporaryDirectory(prefix="linger-chaos-") as folder,
        _database(sqlite=options.sqlite) as (server, settings),
        otlp.Receiver() as traces,
        Pods(Path(folder), _templates(settings, traces.url), 2 if server else 1) as system,
    ):
        try:
            stage, faults, drain_s = uvloop.run(play.play(system, server, options))
        except Exception:
            print(system.log.read_text()[-6000:], file=sys.stderr)
            raise
        history = stage.history
        history.logs = system.log.read_text() + b"".join(traces.bodies).decode(errors="replace")
        history.secrets.append(system.environment["LINGER_SERVICE_TOKEN"])

    gaps = [page.gap for pages in history.pages.values() for page in pages if page.gap]
    print(
        f"{stage.published:,} events, {faults.done.total()} faults of {len(faults.done)} kinds, "
        f"{stage.unanswered:,} calls with no answer, drained in {drain_s:.0f} s\n"
        f"{gaps.count('reset')} resets, {gaps.count('expired')} expiries, "
        f"{len(history.snapshots):,} snapshots, {len(history.rounds):,} runs of `linger poll`, "
        f"{sum(each.silences for each in history.watched.values())} silences, "
        f"{len(history.budgets):,} races for a cap, {len(history.races):,} races for a task"
    )
    breaches = {name: list(check(history)) for name, check in CHECKERS.items()}
    for name, found in breaches.items():
        print(f"{name:11}", f"BROKEN {len(found)} times: {found[0]}" if found else "held")
    sys.exit(any(breaches.values()))


@contextmanager
def _database(*, sqlite: bool) -> Iterator[tuple[Server | None, dict[str, str]]]:
    if sqlite:
        yield None, {}
        return
    programs = postgres.find_programs()
    if programs is None:
        sys.exit("Install PostgreSQL's initdb, or give --sqlite.")
    cluster = postgres.Cluster(programs, durable=True)
    with cluster.running() as text:
        url = sa.make_url(text)
        with Relay(("127.0.0.1", free_port()), lambda: ("127.0.0.1", url.port or 0)) as relay:
            direct = url.set(database="postgres_mailbox").render_as_string(hide_password=False)
            relayed = url.set(port=relay.address[1]).render_as_string(hide_password=False)
            yield Server(cluster, relay, direct), {"database_url": relayed}


def _templates(settings: dict[str, str], traces_url: str) -> dict[str, Template]:
    chosen = settings | {f"{name}_address": f"dns:///{name}:8751" for name in SERVICES}
    chosen |= {
        "service_token": secrets.token_hex(),
        "retention": f"{play.RETENTION_S}s",
        "poll_interval": "2s",
        "selection_timeout": f"{trade.SELECTION_TIMEOUT_S}s",
        "read_rate": _NO_LIMIT,
        "write_rate": _NO_LIMIT,
        "apply_limit": "1000000",
        "daily_cap": "1000000",
    }
    environment = {f"LINGER_{name.upper()}": value for name, value in chosen.items()} | {
        "OTEL_EXPORTER_OTLP_ENDPOINT": traces_url,
        "OTEL_TRACES_SAMPLER": "parentbased_traceidratio",
        "OTEL_TRACES_SAMPLER_ARG": "0.1",
    }
    probes = {name: {"grpc": {"port": 8751}} for name in SERVICES}
    return {
        name: Template(["run", name, "--host", "$(POD_IP)"], environment, probe)
        for name, probe in (probes | {"gateway": {"httpGet": {"path": "/readyz"}}}).items()
    }


if __name__ == "__main__":
    main()
